groups:
  - kind: Repeats in other languages
    keeps: [Shift_JIS, 髙]
    entries:
      - fate: merges
        type: PITFALL
        title: 保険請求ファイルはShift_JISで出力する
        description: 請求が差し戻されるとき。
        body: 審査機関はUTF-8を受け付けないため、請求ファイルはShift_JISで出力する。
      - fate: merges
        type: PITFALL
        title: 請求データの文字コード
        description: 文字化けで返戻になる。
        body: 請求データはShift_JISにする。ただし「髙」などの外字は事前に置き換える必要がある。
  - kind: Repeats in other languages
    keeps: [Mittwoch, "13"]
    entries:
      - fate: merges
        title: Das Labor liefert mittwochs keine Befunde
        description: Warum Befunde fehlen.
        body: Am Mittwoch wartet das Labor ab 13 Uhr seine Server, deshalb kommen keine Befunde an.
      - fate: merges
        title: Wartungsfenster des Labors
        description: Die Schnittstelle antwortet nicht.
        body: Jeden Mittwochnachmittag ist die Laborschnittstelle wegen Wartung nicht erreichbar.
  - kind: Repeats
    keeps: [fax]
    entries:
      - fate: merges
        title: Referrals reach the county hospital only by fax
        description: Don't build an email route.
        body: The county hospital takes referrals by fax and by nothing else.
      - fate: merges
        title: The county hospital doesn't accept emailed referrals
        description: Referrals go by fax.
        body: Emailed referrals are not read at the county hospital, because its policy allows only fax.
  - kind: Repeats
    keeps: [remind, insurer]
    entries:
      - fate: merges
        title: Appointment reminders stop after three attempts
        description: The limit on text messages.
        body: We send a reminder 3 times at most, as the insurer pays for no more.
      - fate: merges
        title: At most three reminders per appointment
        description: The limit on text messages.
        body: A patient gets no more than three reminders for one appointment.
  - kind: Near-repeats that differ
    entries:
      - title: Adults' records are kept for 10 years
        description: Retention.
        body: Keep an adult's record for 10 years after the last visit.
      - title: X-ray records are kept for 30 years
        description: Retention.
        body: Keep an X-ray record for 30 years after the last visit.
  - kind: A later decision replaces an earlier one
    keeps: [not]
    entries:
      - fate: yields
        title: Receptionists can see diagnoses
        description: Who sees what.
        body: Receptionists can see a patient's diagnoses.
      - title: Receptionists can not see diagnoses
        description: Who sees what.
        body: Receptionists can not see a patient's diagnoses since the privacy review.
  - kind: Unrelated neighbours
    entries:
      - title: The waiting room screen polls every minute
        description: Timing.
        body: The screen's browser is too old for WebSockets, so it polls.
      - title: The card reader times out after a minute
        description: Timing.
        body: The reader drops its session when idle, so reconnect before each card.
  - kind: A stale title
    keeps: [UTC]
    entries:
      - fate: retitled
        title: Appointment times are stored in local time
        description: Mind the clock change.
        body: Appointment times are stored in UTC, and only the calendar view converts them.
