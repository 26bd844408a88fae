from contextlib import ExitStack, closing

import pytest

from tests.support import filling
from tests.support.deployment import Deployment
from tests.support.embeddings import ScriptedEmbeddings


@pytest.fixture
def blank(tmp_path_factory, postgres):
    """blank(setup): a deployment of either set-up with nothing in its database, not started."""
    with ExitStack() as stack:
        yield lambda setup, **variables: stack.enter_context(
            closing(
                Deployment(tmp_path_factory.mktemp(setup), postgres() if setup == "postgres" else None, **variables)
            )
        )


@pytest.fixture(scope="session")
def repositories(tmp_path_factory):
    return tmp_path_factory.mktemp("repositories")


@pytest.fixture(scope="session")
def complete(repositories, scripted_model):
    """The settings of a deployment that has a model, embeddings and repositories."""
    with ScriptedEmbeddings() as embeddings:
        yield filling.settings(repositories, scripted_model, embeddings)
