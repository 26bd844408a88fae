"""Entries and queries made of sentences from the docstrings of Python's standard library. A number fixes its text."""

import itertools
import random
import re
import sysconfig
from functools import cache
from pathlib import Path

LIBRARY = Path(sysconfig.get_path("stdlib"))
# Out of its context, prose about passwords can read like one being given away, and the entry would be refused.
_RISKY = re.compile(r"pass|pwd|secret|token|key|credential|auth|login|://|[0-9a-f]{20}", re.IGNORECASE)

chance = random.Random(1)
_unused = itertools.count(10**7)


@cache
def library_files():
    paths = (path.relative_to(LIBRARY) for path in sorted(LIBRARY.glob("[!s]*/*.py")) + sorted(LIBRARY.glob("*.py")))
    return {path.as_posix(): (LIBRARY / path).read_text(errors="replace") for path in paths if path.parts[0] != "test"}


@cache
def _material():
    sources = library_files().values()
    texts = (" ".join(text.split()) for source in sources for text in source.split('"""')[1::2])
    sentences = (each for text in texts for each in re.split(r"(?<=[.?]) (?=[A-Z])", text))
    names = (name for source in sources for name in re.findall(r"(?:def|class) ([A-Za-z]\w{3,18})\b", source))
    return [
        [each for each in dict.fromkeys(found) if not _RISKY.search(each)]
        for found in ((each for each in sentences if 30 <= len(each) <= 200 and each[0].isupper()), names)
    ]


def prose(count, source=chance):
    return " ".join(source.choices(_material()[0], k=count))


def query(words=8):
    return " ".join(prose(words // 2 + 1).split()[chance.randrange(3) :][:words])


def error(number):
    return f"E{number}: {' '.join(prose(1, random.Random(number)).split()[:6])}"


def entry(number):
    """Bodies have a median of about 400 characters and a long tail. Made-up names keep the vocabulary growing."""
    source = random.Random(number)
    first, second, third = source.choices(_material()[1], k=3)
    length = min(1 + int(source.lognormvariate(1.3, 0.7)), 60)
    made = {
        "name": f"e{number}",
        "title": f"{' '.join(prose(1, source).split()[: source.randint(4, 9)])[:90]} in {first}",
        "description": prose(1, source),
        "body": f"{prose(length, source)}\n\nSee `{second}.{third}()` and change {number}.",
    }
    if number % 10 == 0:
        made["triggers"] = {"paths": [f"src/part{number}/**"], "errors": [error(number)]}
    return made


def new_entry():
    """One that no base has."""
    return entry(next(_unused) * 10 + 1)


def triggered(size):
    """The number of an entry that has triggers and is not upfront."""
    return 10 * chance.randrange(1, size // 10)


def whole_text(each):
    return "\n".join([each["title"], each["description"], each["body"]])


def guide(entries):
    return "".join(f"## {each['title']}\n\n{each['body']}\n\n" for each in entries)
