"""The proposals that a person may see."""

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor, Permission
from hardwon.accounts.queries import in_reach
from hardwon.core.kinds import ProposalState
from hardwon.proposals.models import Proposal


def proposals(actor: Actor) -> QuerySet[Proposal]:
    """Those for scopes that they can open. What someone declined stays in that person's inbox alone."""
    return Proposal.filter(in_reach(actor), Q(state__not=ProposalState.DECLINED) | Q(person_id=actor.person_id))


def may_dismiss(actor: Actor, proposal: Proposal) -> bool:
    return actor.may(Permission.CHANGE, proposal.project_id) or proposal.person_id == actor.person_id
