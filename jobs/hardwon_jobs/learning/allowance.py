"""How many entries a pass may archive or rewrite before a person has to decide."""

from hardwon.accounts.actor import RECALL_STAGE
from hardwon.core.kinds import AuthorKind, EntryState
from hardwon.entries.models import Entry
from hardwon.journal.models import AuditAction, AuditEvent
from hardwon.passes.models import Pass

LEAST_ALLOWANCE = 10
PAST_THE_CAP = "This pass has archived and rewritten as many entries as it may."


async def allowance_left(run: Pass) -> int:
    """What extraction has not used yet. Consolidation, which comes last, counts down from this."""
    by_ai = await Entry.filter(scope_id=run.project_id, state=EntryState.ACTIVE, author=AuthorKind.AI).count()
    used = await AuditEvent.filter(pass_id=run.id, stage=RECALL_STAGE, action=AuditAction.ENTRY_UPDATED).count()
    return max(0, max(LEAST_ALLOWANCE, by_ai // 5) - used)
