"""Keeps a sample of today's data format, which every later release must open.

Run it for each release that adds a migration: python -m tests.operations.write_format
Its tokens and password are stored as digests, and the key that sealed its credentials is thrown away.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import filling
from tests.support.deployment import Deployment
from tests.support.embeddings import ScriptedEmbeddings
from tests.support.model import ScriptedModel
from tests.support.team import Team

FORMATS = Path(__file__).with_name("formats")


def write(folder, model, embeddings):
    embeddings.dimensions = 16
    with closing(Deployment(folder, **filling.settings(folder, model, embeddings))) as deployment:
        team = Team(deployment.start())
        filling.fill(team, folder, model)
        # The repository's path is this machine's.
        team.update_project(repositoryUrl="")
        team.owner.mutate("textErase", text=str(folder))
        variables = {"project": team.project["id"]}
        answer = team.owner.execute(filling.EVERYTHING, **variables)
    ((format,),) = deployment.sql("SELECT MAX(name) FROM tortoise_migrations")
    target = FORMATS / format
    target.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(deployment.data_dir / "hardwon.sqlite3")) as database:
        dump = "\n".join(database.iterdump())
    assert str(folder) not in dump
    (target / "sqlite.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))
    (target / "backup.gz").unlink(missing_ok=True)
    deployment.cli("backup", target / "backup.gz").check_returncode()
    expected = {"key": team.key, "rows": filling.row_counts(deployment), "query": filling.EVERYTHING}
    (target / "expected.json").write_text(json.dumps(expected | {"variables": variables, "answer": answer}) + "\n")
    print(f"Wrote {target}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, ScriptedModel() as chat, ScriptedEmbeddings() as vectors:
        write(Path(scratch), chat, vectors)
