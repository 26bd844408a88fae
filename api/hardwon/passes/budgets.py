"""An organisation's tokens for the month: the cap, and what its passes have used."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from hardwon.accounts.models import Organisation
from hardwon.core import sql
from hardwon.core.clock import now
from hardwon.passes.models import Pass
from hardwon.settings import settings


@dataclass(frozen=True)
class Budget:
    pass_cap: int
    operator_cap: int
    monthly_cap: int
    used: int
    price: float | None
    resets_at: datetime

    @property
    def remaining(self) -> int:
        return max(0, self.monthly_cap - self.used)


async def budget_of(organisation_id: str) -> Budget:
    """Running, failed and previewed passes count too. The month is UTC's, and a pass belongs to that of its start."""
    month = now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    passes = Pass.filter(organisation_id=organisation_id, started_at__gte=month, input_tokens__gt=0)
    spent = await passes.values_list("input_tokens", "output_tokens", "price")
    prices = [price for *_, price in spent if price is not None]
    organisation, limits = await sql.by_id(Organisation, organisation_id), settings()
    own = organisation.monthly_token_cap if organisation else 0
    return Budget(
        pass_cap=limits.limit_pass_tokens,
        operator_cap=limits.limit_month_tokens,
        monthly_cap=min(own or limits.limit_month_tokens, limits.limit_month_tokens),
        used=sum(sent + received for sent, received, _ in spent),
        price=sum(prices) if prices else None,
        resets_at=(month + timedelta(days=31)).replace(day=1),
    )
