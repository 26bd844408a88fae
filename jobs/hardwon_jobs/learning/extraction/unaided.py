"""Extraction without a model: people's corrections are offered as they were said, for a person to judge."""

from hardwon.core.kinds import EntryType
from hardwon.entries.drafts import Draft
from hardwon.settings import settings
from hardwon_jobs.learning.digest import Excerpt, strongest_corrections
from hardwon_jobs.learning.extraction.checks import clipped, quoted
from hardwon_jobs.learning.extraction.findings import Findings, Lesson
from hardwon_jobs.learning.extraction.material import Work

_CORRECTIONS = 5
_WHY = "A person's correction, quoted as it was said, because no model was there to word it."


def offer(work: Work) -> Findings:
    """It decides on none of the task's entries, so each becomes a proposal too."""
    return Findings([Lesson(_draft(each, work), _WHY) for each in strongest_corrections(work.excerpts, _CORRECTIONS)])


def _draft(correction: Excerpt, work: Work) -> Draft:
    return Draft(
        type=EntryType.RULE,
        title=clipped(correction.text, settings().limit_title),
        description=clipped(f"A correction by a person. {work.heading}", settings().limit_description),
        body=correction.text,
        evidence=[quoted(correction)],
    )
