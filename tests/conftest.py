"""Fixtures. Tests share running servers, and each gets an organisation of its own."""

from contextlib import ExitStack, closing
from functools import cache, partial

import pytest
from hypothesis import settings

from tests.support.deployment import Deployment
from tests.support.machine import Machine
from tests.support.model import ScriptedModel
from tests.support.services import Postgres
from tests.support.team import Team

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=["embedded", "postgres"])
def setup(request):
    """Runs a test on both set-ups. A module that needs only one overrides this."""
    return request.param


@pytest.fixture(scope="session")
def postgres():
    """A function that gives the test run's PostgreSQL server, starting it when first asked."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(closing(Postgres())))


def _deployer(stack, tmp_path_factory, postgres):
    def deploy(setup, **variables):
        database = postgres() if setup == "postgres" else None
        return stack.enter_context(closing(Deployment(tmp_path_factory.mktemp(setup), database, **variables)))

    return deploy


@pytest.fixture(scope="session")
def shared(tmp_path_factory, postgres):
    """shared(setup, **variables): a running deployment, kept for every test that asks for the same one."""
    with ExitStack() as stack:
        deploy = _deployer(stack, tmp_path_factory, postgres)
        yield cache(lambda setup, **variables: deploy(setup, **variables).start())


@pytest.fixture
def deploy_on(tmp_path_factory, postgres):
    """deploy_on(setup, **variables): a deployment for this test alone, not yet started."""
    with ExitStack() as stack:
        yield _deployer(stack, tmp_path_factory, postgres)


@pytest.fixture
def deploy(deploy_on, setup):
    """The same, on the test's own set-up."""
    return partial(deploy_on, setup)


@pytest.fixture
def deployment(shared, setup):
    """It has no model."""
    return shared(setup)


@pytest.fixture
def team(deployment):
    return Team(deployment)


@pytest.fixture(scope="session")
def scripted_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(scripted_model):
    yield scripted_model
    scripted_model.reset()


@pytest.fixture
def learning_team(shared, setup, model):
    """A team whose passes ask `model`."""
    return Team(shared(setup, **model.environment))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
