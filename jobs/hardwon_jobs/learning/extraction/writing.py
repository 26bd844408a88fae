"""Carries findings out through the write policy: as entries, updates and moves, or else as proposals."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.accounts.actor import Actor
from hardwon.core.errors import ErrorCode, Refusal
from hardwon.core.kinds import AuthorKind, EntryType, ProposalState, ScopeKind, Speaker
from hardwon.core.text import REASON_LIMIT
from hardwon.entries.actions.bulk import free_name
from hardwon.entries.actions.change import flag_entry, move_entry
from hardwon.entries.actions.create import create_entry
from hardwon.entries.drafts import Changes, Draft
from hardwon.entries.models import Entry, Written
from hardwon.entries.places import Place, Target
from hardwon.entries.policy import rejected_before
from hardwon.proposals.actions import propose_change, propose_entry
from hardwon.retrieval.similar import near
from hardwon.settings import settings
from hardwon.work.transcripts import shorten
from hardwon_jobs.learning import surroundings
from hardwon_jobs.learning.extraction.findings import Findings, Lesson, carried_over
from hardwon_jobs.learning.fidelity import Worded, gist, lost_value, opposed, terms, whole
from hardwon_jobs.learning.rewriting import PAST_THE_CAP, allowance_left, correct
from hardwon_jobs.learning.session import Session

_PROJECT = Target(ScopeKind.PROJECT)
_SAME_WORDS = 0.6
_OVERTAKEN = (ErrorCode.VERSION_CONFLICT, ErrorCode.ENTRY_OWNED_BY_PERSON, ErrorCode.ENTRY_PERMANENT)


class Writer:
    def __init__(self, session: Session, actor: Actor) -> None:
        self.session, self.actor = session, actor
        # By a lesson's or a task entry's text: what people turned down that is close to it.
        self.against: dict[str, list[Written]] = {}
        self.waiting: list[Written] = []

    async def prepare(self, findings: Findings, task_entries: Sequence[Entry]) -> None:
        """Searches beforehand, since nothing slow may run inside the transaction."""
        if not findings.lessons and not task_entries:
            return
        turned_down = await surroundings.turned_down(self.actor)
        self.waiting = [each.written for each in await surroundings.proposed(self.actor, ProposalState.WAITING)]
        for draft in [*(lesson.draft for lesson in findings.lessons), *map(Draft.of, task_entries)]:
            words = gist(draft)
            close = [each for each in await near(self.actor, draft) if not each.is_active]
            self.against[whole(draft)] = [*close, *(each.written for each in turned_down if _alike(words, each.words))]

    async def write(self, findings: Findings, task_entries: Sequence[Entry]) -> None:
        for entry in task_entries:
            await self._settle(entry, findings.moves.get(entry.id))
        for number, lesson in enumerate(findings.lessons, 1):
            if number > (limit := settings().limit_run_changes):
                lesson.doubt = lesson.doubt or f"One piece of work gave more than {limit} lessons."
            await self._learn(lesson)

    async def _settle(self, entry: Entry, move: bool | None) -> None:
        if move is False:
            return
        draft, now = Draft.of(entry), await Entry.get(id=entry.id)
        # Reopening the task closes its scope, which is no reason to doubt what the model decided.
        if now.closed_with_task and now.version == entry.version + 1:
            entry = now
        if entry.author is AuthorKind.PERSON:
            why = "A person wrote it for a task that has ended."
        elif move is None:
            why = "An agent wrote it for a task that has ended, and no model decided whether it lasts."
        elif self.against[whole(draft)]:
            why = "It is close to something that a person turned down."
        else:
            moved = await self.session.step(
                self.actor,
                f"move “{entry.title}”",
                lambda: move_entry(self.actor, entry.id, entry.version, _PROJECT, "It holds beyond its task."),
            )
            if not isinstance(moved, Refusal):
                return
            why = f"Its move to the project was refused: {moved.message}"
        # A person may have archived, moved or edited it while the model was answering.
        if now.scope_id == entry.scope_id and (now.is_active or now.closed_with_task):
            await self._add(Draft.of(now), why)

    async def _learn(self, lesson: Lesson) -> None:
        draft, entry = lesson.draft, lesson.updates
        if entry is None or (draft.type is EntryType.RULE and entry.type is not EntryType.RULE):
            await self._add(draft, lesson.doubt)
        elif entry.permanent or entry.project_id is None:
            self.session.note(f"“{entry.title}” is not the AI's to change, but this work says: {draft.body}")
        else:
            amended = await self.session.step(self.actor, f"update “{entry.title}”", lambda: self._amend(entry, lesson))
            if isinstance(amended, Refusal) and amended.code in _OVERTAKEN:
                await self._add(draft, f"It amends {entry.name}, which changed while the pass ran.")

    async def _amend(self, entry: Entry, lesson: Lesson) -> object:
        doubt = self._doubt(lesson.draft, lesson.doubt)
        draft = carried_over(lesson.draft, entry)
        by_person = entry.author is AuthorKind.PERSON
        changes = Changes(
            **{name: getattr(draft, name) for name in ("title", "description", "body", "triggers", "evidence")},
            anchors=draft.anchors or None,
        )
        if by_person and lesson.grounded:
            # An agent's anecdote only marks a person's entry. A person's word also offers the new text.
            reason = shorten(f"Later work says otherwise: {draft.body}", REASON_LIMIT)
            entry = await flag_entry(self.actor, entry.id, entry.version, reason)
            if all(each["speaker"] != Speaker.PERSON for each in lesson.draft.evidence):
                return entry
        if not by_person and not doubt and not await allowance_left(self.session.run):
            doubt = PAST_THE_CAP
        if by_person or doubt:
            return await propose_change(self.actor, entry, changes, doubt or "A person said otherwise in later work.")
        return await correct(self.actor, entry, changes, "Later work amended it.")

    async def _add(self, draft: Draft, doubt: str | None) -> None:
        async def add() -> None:
            why = self._doubt(draft, doubt)
            # Two entries with one title may say different things. Whether they do is for consolidation to judge.
            project = Place(ScopeKind.PROJECT, self.session.project.id)
            named = replace(draft, name=await free_name(self.actor, draft, project))
            if why is None:
                await create_entry(self.actor, named, _PROJECT)
            elif not any(_restates(draft, each) for each in self.waiting):
                self.waiting.append(await propose_entry(self.actor, named, _PROJECT, shorten(why, REASON_LIMIT)))

        await self.session.step(self.actor, f"{'propose' if doubt else 'write'} “{draft.title}”", add)

    def _doubt(self, draft: Draft, doubt: str | None) -> str | None:
        """Refuses what a person turned down. With another value or a "not" it may be their fix, so they are asked."""
        against = self.against.get(whole(draft), [])
        for earlier in against:
            if _agrees(draft, earlier):
                raise rejected_before(surroundings.reason_against(earlier))
        return doubt or (f"It is close to “{against[0].title}”, which a person turned down." if against else None)


def _alike(words: set[str], other: set[str]) -> bool:
    return len(words & other) > _SAME_WORDS * len(words | other)


def _agrees(draft: Worded, earlier: Worded) -> bool:
    return not opposed([draft, earlier]) and not (
        lost_value([earlier], whole(draft)) and lost_value([draft], whole(earlier))
    )


def _restates(draft: Worded, earlier: Worded) -> bool:
    return _alike(terms(draft.body), terms(earlier.body)) and _agrees(draft, earlier)
