"""Entries of one length, cut from the docstrings of Python's standard library, for counting tokens and bytes."""

import random
import re
import sysconfig
from pathlib import Path

chance = random.Random(1)
sources = (path.read_text(errors="replace") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
WORDS = [
    word for source in sources for text in source.split('"""')[1::2] for word in re.findall(r"[A-Za-z_]{2,30}", text)
]
# Without punctuation, prose about passwords can read like one being given away.
WORDS = [word for word in WORDS if not re.search("pass|pwd|secret|token|key|credential", word.lower())]


def words(count):
    start = chance.randrange(len(WORDS) - count)
    return " ".join(WORDS[start : start + count])


def entry(number):
    made = {"name": f"e{number}", "title": words(7)[:120], "description": words(15)[:300]}
    made["body"] = f"{words(30)}. {words(30)} ({number})."
    if number % 10 == 0:
        made["triggers"] = {"paths": [f"src/part{number}/**"], "errors": [f"E{number}: {words(6)}"]}
    return made | {"upfront": number < 5}
