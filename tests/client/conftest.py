import pytest

from tests.support.machine import Machine


@pytest.fixture
def setup():
    """These tests are about the client, to which both set-ups look the same."""
    return "embedded"


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
