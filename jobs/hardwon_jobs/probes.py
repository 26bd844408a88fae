"""The jobs behind the tests of the model and of a project's repository."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from hardwon.accounts.models import Project
from hardwon.passes.probes import PROBE_SECONDS, Probe, answer
from hardwon.secrets import mask
from hardwon_jobs.learning.model import Model, ModelConfig, ModelError
from hardwon_jobs.learning.repository import RepositoryError, peek_at


class _Sum(BaseModel):
    sum: int = 0


async def probe_model(context: dict[Any, Any], probe_id: str) -> None:
    await _report(probe_id, _try_model())


async def probe_repository(context: dict[Any, Any], probe_id: str, project_id: str) -> None:
    await _report(probe_id, _try_repository(project_id))


async def _try_model() -> str:
    if (config := ModelConfig.from_settings()) is None:
        raise ModelError("HARDWON_MODEL is not set on the worker, so passes run without a model.")
    model = await Model.open(replace(config, backoff=0.2), cap=10_000)
    await model.ask(_Sum, "Add the numbers.", "2 and 3")
    return f"{model.name} answered. Requests are fitted to a window of {model.window:,} tokens."


async def _try_repository(project_id: str) -> str:
    commit = await peek_at(await Project.get(id=project_id))
    return f"The repository answered. Its default branch is at {commit[:10]}."


async def _report(probe_id: str, trial: Awaitable[str]) -> None:
    try:
        probe = Probe(True, await asyncio.wait_for(trial, PROBE_SECONDS))
    except (ModelError, RepositoryError) as error:
        probe = Probe(False, mask(str(error)))
    except TimeoutError:
        probe = Probe(False, f"No answer came within {PROBE_SECONDS} seconds.")
    await answer(probe_id, probe)
