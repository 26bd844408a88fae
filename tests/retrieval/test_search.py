"""Search by keywords: what it finds, for whom, and how soon."""

import pytest

from tests.support.api import refusal
from tests.support.retrieval import embedded, fill, found, in_project, status, titles
from tests.support.team import Team, scope

MANY_SCRIPTS = {
    "Миграции базы данных запускаются вручную": "Перед релизом примените схему на стенде.",
    "Сборка падает без переменной окружения": "Ёмкость диска тут ни при чём, задайте путь к компилятору.",
    "Логи хранятся тридцать дней": "Старые записи удаляет ночное задание.",
    "缓存在部署后必须清空": "否则用户会看到旧的页面。",
    "使用Redis保存会话": "不要把会话写进数据库。",
    "订单金额以分为单位": "避免浮点误差。",
    "テストはDockerコンテナで実行する": "ローカルでは依存関係が足りません。",
    "請求書は月末に送信される": "締め日は毎月25日です。",
    "배포는 금요일에 하지 않는다": "주말에는 담당자가 없습니다.",
    "node-gyp needs Python 3.11": "Native addons fail to build otherwise.",
    "Node is pinned to version 20": "The gyp of it is that newer ones crash.",
    "The parser is written in C++": "It needs a recent compiler.",
    "The driver is written in C": "It needs an old compiler.",
    "The installer is written in C#": "It needs no compiler.",
    "Café menus are cached": "Call getMenuItems to refresh MAX_MENU_SIZE of them.",
}
QUERIES = {
    "МИГРАЦИЯ": "Миграции",
    "миграциями базу": "Миграции",
    "емкость": "Сборка",
    "переменные окружения сборки": "Сборка",
    "缓存": "缓存",
    "会话": "使用Redis",
    "redis": "使用Redis",
    "Redis保存": "使用Redis",
    "金额": "订单",
    "docker": "テスト",
    "ｺﾝﾃﾅ": "テスト",
    "請求": "請求書",
    "배포": "배포",
    "node-gyp": "node-gyp",
    "C++": "The parser",
    "c#": "The installer",
    "cafe": "Café",
    "menu items": "Café",
    "maxMenuSize": "Café",
    '"parser': "The parser",
    "parser's": "The parser",
}


def first_hits(team):
    fill(team, [{"title": title, "body": body} for title, body in MANY_SCRIPTS.items()])
    embedded(team.owner)
    return {query: "".join(found(team.assistant, query)[:1])[: len(start)] for query, start in QUERIES.items()}


def test_any_script_case_or_inflection_finds_the_right_entry_first(team):
    assert first_hits(team) == QUERIES


def test_an_english_model_does_not_spoil_other_languages(meaning_team):
    assert first_hits(meaning_team) == QUERIES
    assert found(meaning_team.assistant, "рецепт борща") == []


@pytest.mark.parametrize(
    "query",
    ["", " ", '"', "'", "*", "a:(b OR", "\\", "%", "\x00", "\ud800", "<|endoftext|>", "z" * 10**6],
    ids=lambda text: ascii(text[:9]),
)
def test_no_query_is_an_error(team, query):
    team.write("Builds need a network")
    assert found(team.assistant, query) == []
    assert team.owner.query("entrySearch", "score", query=query) == []
    assert (
        team.assistant.query("recall", "id", situation={"prompt": query, "output": query, "paths": [query[:99]]}) == []
    )


def test_a_search_covers_its_context_and_no_more(team):
    task, other_task = team.task(), team.task()
    space = team.owner.mutate("spaceCreate", key="python", name="Python")
    places = {
        "organisation": scope("ORGANISATION"),
        "space": scope("SPACE", space),
        "project": team.in_project,
        "neighbour": scope("PROJECT", team.new_project("api-v2")),
        "task": scope("TASK", task),
        "other task": scope("TASK", other_task),
    }
    for title, place in places.items():
        team.write(title, body="About walruses.", scope=place)
    Team(team.deployment).write("stranger", body="About walruses.")

    def reach(api, **context):
        return set(found(api, "walrus", context=context))

    assert reach(team.owner) == {"organisation"}
    assert reach(team.assistant) == {"organisation", "project"}
    assert reach(team.owner, **in_project(team, spaceIds=[space["id"]])) == {"organisation", "space", "project"}
    assert reach(team.run(task), taskId=other_task["id"]) == {"organisation", "project", "task"}
    assert refusal(reach, team.assistant, taskId=task["id"]).code == "NOT_FOUND"
    assert refusal(reach, team.owner, projectId="nowhere").code == "NOT_FOUND"


def test_a_closed_project_shows_neither_in_hits_nor_in_scores(team):
    team.write("Walruses sleep a lot")

    def seen():
        return [team.reader.query(field, "score entry { id }", query="walrus merger", **more) for field, more in asked]

    asked = [("search", {"context": in_project(team)}), ("entrySearch", {})]
    before = seen()
    closed = team.new_project("closed", restricted=True)
    team.write("The walrus merger", scope=scope("PROJECT", closed))
    assert seen() == before
    assert refusal(found, team.reader, "merger", context={"projectId": closed["id"]}).code == "NOT_FOUND"


def test_every_change_shows_in_the_next_search_of_another_process(deploy):
    deployment = deploy().start()
    team = Team(deployment)
    token = team.assistant.token
    deployment.start_server()
    elsewhere = team.api(token, **{"X-Hardwon-Project": "api"})
    assert found(elsewhere, "otter") == []

    entry = team.write("Mascot", body="An otter.")
    assert found(elsewhere, "otter") == ["Mascot"]
    entry = team.owner.update(entry, body="A beaver.")
    assert (found(elsewhere, "otter"), found(elsewhere, "beaver")) == ([], ["Mascot"])
    entry = team.owner.change("entryArchive", entry, reason="Retired.")
    assert found(elsewhere, "beaver") == []
    entry = team.owner.change("entryRestore", entry)
    assert found(elsewhere, "beaver") == ["Mascot"]
    team.owner.change("entryMove", entry, to=scope("PROJECT", team.new_project("web")))
    assert found(elsewhere, "beaver") == []


def test_an_organisation_that_lost_its_place_in_memory_is_read_again(deploy):
    deployment = deploy(HARDWON_INDEX_ENTRIES="3").start()
    teams = [Team(deployment), Team(deployment)]
    for round in range(1, 5):
        for team in teams:
            team.write(f"Otter {round}")
            assert len(found(team.assistant, "otter")) == round


def test_a_search_gives_ten_hits_unless_asked_for_up_to_a_hundred(team):
    fill(team, [{"title": f"Otter {number}", "body": "Wet."} for number in range(12)])
    assert [len(found(team.assistant, "otter", **size)) for size in ({}, {"first": 0}, {"first": 100})] == [10, 0, 12]
    assert refusal(found, team.assistant, "otter", first=101).code == "LIMIT_EXCEEDED"
    assert status(team.assistant) == {"embeddingModel": None, "embeddingBacklog": 0, "embeddingProblem": None}


def typed(api, query, **filter):
    return titles(api.query("entrySearch", "entry { title }", query=query, filter=filter))


def test_the_list_is_searched_from_the_first_letter(team):
    team.write("Run migrations by hand", scope=scope("TASK", team.task()))
    team.write("Проверка подписей", scope=scope("ORGANISATION"))
    for word, title in (("migrations", "Run migrations by hand"), ("подписей", "Проверка подписей")):
        for length in range(1, len(word) + 1):
            assert typed(team.reader, word[:length]) == [title]
    assert refusal(typed, team.assistant, "mig").code == "FORBIDDEN"


def test_a_filter_finds_a_match_that_hundreds_of_better_ones_would_hide(team):
    fill(team, [{"title": f"Otter {number}", "body": "Otters."} for number in range(250)])
    pitfall = team.write("Wet floors", type="PITFALL", body="Someone let an otter in, and nobody mopped up after it.")
    assert typed(team.owner, "ott", type="PITFALL") == ["Wet floors"]
    team.owner.change("entryArchive", pitfall, reason="Dry now.")
    assert typed(team.owner, "ott", type="PITFALL") == []
    assert typed(team.owner, "ott", state="ARCHIVED") == ["Wet floors"]
