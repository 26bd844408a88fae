"""Connects to the database that the settings name."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import asyncpg
from tortoise.backends.base.client import BaseDBAsyncClient
from tortoise.backends.base.config_generator import expand_db_url
from tortoise.connection import get_connection
from tortoise.context import TortoiseContext
from tortoise.exceptions import DBConnectionError

from hardwon.settings import settings

APP = "hardwon"
MODELS = sorted(f"hardwon.{path.parent.name}.models" for path in Path(__file__).parents[1].glob("*/models.py"))

# What is raised when the database is down, full or closed to us, as opposed to a fault in a statement.
FAILURES = (
    OSError,
    DBConnectionError,
    sqlite3.OperationalError,
    asyncpg.InterfaceError,
    # From an idle connection on which PostgreSQL has said goodbye, and which has not closed yet.
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
)


def data_folder() -> Path:
    folder = settings().data_dir
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def sqlite_file() -> Path:
    return data_folder() / "hardwon.sqlite3"


def upgrade_copies() -> Path:
    """Where SQLite's file is copied before each upgrade."""
    return data_folder() / "backups"


def is_postgres() -> bool:
    return settings().database_url is not None


async def _keep_session(connection: object) -> None:
    """asyncpg resets a connection after each use, a second round trip. We set nothing that outlives a transaction."""


def _connection(foreign_keys: bool) -> dict[str, Any]:
    url = settings().database_url
    if url is None:
        sqlite_file().touch(mode=0o600)
        options = {"file_path": str(sqlite_file()), "foreign_keys": foreign_keys}
        return {"engine": "hardwon.core.sqlite", "credentials": options}
    connection = expand_db_url("postgres://" + url.partition("://")[2])
    options = connection["credentials"]
    if mode := options.pop("sslmode", None):
        options["ssl"] = mode
    # A process that freezes inside a transaction must not keep its organisation locked.
    session = {"idle_in_transaction_session_timeout": "15s", "application_name": APP}
    connection["credentials"] = {"maxsize": 10, "reset": _keep_session, "server_settings": session, **options}
    return connection


def configuration(*, foreign_keys: bool = True, migrations: str = "hardwon.migrations") -> dict[str, Any]:
    return {
        "connections": {"default": _connection(foreign_keys)},
        "apps": {APP: {"models": MODELS, "migrations": migrations}},
    }


@asynccontextmanager
async def connected(config: dict[str, Any] | None = None) -> AsyncIterator[None]:
    async with TortoiseContext() as context:
        await context.init(config or configuration(), _enable_global_fallback=True)
        yield


def client() -> BaseDBAsyncClient:
    """The open transaction's connection, or else the pool."""
    return get_connection("default")
