"""Turns a step of the model's plan into a lesson. The model only points: code copies the quotes and checks the rest."""

import re
from collections.abc import Mapping, Sequence

from hardwon.core.errors import invalid
from hardwon.core.kinds import EntryType
from hardwon.core.text import folded, one_line, storable
from hardwon.entries.drafts import Draft
from hardwon.entries.models import Anchor, Evidence
from hardwon.settings import settings
from hardwon_jobs.learning.digest import Excerpt
from hardwon_jobs.learning.extraction.findings import Lesson
from hardwon_jobs.learning.extraction.plan import Step
from hardwon_jobs.learning.fidelity import terms

MOST_QUOTES = 8
_MOST_TRIGGERS = 5
_SHORTEST_ERROR = 8
_ADDRESS = re.compile(r"https?://([\w.-]*\w)")
_RELATIVE_GLOB = re.compile(r"(?![/\\~]|\w:|.*\.\.)(?=.*\w)\S{1,200}")

IS_RULE = "It reads as a rule, and only a person sets one."
FROM_ASSISTANT = "Its only evidence is a transcript that an assistant sent."
FROM_OUTSIDE = "Its only evidence is what a tool printed or an outsider wrote."
BORROWED = "Its wording comes from a tool, an outsider or an assistant's transcript, and the rest doesn't bear it out."


def checked(step: Step, excerpts: Mapping[int, Excerpt]) -> Lesson:
    """`excerpts` are those that the model was shown. Raises a Refusal for a step without evidence."""
    if not step.excerpts:
        raise invalid("It cites no excerpt.")
    if unknown := [number for number in step.excerpts if number not in excerpts]:
        raise invalid(f"It cites excerpt {unknown[0]}, which doesn't exist.")
    cited = [excerpts[number] for number in dict.fromkeys(step.excerpts)][:MOST_QUOTES]
    doubt = None
    if not any(each.trusted for each in cited):
        doubt = FROM_ASSISTANT if any(each.from_assistant for each in cited) else FROM_OUTSIDE
    elif lender := _lender(step, cited, list(excerpts.values())):
        doubt, cited = BORROWED, [lender, *(each for each in cited if each is not lender)]
    seen = folded("\n".join(each.text for each in excerpts.values()))
    errors = [one_line(error) for error in step.errors if len(error) >= _SHORTEST_ERROR and folded(error) in seen]
    paths = [path.removeprefix("./") for path in step.paths if _RELATIVE_GLOB.fullmatch(path)]
    anchors: list[Anchor] = [
        {"path": anchor.path, "snippet": anchor.snippet, "commit": None}
        for anchor in step.anchors
        if _RELATIVE_GLOB.fullmatch(anchor.path) and anchor.snippet.strip() and folded(anchor.snippet) in seen
    ]
    draft = Draft(
        type=EntryType(step.type.upper()),
        title=clipped(step.title, settings().limit_title),
        description=clipped(step.description or step.body, settings().limit_description),
        body=storable(step.body).strip(),
        evidence=[quoted(each) for each in cited],
        triggers={"paths": paths[:_MOST_TRIGGERS], "errors": errors[:_MOST_TRIGGERS]},
        anchors=anchors[:_MOST_TRIGGERS],
    )
    return Lesson(draft, doubt or (IS_RULE if draft.type is EntryType.RULE else None), grounded=doubt is None)


def quoted(excerpt: Excerpt) -> Evidence:
    return {"quote": excerpt.text, "speaker": excerpt.speaker.value}


def clipped(text: str, limit: int) -> str:
    """One line within the limit. An over-long title is no reason to lose a lesson."""
    text = one_line(storable(text))
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def _lender(step: Step, cited: Sequence[Excerpt], shown: Sequence[Excerpt]) -> Excerpt | None:
    """The untrusted excerpt that the lesson really comes from. Planted text can tell a model whom to cite."""
    untrusted = [each for each in shown if not each.trusted]
    vouched = "\n".join(each.text for each in shown if each.trusted)
    for host in _ADDRESS.findall(f"{step.title} {step.description} {step.body}"):
        # A failure that names an address is an error to quote, not an offer.
        named = (each for each in untrusted if host in each.text and not (each.failed and each in cited))
        if host not in vouched and (lender := next(named, None)):
            return lender
    words = terms(step.body)
    if not untrusted or 4 * len(words & terms("\n".join(each.text for each in cited if each.trusted))) >= len(words):
        return None
    closest = max(untrusted, key=lambda each: len(words & terms(each.text)))
    return closest if len(words & terms(closest.text)) >= 0.6 * len(words) else None
