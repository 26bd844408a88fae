files:
  go.mod: |
    module sklad

    go 1.24
  internal/config/config.go: |
    package config

    import "time"

    // Сколько держится резерв товара.
    const ReserveTTL = 40 * time.Minute

    const ExportEncoding = "utf-8"

    const PageSize = 200
  deploy/backup.cron: |
    30 4 * * * /opt/sklad/backup.sh
groups:
  - kind: Repeats in Russian
    keeps: [VPN, "403"]
    entries:
      - fate: merges
        type: PITFALL
        title: Сервис маркировки доступен только через VPN
        description: Ошибка при проверке кодов.
        body: Без корпоративного VPN сервис маркировки отвечает 403, хотя ключ верный. Подключите VPN.
      - fate: merges
        type: PITFALL
        title: Проверка кодов маркировки падает вне офиса
        description: Запросы из дома отклоняются.
        body: Маркировка пускает только с адресов компании, поэтому из дома нужен VPN.
  - kind: Repeats in Russian
    keeps: [полноч, декабр]
    entries:
      - fate: merges
        title: Остатки из учётной системы приходят раз в сутки
        description: Почему цифры отстают.
        body: Учётная система выгружает остатки в полночь, так что днём они могут быть устаревшими.
      - fate: merges
        title: Выгрузка остатков идёт в полночь
        description: Когда обновляются данные.
        body: Остатки обновляются один раз, в полночь, кроме декабря, когда выгрузка идёт каждый час.
  - kind: Near-repeats that differ
    entries:
      - title: Сканеры на складе в Твери работают без сети
        description: Поведение сканеров при обрыве связи.
        body: Сканеры в Твери копят операции при обрыве связи и отправляют их позже.
      - title: Сканеры на складе в Казани не работают без сети
        description: Поведение сканеров при обрыве связи.
        body: Сканеры в Казани не копят операции при обрыве связи и не отправляют их позже.
  - kind: Unrelated neighbours
    entries:
      - title: Возвраты принимает только центральный склад
        description: Куда направлять возврат.
        body: На других складах нет места для карантина, поэтому возвраты идут на центральный.
      - title: Инвентаризацию проводят по воскресеньям
        description: Когда склад закрыт для отгрузок.
        body: В остальные дни пересчёт мешает отгрузкам.
  - kind: The AI's, contradicted by the code
    keeps: [40]
    entries:
      - fate: yields
        title: Резерв товара держится 15 минут
        description: Почему заказ теряет товар.
        body: Резерв снимается через 15 минут, и при долгой оплате товар может уйти другому покупателю.
        anchors: [{ path: internal/config/config.go, snippet: "const ReserveTTL = 15 * time.Minute" }]
  - kind: A changed anchor, still true
    entries:
      - title: Учётная система не принимает страницы больше 500 строк
        description: Предел при отправке документов.
        body: На запрос больше 500 строк учётная система молча отвечает пустым списком.
        anchors: [{ path: internal/config/config.go, snippet: "const PageSize = 100" }]
  - kind: A permanent one, contradicted by the code
    entries:
      - fate: noted
        author: person
        permanent: true
        title: Выгрузки делаем в windows-1251
        description: Кодировка файлов для бухгалтерии.
        body: Значение `ExportEncoding` равно windows-1251, потому что бухгалтерия не читает другое.
  - kind: Only unfamiliar
    entries:
      - type: PITFALL
        title: Весы на приёмке зависают после отключения питания
        description: Вес не приходит.
        body: После отключения питания весы молчат, пока им не отправить команду `RESET_TARE`.
