"""Files proposals, and carries out what people decide about them."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.accounts.actor import Actor, Permission
from hardwon.core import text
from hardwon.core.clock import now
from hardwon.core.errors import ErrorCode, Refusal, forbidden, invalid, not_found
from hardwon.core.kinds import EntryState, ProposalState, ScopeKind
from hardwon.core.transactions import action, transaction
from hardwon.entries import policy
from hardwon.entries.actions.change import archive_entry, update_entry
from hardwon.entries.actions.create import create_entry, source
from hardwon.entries.drafts import Changes, Draft, fingerprint
from hardwon.entries.models import Entry
from hardwon.entries.places import Place, Target, find_place
from hardwon.entries.queries import get_entry, precedents, revisions
from hardwon.journal.actions import audit_refusals, record
from hardwon.journal.models import AuditAction
from hardwon.proposals import queries
from hardwon.proposals.models import Proposal, ProposalKind

# What a proposed change was weighed against, and what it would overwrite.
_SAID = ("scope_id", "type", "title", "description", "body", "triggers", "evidence", "anchors")


@audit_refusals
@action
async def propose_entry(
    actor: Actor, draft: Draft, target: Target, reason: str, near: Sequence[Entry] = ()
) -> Proposal:
    """Refuses secrets, duplicates and what was turned down. Proposing the same again returns the open proposal."""
    draft = draft.checked()
    policy.check_texts(actor, [*draft.texts(), ("reason", reason)], transaction().ai_writes_enabled)
    if draft.upfront or draft.permanent:
        raise Refusal(ErrorCode.FLAG_NEEDS_PERSON, "A proposal can't set upfront or permanent. Whoever accepts it can.")
    if target.kind is ScopeKind.TASK:
        raise invalid("A proposal is for the organisation, a space or a project.", "scope")
    if (place := await find_place(actor, target)) is None:
        raise not_found("scope", "scope")
    policy.check_repeats(actor, draft, place, await precedents(actor, [draft], near))
    return await _file(actor, ProposalKind.CREATE, draft, place, reason)


@audit_refusals
@action
async def propose_change(actor: Actor, entry: Entry, changes: Changes | None, reason: str) -> Proposal:
    """Proposes to update the entry, or, with no changes, to archive it."""
    draft = replace(Draft.of(entry), **(changes.tidied() if changes else {}))
    policy.check_texts(actor, [*draft.texts(), ("reason", reason)], transaction().ai_writes_enabled)
    kind = ProposalKind.UPDATE if changes else ProposalKind.ARCHIVE
    return await _file(actor, kind, draft, Place.of(entry), reason, entry)


async def _file(
    actor: Actor, kind: ProposalKind, draft: Draft, place: Place, reason: str, entry: Entry | None = None
) -> Proposal:
    same = Proposal.filter(
        organisation_id=actor.organisation_id, fingerprint=fingerprint(draft.body), scope_id=place.id, kind=kind
    )
    # A pass words its titles anew each time. From anyone else, another title or type is a correction.
    named = replace(draft, name=draft.slug, distinct_from=())
    for earlier in await same:
        # A model may reword its title or ask again. A person who does either means it.
        if not actor.is_machine and (earlier.title != draft.title or earlier.state is not ProposalState.WAITING):
            continue
        if entry is not None:
            # What a person dismissed is not asked again, until the entry has changed.
            if (earlier.entry_id, earlier.entry_version) == (entry.id, entry.version):
                return earlier
        elif earlier.is_open and earlier.person_id == actor.person_id and (actor.is_ai or Draft.of(earlier) == named):
            return earlier
    columns = {name: value for name, value in draft.columns().items() if name not in ("upfront", "permanent")}
    proposal = await Proposal.create(
        organisation_id=actor.organisation_id,
        seq=transaction().next_seq(),
        kind=kind,
        state=ProposalState.WAITING,
        reason=text.bounded(reason, "reason", text.REASON_LIMIT, required=False),
        proposed_by=actor.kind,
        person_id=actor.person_id,
        pass_id=actor.pass_id,
        client=actor.client,
        entry_id=entry.id if entry else None,
        entry_version=entry.version if entry else 0,
        **columns,
        **place.columns(),
        **source(actor, place.project_id),
    )
    await record(actor, AuditAction.PROPOSAL_FILED, f"Proposed “{proposal.title}”", project_id=place.project_id)
    return proposal


@audit_refusals
@action
async def accept_proposal(actor: Actor, id: str, changes: Changes | None = None) -> Entry:
    """The person who accepts it makes the change, within their own permissions, and is a new entry's author."""
    proposal = await _open_proposal(actor, id)
    actor.require(Permission.CHANGE, proposal.project_id)
    edits = changes.given() if changes else {}
    draft = Draft.of(proposal)
    if proposal.entry_id is None:
        taken = Entry.filter(scope_id=proposal.scope_id, state=EntryState.ACTIVE, name=proposal.name)
        # A name can't be edited here, so a new title is the way around one that has been taken meanwhile.
        if edits.get("title", draft.title) != draft.title and await taken.exists():
            draft = replace(draft, name=None)
        entry = await create_entry(actor, replace(draft, **edits), Target(proposal.scope, proposal.scope_id))
    elif proposal.kind is ProposalKind.UPDATE:
        wanted = Changes(**{**draft.given(), "upfront": None, "permanent": None, **edits})
        entry = await update_entry(
            actor, proposal.entry_id, await _base_version(actor, proposal), wanted, proposal.reason
        )
    else:
        entry = await archive_entry(actor, proposal.entry_id, await _base_version(actor, proposal), proposal.reason)
    proposal.entry_id = entry.id
    await _decide(actor, proposal, ProposalState.ACCEPTED)
    return entry


async def _base_version(actor: Actor, proposal: Proposal) -> int:
    """The entry's version, if only marks and flags have changed since the proposer read it; else theirs."""
    entry = await get_entry(actor, proposal.entry_id or "")
    read = (entry.id, proposal.entry_version)
    then = (await revisions([read]))[read].snapshot
    return entry.version if all(then[name] == getattr(entry, name) for name in _SAID) else proposal.entry_version


@action
async def decline_proposal(actor: Actor, id: str) -> Proposal:
    """The "no" on an assistant's form. The proposal can still be accepted, since some clients answer unasked."""
    return await _decide(actor, await _open_proposal(actor, id), ProposalState.DECLINED)


@audit_refusals
@action
async def dismiss_proposal(actor: Actor, id: str, reason: str | None = None) -> Proposal:
    proposal = await _open_proposal(actor, id)
    if not queries.may_dismiss(actor, proposal):
        raise forbidden("Only an editor, or the person who proposed it, can dismiss a proposal.")
    proposal.dismiss_reason = text.label(reason, "reason", text.REASON_LIMIT) if reason and reason.strip() else None
    return await _decide(actor, proposal, ProposalState.DISMISSED)


async def _open_proposal(actor: Actor, id: str) -> Proposal:
    if (proposal := await queries.proposals(actor).get_or_none(id=id)) is None:
        raise not_found("proposal", "id")
    if not proposal.is_open:
        raise invalid(f"The proposal was {proposal.state.lower()} already.")
    return proposal


async def _decide(actor: Actor, proposal: Proposal, state: ProposalState) -> Proposal:
    proposal.state, proposal.decided_by_id, proposal.decided_at = state, actor.person_id, now()
    await proposal.save()
    await record(
        actor,
        AuditAction[f"PROPOSAL_{state}"],
        f"{state.capitalize()} the proposal “{proposal.title}”",
        reason=proposal.dismiss_reason,
        project_id=proposal.project_id,
    )
    return proposal
