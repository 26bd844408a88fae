"""Whose word an account's text counts as. Whoever isn't known to be on the team is an outsider."""

from datetime import timedelta

from hardwon.core.clock import now
from hardwon.core.kinds import Speaker
from hardwon.forges.events import Account
from hardwon.forges.models import ForgeHook

# No forge tells of someone leaving the team, so proof of write access runs out.
_PROOF_LASTS = timedelta(days=90)


def proven_writers(hook: ForgeHook) -> dict[str, float]:
    since = (now() - _PROOF_LASTS).timestamp()
    return {id: at for id, at in hook.writers.items() if at > since}


def speaker_of(account: Account, hook: ForgeHook, *, private: bool) -> Speaker:
    on_team = account.writes or (account.name or "").lower() in hook.members or str(account.id) in proven_writers(hook)
    # An agent's word can ground an entry, so a stranger must not become one by choosing a name.
    if account.bot or (account.named_as_bot and (on_team or private)):
        return Speaker.AGENT
    return Speaker.PERSON if on_team else Speaker.OUTSIDER
