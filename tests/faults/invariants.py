"""What must hold of the database after any run, read past the API so that the API can't hide a fault."""

import json
from collections import Counter, defaultdict
from itertools import pairwise

from tests.support.waiting import until


def take_up_everything(team):
    """As a person would, who retries whatever a fault left unfinished."""
    sql = team.deployment.sql

    def done():
        if not sql("SELECT id FROM pass WHERE state IN ('QUEUED', 'RUNNING')"):
            left = sql("SELECT min(id) FROM boundary WHERE state != 'DONE' GROUP BY project_id")
            for (id,) in left:
                team.owner.mutate("boundaryRetry", "", id=id)
            return not left
        return False

    until(done, 600, "every boundary to be done")


def check_writes(sql, acknowledged):
    stored = {(id, version): _decoded(snapshot)["body"] for id, version, snapshot in sql(_REVISIONS)}
    assert [each for each in acknowledged if stored.get(each[:2]) != each[2]] == [], "acknowledged, and lost"
    entries = sql("SELECT id, version, body FROM entry")
    assert set(stored) == {(id, number + 1) for id, version, _ in entries for number in range(version)}
    assert all(stored[id, version] == body for id, version, body in entries)
    audited = Counter(sql("SELECT entry_id, version FROM audit_event WHERE version IS NOT NULL"))
    assert audited == Counter(stored.keys()), "a version without exactly one audit event"


_REVISIONS = "SELECT entry_id, version, snapshot FROM revision"


def check_passes(sql, ended):
    passes = sql("SELECT id, project_id, state, boundary_ids, started_at, finished_at FROM pass ORDER BY seq")
    assert Counter(id for (id,) in sql("SELECT pass_id FROM notification")) == Counter(each[0] for each in passes)

    # By the clock, and by the place in the audit log of each pass's first and last event.
    logged = sql("SELECT pass_id, min(seq), max(seq) FROM audit_event GROUP BY pass_id")
    places = {id: (first, last) for id, first, last in logged}
    spans = defaultdict(list)
    for id, project_id, _, _, started, finished in passes:
        spans[project_id, "log"].append(places[id])
        spans[project_id, "clock"].append((started or finished, finished))
    assert [pair for each in spans.values() for pair in pairwise(each) if pair[0][1] > pair[1][0]] == []

    boundaries = sql("SELECT task_id, state FROM boundary")
    tasks = [id for (id,) in sql("SELECT id FROM task WHERE outcome IS NOT NULL")]
    assert set(ended) <= set(tasks), "a task's end was acknowledged, and lost"
    assert Counter(boundaries) == Counter((id, "DONE") for id in tasks)
    succeeded = Counter(id for each in passes if each[2] == "SUCCEEDED" for id in _decoded(each[3]))
    assert set(succeeded.values()) == {1}
    return tasks


def _decoded(value):
    return json.loads(value) if isinstance(value, str) else value
