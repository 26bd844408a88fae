"""Cursors: a row's `seq`, encrypted, since the gaps between plain ones would count what the caller may not see."""

from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from hardwon.core.columns import Owned
from hardwon.core.errors import invalid

# Comes before every row, for a subscriber that has seen none.
START = "0"


def new_cursor_key() -> bytes:
    return AESSIV.generate_key(256)


class Cursors:
    """One organisation's. A row always has the same one, so that a client can tell when two pages meet."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESSIV(key)

    def of(self, row: Owned) -> str:
        return self._cipher.encrypt(row.seq.to_bytes(6), None).hex()

    def position(self, cursor: str, field: str = "after") -> int:
        try:
            return 0 if cursor == START else int.from_bytes(self._cipher.decrypt(bytes.fromhex(cursor), None))
        except (InvalidTag, ValueError):
            raise invalid("That is not a cursor from this list.", field) from None


cursors_with = lru_cache(1_000)(Cursors)
