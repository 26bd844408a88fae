"""Checks the shape of the anchors that a caller gives."""

import posixpath
import re

from hardwon.core import text
from hardwon.core.errors import invalid, over_limit
from hardwon.entries.models import Anchor

ANCHORS_LIMIT = 20
PATH_LIMIT = 500
SNIPPET_LIMIT = 2_000

_OUTSIDE = re.compile(r"/|[A-Za-z]:/|\.\.?(?:/|$)")
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


def tidy_anchors(anchors: list[Anchor]) -> list[Anchor]:
    if len(anchors) > ANCHORS_LIMIT:
        raise over_limit(f"An entry takes at most {ANCHORS_LIMIT} anchors.", "anchors")
    return list({(each["path"], each["snippet"]): each for each in map(_tidy, anchors)}.values())


def _tidy(anchor: Anchor) -> Anchor:
    path = posixpath.normpath(text.bounded(anchor["path"], "anchors", PATH_LIMIT).strip().replace("\\", "/"))
    if _OUTSIDE.match(path):
        raise invalid("An anchor's path names a file from the repository's root, such as src/app.py.", "anchors")
    commit = (anchor.get("commit") or "").strip().lower() or None
    if commit and not _COMMIT.fullmatch(commit):
        raise invalid("An anchor's commit is its hash: 7 to 64 hexadecimal digits.", "anchors")
    snippet = text.bounded(anchor["snippet"], "anchors", SNIPPET_LIMIT, required=False).strip()
    return {"path": path, "snippet": snippet, "commit": commit}
