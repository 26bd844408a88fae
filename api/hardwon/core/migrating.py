"""Brings the database up to this release: once, all or nothing, and on SQLite after a backup."""

import logging
import sqlite3
from contextlib import closing
from typing import Any

from tortoise.migrations.executor import MigrationExecutor
from tortoise.migrations.schema_editor.base import BaseSchemaEditor
from tortoise.migrations.schema_editor.sqlite import SqliteSchemaEditor
from tortoise.transactions import in_transaction

from hardwon.core import database
from hardwon.core.clock import now
from hardwon.core.errors import invalid
from hardwon.core.sql import rows

log = logging.getLogger(__name__)

_LOCK = 0x68617264776F6E


class _IndexKeepingEditor(SqliteSchemaEditor):
    """Tortoise rebuilds a table to alter it, and forgets its indexes."""

    async def _remake_table(self, model: Any, *args: Any, **kwargs: Any) -> None:
        query = "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL AND tbl_name = $1"
        indexes = await rows(query, model._meta.db_table)
        await super()._remake_table(model, *args, **kwargs)
        for index in indexes:
            await self.client.execute_query(index["sql"])


class _Executor(MigrationExecutor):
    def _schema_editor(self, atomic: bool = True, collect_sql: bool = False) -> BaseSchemaEditor:
        if database.is_postgres():
            return super()._schema_editor(atomic, collect_sql)
        return _IndexKeepingEditor(self.connection, atomic=atomic, collect_sql=collect_sql)


async def migrate(migrations: str = "hardwon.migrations") -> None:
    config = database.configuration(foreign_keys=False, migrations=migrations)
    async with database.connected(config), in_transaction() as connection:
        if database.is_postgres():
            await rows("SET LOCAL idle_in_transaction_session_timeout = 0")
            await rows("SELECT pg_advisory_xact_lock($1)", _LOCK)
        executor = _Executor(connection, config["apps"])
        await executor.recorder.ensure_schema(executor._schema_editor(atomic=False))
        pending = await executor.plan()
        applied = await executor.recorder.applied_migrations()
        if unknown := [key.name for key in applied if key not in executor.loader.graph.nodes]:
            raise invalid(f"This database is from a newer release of Hardwon (format {max(unknown)}). Upgrade Hardwon.")
        if not pending:
            return
        if applied and not database.is_postgres():
            _back_up(pending[0].migration.name)
        await executor.migrate()
        if not database.is_postgres() and await rows("PRAGMA foreign_key_check"):
            raise invalid("The upgrade would leave rows that refer to nothing, so the database was left as it was.")


def _back_up(migration: str) -> None:
    target = database.data_folder() / "backups" / f"{now():%Y%m%d-%H%M%S}-before-{migration}.sqlite3"
    target.parent.mkdir(mode=0o700, exist_ok=True)
    with closing(sqlite3.connect(database.sqlite_file())) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
    log.info("Backed the database up to %s before upgrading it.", target)
