"""Tells, without a model, how much a person's remark reads like a correction. It only ranks; it never decides."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon_jobs.learning.digest.excerpts import Excerpt

_STRONG = re.compile(
    r"\b(?:never|always|don['’]?t|do not|must|instead|wrong|incorrect|correction|remember|from now on|stop"
    r"|rather than|(?:does|did|wo|should|ca)(?:n['’]?t| not)|cannot|not allowed|decided|we (?:only )?use"
    r"|никогда|всегда|нельзя|вместо|неверно|неправильно|запомни\w*|не (?:надо|нужно|\w+й(?:те)?)"
    r"|niemals|nie|immer|falsch|statt|stattdessen|jamais|toujours|plutôt|nunca|siempre|sempre|en vez de|em vez de)\b"
    r"|^\W*(?:no|nope|нет|nein|non|não)[,.!]"
    r"|不要|不能|不对|必须|别用|记住|应该|ないで|必ず|ではなく|違う|禁止|하지 ?마|반드시",
    re.IGNORECASE,
)
_WEAK = re.compile(r"\b(?:not|but|actually|should|only|because|since|prefer|avoid|не|nicht|pas)\b", re.IGNORECASE)
_MACHINE_MADE = re.compile(r"[\d=/\\\[\]{}$|:_<>]")
_WORTH_OFFERING = 2
_LOOKED_AT = 600


def correction_weight(text: str) -> int:
    start = text[:_LOOKED_AT]
    if start.count("\n") > 2 and len(_MACHINE_MADE.findall(start)) > len(start) / 15:
        start = start.partition("\n")[0]  # errors in a pasted log say "cannot" and "must" too
    strong = min(3, len(_STRONG.findall(start)))
    asks = 0 if not text.endswith(("?", "？")) else 1 if strong else 4
    return 2 * strong + min(2, len(_WEAK.findall(start))) - asks


def strongest_corrections(excerpts: Iterable["Excerpt"], count: int) -> list["Excerpt"]:
    # By how they start, since people send a message again with a little added.
    distinct = {each.text[:80].casefold(): each for each in excerpts if each.correction >= _WORTH_OFFERING}
    strongest = sorted(distinct.values(), key=lambda each: (-each.correction, -each.number))[:count]
    return sorted(strongest, key=lambda each: each.number)
