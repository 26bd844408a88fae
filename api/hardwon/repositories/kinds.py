"""What a check of an anchor can find."""

from enum import auto

from hardwon.core.kinds import Kind


class AnchorState(Kind):
    UNCHECKED = auto()
    INTACT = auto()
    MOVED = auto()
    CHANGED = auto()
