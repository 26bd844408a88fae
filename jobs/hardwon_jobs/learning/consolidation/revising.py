"""Works out an entry's new text from a merge or a rewrite, refusing one that would lose knowledge. It is pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from hardwon.core.errors import invalid
from hardwon.entries.anchors import ANCHORS_LIMIT
from hardwon.entries.drafts import TRIGGERS_LIMIT, Changes
from hardwon.entries.models import Entry
from hardwon_jobs.learning import fidelity
from hardwon_jobs.learning.consolidation.plan import Merge, Rewrite
from hardwon_jobs.learning.fidelity import whole

T = TypeVar("T")


@dataclass
class Wording:
    title: str
    description: str
    body: str


def merged(step: Merge, keeper: Entry, absorbed: Sequence[Entry]) -> Changes:
    sources = [keeper, *absorbed]
    for entry in absorbed:
        if not any(fidelity.on_one_subject(entry, other) for other in sources if other is not entry):
            raise invalid(f"{entry.name} is about something else.")
    return Changes(
        **vars(_faithful(_wording(step, keeper), sources)),
        evidence=_united(entry.evidence for entry in sources),
        anchors=_united(entry.anchors for entry in sources)[:ANCHORS_LIMIT],
        triggers={
            "paths": _united(entry.triggers["paths"] for entry in sources)[:TRIGGERS_LIMIT],
            "errors": _united(entry.triggers["errors"] for entry in sources)[:TRIGGERS_LIMIT],
        },
    )


def rewritten(step: Rewrite, entry: Entry, *, proven: bool) -> Changes:
    """Without proof from the code, a body may be reworded but must say what it said."""
    wording = _wording(step, entry)
    _keep_language([entry], wording)
    if not proven and wording.body != entry.body:
        wording = _faithful(wording, [Wording(wording.title, wording.description, entry.body)])
    return Changes(**vars(wording))


def _wording(step: Merge | Rewrite, entry: Entry) -> Wording:
    return Wording(step.title or entry.title, step.description or entry.description, step.body or entry.body)


def _faithful(wording: Wording, sources: Sequence[fidelity.Worded]) -> Wording:
    if fidelity.opposed([*sources, wording]):
        raise invalid("One text negates another, so they don't say the same.")
    _keep_language(sources, wording)
    if not any(fidelity.related(source.body, wording.body) for source in sources):
        raise invalid("The new text says nothing of what the old one did.")
    wording.body = fidelity.with_qualifiers(sources, wording.body)
    if value := fidelity.lost_value(sources, whole(wording)):
        raise invalid(f"The new text loses the value {value[:80]}.")
    return wording


def _keep_language(sources: Sequence[fidelity.Worded], wording: Wording) -> None:
    for part in ("title", "body"):
        if fidelity.translated([getattr(source, part) for source in sources], getattr(wording, part)):
            raise invalid("The new text is in another language.")


def _united(lists: Iterable[list[T]]) -> list[T]:
    return list({repr(item): item for items in lists for item in items}.values())
