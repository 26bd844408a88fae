"""Finds the entries that are due for a look, each kind with one bounded query."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import orjson

from hardwon.accounts.actor import DREAM_STAGE
from hardwon.core import sql
from hardwon.entries.drafts import fingerprint
from hardwon.entries.models import Anchor, Entry
from hardwon.examinations.models import AnchorState, Check, Examination, Survey
from hardwon.journal.models import AuditAction

_ACTIVE = "FROM entry e LEFT JOIN examination x ON x.id = e.id WHERE e.scope_id = $1 AND e.state = 'ACTIVE'"


@dataclass(frozen=True)
class AnchorStatus:
    path: str
    snippet: str
    commit: str | None = None
    found_by_pass: bool = False
    state: AnchorState = AnchorState.UNCHECKED
    current_path: str | None = None
    line: int | None = None
    verified_at: datetime | None = None


def digest(entry: Entry) -> str:
    """Of all that a model would judge. Flags and marks are not in it."""
    return fingerprint("\0".join([entry.scope_id, entry.type, entry.title, entry.description, entry.body]))


async def survey_of(project_id: str) -> Survey:
    return await sql.by_id(Survey, project_id) or Survey(id=project_id)


async def examination_of(entry_id: str) -> Examination:
    return await sql.by_id(Examination, entry_id) or Examination(id=entry_id)


async def last_stated(entry: Entry) -> int:
    """The `seq` at which its body was written. A mark, a flag, a move or a tidying makes no claim newer."""
    if entry.version == 1:
        return entry.seq
    versions = """SELECT a.seq, a.action, a.stage, r.snapshot FROM revision r JOIN audit_event a ON a.id = r.id
        WHERE r.entry_id = $1 ORDER BY r.version DESC LIMIT 30"""
    stated, body = entry.seq, None
    for seq, action, stage, snapshot in reversed(await sql.rows(versions, entry.id)):
        before, body = body, orjson.loads(snapshot)["body"]
        if before is None or (body != before and action == AuditAction.ENTRY_UPDATED and stage != DREAM_STAGE):
            stated = seq
    return stated


async def changed_by_ai(project_id: str, most: int) -> list[Entry]:
    return await _entries(
        "e.author = 'AI' AND e.version <> COALESCE(x.version, 0) ORDER BY e.seq DESC", project_id, most
    )


async def with_changed_anchors(project_id: str, most: int) -> list[Entry]:
    return await _entries("x.due ORDER BY e.seq DESC", project_id, most)


async def longest_unexamined(project_id: str, most: int) -> list[Entry]:
    """Those that no anchor vouches for. One that is marked already waits for a person."""
    unanchored = """(x.checks IS NULL OR x.checks = '[]' OR x.checks LIKE '%"state":"CHANGED"%'
        OR x.checks LIKE '%"state":"UNCHECKED"%' OR x.checks LIKE '%"snippet":""%')"""
    order = "x.examined_at IS NOT NULL, x.examined_at, e.seq"
    return await _entries(f"NOT e.needs_review AND {unanchored} ORDER BY {order}", project_id, most)


async def anchored(project_id: str, after: str, most: int) -> list[tuple[str, list[Anchor], list[Check]]]:
    """A page of the entries that have anchors, by id: each with its anchors and their checks."""
    condition = "e.id > $2 AND (e.anchors <> '[]' OR x.checks <> '[]') ORDER BY e.id"
    statement = f"SELECT e.id, e.anchors, x.checks {_ACTIVE} AND {condition} LIMIT {most}"
    found = await sql.rows(statement, project_id, after)
    return [(id, orjson.loads(anchors), orjson.loads(checks or "[]")) for id, anchors, checks in found]


async def _entries(condition: str, project_id: str, most: int) -> list[Entry]:
    ids = [id for (id,) in await sql.rows(f"SELECT e.id {_ACTIVE} AND {condition} LIMIT {most}", project_id)]
    found = await sql.by_ids(Entry, ids)
    return [found[id] for id in ids]


def statuses(anchors: Sequence[Anchor], examination: Examination | None) -> list[AnchorStatus]:
    checks = examination.checks if examination else []
    checked = {(check["path"], check["snippet"]): check for check in checks}
    found: list[Anchor] = [
        {"path": it["path"], "snippet": it["snippet"], "commit": None} for it in checks if it["found"]
    ]
    result = []
    for anchor in (*anchors, *found):
        check = checked.get((anchor["path"], anchor["snippet"]))
        if check is None or examination is None:
            result.append(AnchorStatus(**anchor))
            continue
        state, seen = AnchorState(check["state"]), check["seen_at"]
        whole = state.is_whole
        result.append(
            AnchorStatus(
                **anchor,
                found_by_pass=check["found"],
                state=state,
                current_path=check["current_path"],
                line=check["line"] if whole else None,
                verified_at=examination.checked_at if whole else datetime.fromisoformat(seen) if seen else None,
            )
        )
    return result
