"""Imports items: creates what is new, updates what its file changed, and proposes what an agent wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import auto

from hardwon.accounts.actor import Actor, Permission
from hardwon.core import sql, text
from hardwon.core.errors import ErrorCode, Refusal, invalid
from hardwon.core.kinds import Kind
from hardwon.core.pacing import give_way
from hardwon.core.transactions import action, attempt
from hardwon.entries import policy, queries
from hardwon.entries.actions.bulk import Wanted, check_batch, create_entries, free_name
from hardwon.entries.actions.change import flag_entry, update_entry
from hardwon.entries.drafts import Changes
from hardwon.entries.models import Entry
from hardwon.entries.places import Place, Target, find_place
from hardwon.imports import matching
from hardwon.imports.matching import Arrival
from hardwon.imports.models import Origin
from hardwon.interchange.items import Item, digest
from hardwon.journal.actions import audit_refusal
from hardwon.proposals.actions import dismiss_proposal, propose_change, propose_entry
from hardwon.proposals.models import Proposal
from hardwon.secrets import mask


class ImportOutcome(Kind):
    CREATED = auto()
    UPDATED = auto()
    PROPOSED = auto()
    UNCHANGED = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Result:
    outcome: ImportOutcome
    reason: str | None = None
    code: ErrorCode | None = None
    entry_id: str | None = None
    name: str | None = None

    @classmethod
    def about(cls, entry: Entry, outcome: ImportOutcome, reason: str | None = None) -> "Result":
        return cls(outcome, reason, entry_id=entry.id, name=entry.name)


class _Rehearsed(Exception):
    """Rolls a dry run back."""


async def import_items(actor: Actor, target: Target, items: Sequence[Item], *, dry_run: bool = False) -> list[Result]:
    """One result for each item. A dry run does everything and is rolled back, so it can't differ from the real one."""
    check_batch(len(items), "items")
    results: list[Result] = []

    @action
    async def run(actor: Actor) -> None:
        place = policy.check_destination(actor, await find_place(actor, target))
        actor.require(Permission.CHANGE, place.project_id)
        await sql.insist_on_indexes()
        results.extend(await _Import(actor, place).run(items))
        if dry_run:
            raise _Rehearsed

    try:
        await run(actor)
    except _Rehearsed:
        return [
            replace(result, entry_id=None) if result.outcome is ImportOutcome.CREATED else result for result in results
        ]
    return results


@dataclass
class _Import:
    actor: Actor
    place: Place
    origins: list[Origin] = field(default_factory=list)
    proposals: dict[str, Proposal] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    namesakes: dict[str, list[Entry]] = field(default_factory=dict)
    unsaved: dict[str, Origin] = field(default_factory=dict)

    async def run(self, items: Sequence[Item]) -> list[Result]:
        results: dict[int, Result] = {}
        arrivals: dict[int, Arrival] = {}
        for index, item in enumerate(items):
            await give_way()
            try:
                if item.review_reason:
                    text.label(item.review_reason, "reviewReason", text.REASON_LIMIT)
                arrivals[index] = Arrival.of(item, self.place.id)
            except Refusal as refusal:
                results[index] = _skipped(refusal)
                await audit_refusal(self.actor, refusal)
        await self._load(list(arrivals.values()))

        # Updates go first, because one can give up the very text that a new section now has.
        new, memories = {}, {}
        for index, arrival in arrivals.items():
            await give_way()
            entry = self._entry_of(arrival)
            try:
                if result := self._settled(arrival, entry):
                    results[index] = result
                elif arrival.item.agent_written:
                    memories[index] = arrival
                elif entry:
                    results[index] = await self._update(arrival, entry)
                else:
                    new[index] = arrival
            except Refusal as refusal:
                results[index] = _skipped(refusal)
        results.update(zip(new, await self._create(list(new.values())), strict=True))
        for index, arrival in memories.items():
            results[index] = await self._propose(arrival)
        await self._save_origins()
        return [results[index] for index in range(len(items))]

    async def _load(self, arrivals: list[Arrival]) -> None:
        origins: dict[str, Origin] = {}
        for sign in ("key", "body_key", "checksum"):
            values = {getattr(arrival, sign) for arrival in arrivals} - {None}
            origins |= {each.id: each for each in await sql.select(Origin, sql.among(sign, values), *values)}
        self.origins = list(origins.values())
        matching.match(arrivals, self.origins)
        self.proposals = await sql.by_ids(Proposal, {each.proposal_id for each in self.origins if each.proposal_id})
        sources: list[Origin | Proposal] = [*self.origins, *self.proposals.values()]
        self.entries = await sql.by_ids(Entry, {each.entry_id for each in sources if each.entry_id})
        names = {each.draft.slug for each in arrivals if each.item.exported_as and not each.origin}
        for entry in await sql.select(Entry, queries.sharing("name", names), self.actor.organisation_id, *names):
            if entry.scope_id == self.place.id:
                self.namesakes.setdefault(entry.name, []).append(entry)

    def _proposal_of(self, arrival: Arrival) -> Proposal | None:
        return self.proposals.get(arrival.origin.proposal_id or "") if arrival.origin else None

    def _entry_of(self, arrival: Arrival) -> Entry | None:
        if arrival.origin:
            return self.entries.get((self._proposal_of(arrival) or arrival.origin).entry_id or "")
        if not arrival.item.exported_as:
            return None
        # An export that comes home finds its entries by name.
        namesakes = sorted(self.namesakes.get(arrival.draft.slug, ()), key=lambda entry: not entry.is_active)
        return next((e for e in namesakes if e.is_active or matching.is_as_exported(arrival.item, e)), None)

    def _settled(self, arrival: Arrival, entry: Entry | None) -> Result | None:
        """The result, if there is nothing to write."""
        if entry and entry.scope_id != self.place.id:
            return Result(ImportOutcome.SKIPPED, "Its entry has been moved to another scope, so it is left as it is.")
        if entry and not entry.is_active:
            reason = f"The entry {entry.name} has been archived ({entry.archive_reason}). Restore it to update it."
            return Result(ImportOutcome.SKIPPED, reason, ErrorCode.REJECTED_BEFORE)
        origin, proposal = arrival.origin, self._proposal_of(arrival)
        if not origin or origin.checksum != arrival.checksum:
            return None
        if (origin.key, origin.body_key) != (arrival.key, arrival.body_key):
            self._remember(arrival, entry, proposal)
        if proposal:
            return Result(ImportOutcome.UNCHANGED, f"Proposed before, and {proposal.state.lower()}.")
        return Result.about(entry, ImportOutcome.UNCHANGED, "Imported before, and unchanged.") if entry else None

    async def _update(self, arrival: Arrival, entry: Entry) -> Result:
        changes, contested = matching.merge(arrival, entry)
        kept = f"The edit made in Hardwon to its {' and '.join(contested)} stays." if contested else None
        if changes.given():
            entry = await update_entry(self.actor, entry.id, entry.version, changes, _from(arrival))
        elif kept:
            return Result(ImportOutcome.SKIPPED, kept, ErrorCode.VERSION_CONFLICT)
        self._remember(arrival, entry, None)
        if changes.given():
            return Result.about(entry, ImportOutcome.UPDATED, kept)
        return Result.about(entry, ImportOutcome.UNCHANGED, "The entry says this already.")

    async def _create(self, arrivals: list[Arrival]) -> list[Result]:
        target = Target(self.place.kind, self.place.id)
        wanted = [Wanted(arrival.draft, target, _from(arrival)) for arrival in arrivals]
        results = []
        for arrival, made in zip(arrivals, await create_entries(self.actor, wanted, number_names=True), strict=True):
            await give_way()
            if isinstance(made, Refusal):
                results.append(_skipped(made))
                continue
            doubt = (arrival.item.review_reason or "").strip()
            entry = await flag_entry(self.actor, made.id, made.version, doubt) if doubt else made
            self._remember(arrival, entry, None)
            results.append(Result.about(entry, ImportOutcome.CREATED))
        return results

    async def _propose(self, arrival: Arrival) -> Result:
        entry, earlier = self._entry_of(arrival), self._proposal_of(arrival)
        draft = replace(arrival.draft, upfront=False, permanent=False)
        reason = f"An agent wrote this as its memory. {_from(arrival)}."

        async def file() -> Proposal:
            if earlier and earlier.is_open:
                await dismiss_proposal(self.actor, earlier.id, "The file changed, and a newer proposal replaces this.")
            if entry is None:
                named = replace(draft, name=draft.name or await free_name(self.actor, draft, self.place))
                return await propose_entry(self.actor, named, Target(self.place.kind, self.place.id), reason)
            changes = Changes(title=draft.title, description=draft.description, body=draft.body)
            if not changes.differing_from(entry):
                raise invalid(f"The entry {entry.name} says this already.")
            return await propose_change(self.actor, entry, changes, reason)

        await give_way()
        try:
            proposal = await attempt(file)
        except Refusal as refusal:
            await audit_refusal(self.actor, refusal)
            return _skipped(refusal)
        self._remember(arrival, entry, proposal)
        return Result(ImportOutcome.PROPOSED, entry_id=proposal.entry_id, name=proposal.name)

    def _remember(self, arrival: Arrival, entry: Entry | None, proposal: Proposal | None) -> None:
        came_home = arrival.origin.exported_as if arrival.origin else entry and entry.name in self.namesakes
        origin = Origin(
            key=arrival.key,
            body_key=arrival.body_key,
            checksum=arrival.checksum,
            base=arrival.base,
            exported_as=digest(arrival.item.exported_as) if came_home else None,
            entry_id=entry.id if entry else None,
            proposal_id=proposal.id if proposal else None,
        )
        self.unsaved[(arrival.origin or origin).id] = origin

    async def _save_origins(self) -> None:
        # A key stands for one section. An origin that held it before can still be found by its text.
        keys = {origin.key for origin in self.unsaved.values()} - {None}
        if outdated := [each.id for each in self.origins if each.key in keys and each.id not in self.unsaved]:
            await Origin.filter(id__in=outdated).update(key=None)
        if replaced := [each.id for each in self.origins if each.id in self.unsaved]:
            await Origin.filter(id__in=replaced).delete()
        await Origin.bulk_create(self.unsaved.values())


def _from(arrival: Arrival) -> str:
    file = text.one_line(mask(arrival.item.file[:4096]))[: text.LABEL_LIMIT]
    return f"Imported from {file}" if file else "Imported"


def _skipped(refusal: Refusal) -> Result:
    return Result(ImportOutcome.SKIPPED, refusal.message, refusal.code)
