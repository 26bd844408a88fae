"""Chooses the excerpts that fit a budget, and splits them into parts that fit the model's window."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar
from zlib import crc32

from hardwon.core.kinds import Speaker
from hardwon.core.pacing import giving_way
from hardwon_jobs.learning.digest.excerpts import Excerpt, Rank

# These rarely hold a lesson and often invite junk, so they get this many tokens however large the budget is.
_ALLOWANCES = {Rank.ROUTINE: 600, Rank.DIFF: 4_000}
_MOST_PER_TOKEN = 6  # characters
_REPEATS_KEPT = 3
_SHORT = 40  # "yes" means something else each time
_WHO = {Speaker.PERSON: "people", Speaker.AGENT: "agents", Speaker.TOOL: "tools", Speaker.OUTSIDER: "outsiders"}


class Measured(Protocol):
    @property
    def tokens(self) -> int: ...


Item = TypeVar("Item", bound=Measured)


@dataclass(frozen=True, slots=True)
class Digest:
    excerpts: list[Excerpt]
    left_out: Counter[str]

    @property
    def note(self) -> str | None:
        """For the card: what the model never saw."""
        counts = ", ".join(f"{count:,} {what}" for what, count in self.left_out.items())
        return f"Left out of the excerpts that the model read: {counts}." if counts else None


def digest(excerpts: Sequence[Excerpt], *, budget: int, room: int) -> Digest:
    """At most `budget` tokens of excerpts, in their order and numbered from 1, none larger than `room`."""
    left_out: Counter[str] = Counter()
    allowances = dict(_ALLOWANCES)
    chosen = []
    for rank, excerpt in giving_way(_by_precedence(excerpts, left_out)):
        # Once the budget has run out, most of a long transcript is still to come, and is not worth measuring.
        hopeless = rank not in allowances and len(excerpt.text) > _MOST_PER_TOKEN * budget
        tokens = budget + 1 if hopeless else excerpt.tokens
        if tokens > allowances.get(rank, tokens):
            left_out["from routine tool calls" if rank is Rank.ROUTINE else "from diffs"] += 1
        elif tokens > min(budget, room):
            left_out[f"from {_WHO[excerpt.speaker]} (over the token cap)"] += 1
        else:
            chosen.append(excerpt)
            budget -= tokens
            if rank in allowances:
                allowances[rank] -= tokens
    chosen.sort(key=lambda excerpt: excerpt.number)
    return Digest([replace(each, number=number) for number, each in enumerate(chosen, 1)], left_out)


def _by_precedence(excerpts: Sequence[Excerpt], left_out: Counter[str]) -> Iterator[tuple[Rank, Excerpt]]:
    """Drops repeats, and demotes what differs from earlier text only in its numbers."""
    # By hash, or all the text would be held twice.
    said: dict[int, int] = {}
    patterns: dict[int, int] = {}
    groups: defaultdict[tuple[Rank, int], list[Excerpt]] = defaultdict(list)
    for excerpt in giving_way(excerpts):
        pattern = hash((excerpt.speaker, _bytes(excerpt).translate(None, b"0123456789")))
        text = hash((excerpt.speaker, excerpt.from_assistant, excerpt.text))
        times = said[text] = said.get(text, 0) + 1
        alike = patterns[pattern] = patterns.get(pattern, 0) + 1
        by_person = excerpt.speaker is Speaker.PERSON
        if times > (1 if not by_person else _REPEATS_KEPT * (1 if len(excerpt.text) > _SHORT else 10)):
            left_out["repeated"] += 1
        else:
            rank = max(excerpt.rank, Rank.BULK) if alike > _REPEATS_KEPT else excerpt.rank
            groups[rank, 0 if rank is Rank.DIFF else -excerpt.correction].append(excerpt)
    del said, patterns
    for (rank, _), group in sorted(groups.items()):
        if rank is not Rank.DIFF:
            # The checksum spreads a shortfall over the whole of the work, rather than dropping its end.
            group.sort(key=lambda excerpt: crc32(_bytes(excerpt)))
        yield from ((rank, excerpt) for excerpt in group)


def _bytes(excerpt: Excerpt) -> bytes:
    return excerpt.text.encode(errors="replace")


def in_parts(items: Iterable[Item], room: int) -> list[list[Item]]:
    parts: list[list[Item]] = []
    free = -1
    for item in items:
        if item.tokens > free:
            parts.append([])
            free = room
        parts[-1].append(item)
        free -= item.tokens
    return parts
