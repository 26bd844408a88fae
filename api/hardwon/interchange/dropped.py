"""Files from a browser, which names each by its path from the dropped folder's own name down."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from hardwon.interchange.items import Reading, Skipped
from hardwon.interchange.layout import OTHER_REPOSITORY, Source, choose
from hardwon.interchange.reading import read_files

_LONGEST_PATH = 1024


@dataclass
class Choice:
    paths: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def choose_paths(paths: Iterable[str], *, everything: bool = False) -> Choice:
    """A file that was dropped by itself is always read. A repository is known by the path `NAME/.git`."""
    choice = Choice()
    folders = defaultdict(list)
    for path in paths:
        if "/" in path:
            folders[path.partition("/")[0]].append(_source(path))
        else:
            choice.paths.append(path)
    for sources in folders.values():
        repository = any(source.path == ".git" for source in sources)
        nested = {source.path.removesuffix("/.git") for source in sources if source.path.endswith("/.git")}
        choice.skipped += [Skipped(folder, OTHER_REPOSITORY) for folder in sorted(nested)]
        own = [source for source in sources if nested.isdisjoint(accumulate(source.path.split("/"), "{}/{}".format))]
        chosen, skipped = choose(own, repository=repository, everything=everything)
        choice.paths += [source.location for source in chosen]
        choice.skipped += skipped
    return choice


def read(files: Iterable[tuple[str, bytes]]) -> Reading:
    return read_files((_source(path), data) for path, data in files)


def _source(path: str) -> Source:
    path = path[-_LONGEST_PATH:].encode(errors="replace").decode()
    return Source(path.partition("/")[2] or path, path)
