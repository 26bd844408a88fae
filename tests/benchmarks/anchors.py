"""Times passes that only check anchors, on a repository of Python's standard library.

python -m tests.benchmarks.anchors [ANCHORS]
"""

import random
import re
import sys
import sysconfig
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.git import Repository
from tests.support.retrieval import fill
from tests.support.team import Team


def main(count=2000):
    root = Path(sysconfig.get_path("stdlib"))
    paths = [path for path in sorted(root.rglob("*.py")) if not {"site-packages", "test"} & set(path.parts)]
    files = {path.relative_to(root).as_posix(): path.read_text(errors="replace") for path in paths}
    lines = [(path, line) for path, text in files.items() for line in re.findall(r"(?m)^def \w+\(.*\):$", text)]
    anchors = [{"path": path, "snippet": line} for path, line in random.Random(1).sample(lines, count)]
    with tempfile.TemporaryDirectory() as folder:
        repository = Repository(Path(folder, "repo"), files)
        with closing(Deployment(Path(folder), HARDWON_ALLOWED_FOLDERS=folder)) as deployment:
            team = Team(deployment.start())
            team.owner.mutate("projectUpdate", id=team.project["id"], input={"repositoryUrl": str(repository.path)})
            fill(team, [{"title": f"Fact {n}", "body": f"{n}", "anchors": [each]} for n, each in enumerate(anchors)])
            moved = sorted({each["path"] for each in anchors})[:10]
            commits = {
                "first check": {},
                "nothing changed": {},
                "ten files moved": dict.fromkeys(moved) | {f"lib/{path}": files[path] for path in moved},
            }
            for name, changes in commits.items():
                repository.commit(changes)
                card = team.update_now()
                print(f"{name}: {card['cost']['seconds']:.1f} s, {len(card['changes'])} marked, {card['notes'][1:]}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
