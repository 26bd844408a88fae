from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support.api import refusal
from tests.support.team import SECRET, scope
from tests.support.transcripts import lines, person


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("  Use pnpm, not npm!  ", "use-pnpm-not-npm"),
        ("Сборка падает на ARM", "сборка-падает-на-arm"),
        ("构建需要 Node 20", "构建需要-node-20"),
        ("हिन्दी में नाम", "हिन्दी-में-नाम"),
        ("word " * 24, ("word-" * 16)[:79]),
    ],
)
def test_a_name_is_made_from_the_title_in_any_script(team, title, name):
    assert team.write(title)["name"] == name


def test_titles_of_symbols_alone_get_names_of_their_own(team):
    assert team.write("🔥")["name"] != team.write("❄")["name"]


@pytest.mark.parametrize(("field", "limit"), [("name", 80), ("title", 120), ("description", 300), ("body", 20_000)])
def test_text_past_its_limit_is_refused_by_name(team, field, limit):
    assert team.write(**{field: "я" * limit})[field] == "я" * limit
    refused = refusal(team.write, **{field: "я" * (limit + 1)})
    assert (refused.code, refused.field) == ("LIMIT_EXCEEDED", [field])
    assert f"{limit:,}" in refused.message


@pytest.mark.parametrize("fields", [{"title": " \n"}, {"body": ""}, {"name": "---"}, {"scope": None}])
def test_what_is_missing_is_named(team, fields):
    refused = refusal(team.write, **fields)
    assert (refused.code, refused.field) == ("INVALID", list(fields))


@pytest.mark.parametrize("path", ["/home/ann/shop/src/a.py", "C:\\shop\\a.py", "~/shop/**"])
def test_a_trigger_on_one_machines_path_is_refused_since_it_would_never_match(team, path):
    refused = refusal(team.run().create, triggers={"paths": [path]})
    assert (refused.code, refused.field) == ("INVALID", ["triggers"])
    assert team.write(triggers={"paths": ["/src/a.py", "/home/**", "home/ann/a.py"]})


def test_a_runs_default_scope_is_its_task_or_else_its_project(team):
    task = team.task()
    entry = team.run(task, "review").create()
    assert entry["scope"] == scope("TASK", task)
    assert entry["author"] == {"kind": "AI", "stage": "review", "person": None}
    assert entry["source"] == {"stage": "review", "project": {"id": team.project["id"]}, "task": {"id": task["id"]}}
    assert team.run().create()["scope"] == team.in_project


def test_flags_moves_and_ai_updates_keep_the_author_and_a_persons_rewrite_takes_it(team):
    original = team.run(team.task()).create()
    entry = team.editor.change("entryMove", original, to=team.in_project)
    entry = team.editor.update(entry, upfront=True, title=entry["title"])
    entry = team.run(team.task(), "review").update(entry, body="Sharper.")
    entry = team.owner.entry(entry)
    assert (entry["author"], entry["source"]) == (original["author"], original["source"])

    entry = team.editor.update(entry, triggers={"paths": ["migrations/**"]})
    assert (entry["author"]["kind"], entry["author"]["person"]["id"], entry["source"]) == (
        "PERSON",
        team.editor.id,
        None,
    )
    acts = team.owner.query("entry", "revisions { nodes { actorKind stage } }", id=entry["id"])["revisions"]["nodes"]
    assert [act["stage"] or act["actorKind"] for act in acts] == ["PERSON", "review", "PERSON", "PERSON", "develop"]


def test_only_a_persons_edit_of_the_text_or_reviewed_clears_the_mark(team):
    run = team.run()
    entry = run.change("entryFlag", run.create(), reason="The port is 8081 now.")
    entry = team.owner.update(run.update(entry, body="Port 8081."), upfront=True)
    assert (entry["needsReview"], entry["reviewReason"]) == (True, "The port is 8081 now.")
    entry = team.owner.update(entry, body="It is port 8082.")
    assert (entry["needsReview"], entry["reviewReason"]) == (False, None)
    entry = team.owner.change("entryMarkReviewed", run.change("entryFlag", entry, reason="Again."))
    assert not entry["needsReview"]


def test_saving_the_same_text_makes_no_version(team):
    entry = team.run().create()
    assert team.owner.update(entry, body=entry["body"], upfront=False) == entry


def test_an_archived_entry_is_kept_from_agents_until_it_is_restored(team):
    run, entry = team.run(), team.write()
    assert refusal(team.owner.change, "entryArchive", entry, reason=" ").code == "INVALID"
    archived = team.owner.change("entryArchive", entry, reason="Not so since May.")
    for agent in (run, team.assistant):
        assert (agent.entry(entry), agent.entries(), agent.entries(state="ARCHIVED")) == (None, [], [])
    assert team.reader.entries(state="ARCHIVED") == [archived]
    team.owner.change("entryRestore", archived)
    assert run.entry(entry)["archiveReason"] is None


def test_restoring_or_moving_onto_a_taken_name_is_refused(team):
    archived = team.owner.change("entryArchive", team.write(name="ports"), reason="Old.")
    team.write(name="ports")
    assert refusal(team.owner.change, "entryRestore", archived).code == "DUPLICATE"
    wider = team.write(name="ports", scope=scope("ORGANISATION"))
    assert refusal(team.owner.change, "entryMove", wider, to=team.in_project).code == "DUPLICATE"


def test_reverting_makes_a_new_version_with_the_old_text(team):
    first = team.write(triggers={"errors": ["ENOSPC"]})
    second = team.owner.update(first, body="Other.", type="RULE", triggers={}, upfront=True)
    third = team.owner.change("entryRevert", second, toVersion=1)
    assert third == first | {"version": 3, "updatedAt": third["updatedAt"]}
    assert refusal(team.owner.change, "entryRevert", third, toVersion=9).code == "NOT_FOUND"


def test_filters_find_the_ais_work_by_stage_and_time(team):
    task = team.task()
    by_person, developed = team.write(), team.run(task).create()
    reviewed = team.run(stage="review").create(type="PITFALL")
    ids = lambda **filter: [entry["id"] for entry in team.reader.entries(**filter)]  # noqa: E731
    assert ids(author="AI", projectId=team.project["id"]) == [reviewed["id"], developed["id"]]
    assert ids(author="PERSON") == [by_person["id"]]
    assert ids(stage="review") == ids(type="PITFALL") == [reviewed["id"]]
    assert ids(taskId=task["id"]) == ids(scope="TASK") == [developed["id"]]
    in_taipei = datetime.fromisoformat(reviewed["updatedAt"]).astimezone(timezone(timedelta(hours=8)))
    assert ids(changedSince=in_taipei.isoformat()) == [reviewed["id"]]
    assert refusal(ids, changedSince="2030-01-01T00:00:00").code == "INVALID"


def test_each_of_many_entries_with_one_timestamp_is_paged_once_despite_inserts(team):
    drafts = [team.draft(f"N{n}") for n in range(1050)]
    written = set()
    for start in range(0, len(drafts), 30):
        batch = {f"e{n}": draft for n, draft in enumerate(drafts[start : start + 30])}
        head = ", ".join(f"${name}: EntryCreateInput!" for name in batch)
        body = " ".join(f"{name}: entryCreate(input: ${name}) {{ entry {{ id }} }}" for name in batch)
        written |= {
            each["entry"]["id"] for each in team.owner.execute(f"mutation({head}) {{ {body} }}", **batch).values()
        }
    same_time = "UPDATE entry SET created_at = $1, updated_at = $1 WHERE project_id = $2"
    team.deployment.sql(same_time, datetime.now(UTC), team.project["id"])

    seen, page = [], {"pageInfo": {"hasNextPage": True, "endCursor": None}}
    while page["pageInfo"]["hasNextPage"]:
        selection = "nodes { id } pageInfo { hasNextPage endCursor }"
        page = team.owner.query("entries", selection, first=100, after=page["pageInfo"]["endCursor"])
        seen += [entry["id"] for entry in page["nodes"]]
        team.write()
    assert sorted(seen) == sorted(written)
    assert len(seen) == 1050


@pytest.mark.parametrize(
    ("sent", "stored"),
    [("<|endoftext|>", "<|endoftext|>"), ("a\x00b", "a\ufffdb"), ("a\ud800b", "a\ufffdb"), ("'; --%_\\", "'; --%_\\")],
    ids=["special token", "nul", "lone surrogate", "sql"],
)
def test_odd_text_is_stored_cleanly_wherever_it_is_sent(team, sent, stored):
    entry = team.write(f"T {sent}", description=sent, body=sent, triggers={"errors": [sent]})
    assert entry == team.owner.entry(entry)
    assert (entry["title"], entry["body"], entry["triggers"]["errors"]) == (f"T {stored}", stored, [stored])
    assert team.owner.change("entryArchive", entry, reason=sent)["archiveReason"] == stored
    assert team.owner.entries(stage=sent, projectId=sent, name=sent) == []
    assert team.owner.entry({"id": sent}) is None
    task = team.task(key=sent, title=sent, text=sent, branch=sent)
    team.add(task, sent)
    team.add(task, f"Plain words, and {sent}", "TRANSCRIPT")
    assert team.finish(task, "STOPPED", sent)["state"] == "SUCCEEDED"


def test_ten_megabytes_in_one_line_are_refused_as_a_field_and_kept_short_as_a_transcript(team):
    line, task = "Start. " + "word " * 2_000_000 + "End.", team.task()
    assert refusal(team.write, body=line).code == refusal(team.add, task, line).code == "LIMIT_EXCEEDED"
    assert team.platform.upload(task, lines(person(line))).json()["stored"]
    (stored,) = team.owner.query("task", "material { nodes { preview characters } }", id=task["id"])["material"][
        "nodes"
    ]
    assert (stored["preview"][:18], stored["characters"] < 100_000) == ("person: Start. wor", True)
    assert team.finish(task)["state"] == "SUCCEEDED"


def test_a_secret_is_refused_or_masked_everywhere_and_stored_nowhere(team):
    entry, task = team.write(body="Set API_KEY in .env"), team.task(title=f"Rotate {SECRET}", text=SECRET)
    run = team.run(task)
    attempts = [
        lambda: run.create(f"Key {SECRET}"),
        lambda: run.create(name=SECRET),
        lambda: run.create(description=SECRET),
        lambda: run.create(triggers={"errors": [f"401 for {SECRET}"]}),
        lambda: team.owner.update(entry, body=SECRET),
        lambda: team.owner.change("entryArchive", entry, reason=SECRET),
        lambda: team.owner.mutate("tokenCreate", kind="PERSONAL", name=SECRET),
        lambda: team.new_project("web", repositoryUrl=f"https://ci:{SECRET}@git.example/web.git"),
        lambda: team.task(key=SECRET),
        lambda: team.run(stage=SECRET),
    ]
    for attempt in attempts:
        refused = refusal(attempt)
        assert (refused.code, SECRET in refused.message) == ("SECRET_DETECTED", False)
    for malformed in (
        team.owner.post(f'{{ entry(id: 1 "{SECRET}") }}'),
        team.owner.post("query($n: Int!) { entries(first: $n) { totalCount } }", n=SECRET),
    ):
        assert "INVALID" in malformed.text
        assert SECRET not in malformed.text
    team.add(task, f"+TOKEN={SECRET}", "DIFF")
    assert team.owner.upload(task, f"No, the token is {SECRET} now.").status_code == 200
    team.finish(task, "REJECTED", f"It leaked {SECRET}")
    assert SECRET[4:].lower() not in team.deployment.stored().lower()
