from contextlib import ExitStack, closing

import pytest

from tests.support.deployment import Deployment


@pytest.fixture
def blank(tmp_path_factory, postgres):
    """blank(setup): a deployment of either set-up with nothing in its database, not started."""
    with ExitStack() as stack:
        yield lambda setup, **variables: stack.enter_context(
            closing(
                Deployment(tmp_path_factory.mktemp(setup), postgres() if setup == "postgres" else None, **variables)
            )
        )
