"""The settings under which every table gets rows."""

import pytest

from tests.support import filling
from tests.support.embeddings import ScriptedEmbeddings


@pytest.fixture(scope="session")
def repositories(tmp_path_factory):
    return tmp_path_factory.mktemp("repositories")


@pytest.fixture(scope="session")
def complete(repositories, scripted_model):
    """The settings of a deployment that has a model, embeddings and repositories."""
    with ScriptedEmbeddings() as embeddings:
        yield filling.settings(repositories, scripted_model, embeddings)
