"""Records what consolidation has looked at. All of it runs inside the caller's transaction."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

from hardwon.core.clock import now
from hardwon.entries.models import Entry
from hardwon.examinations.models import Check, Examination, Survey
from hardwon.examinations.queries import digest, examination_of, survey_of


async def update_survey(project_id: str, **values: Any) -> Survey:
    survey = (await survey_of(project_id)).update_from_dict(values)
    await survey.save()
    return survey


async def record_examined(entries: Iterable[Entry], *, with_code: bool = False) -> None:
    for entry in entries:
        seen = await examination_of(entry.id)
        if seen.digest != digest(entry):
            # Code that bore out the old text says nothing for the new.
            seen.checks = [check for check in seen.checks if not check["found"]]
        seen.version, seen.digest, seen.examined_at = entry.version, digest(entry), now()
        seen.due = seen.due and not with_code
        await seen.save()


async def record_same_text(entries: Iterable[Entry]) -> None:
    """For versions that changed nothing that a model would judge."""
    for entry in entries:
        await _update(entry.id, version=entry.version)


async def record_doubt(entry: Entry, doubt: str) -> None:
    await _update(entry.id, doubt=doubt)


async def record_checks(checks: Mapping[str, list[Check]], due: Collection[str]) -> None:
    for id, each in checks.items():
        await _update(id, checks=each, **({"due": True} if id in due else {}))


async def record_checked(ids: Collection[str], at: datetime) -> None:
    await Examination.filter(id__in=list(ids)).update(checked_at=at)


async def record_support(entry: Entry, check: Check) -> None:
    """Keeps code that bears the entry out, in place of any found before, so that later checks need no model."""
    given = [each for each in (await examination_of(entry.id)).checks if not each["found"]]
    if not any((each["current_path"], each["snippet"]) == (check["path"], check["snippet"]) for each in given):
        await _update(entry.id, checks=[*given, check], checked_at=now())


async def _update(id: str, **values: Any) -> None:
    await (await examination_of(id)).update_from_dict(values).save()
