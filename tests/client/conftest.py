import pytest


@pytest.fixture
def setup():
    """These tests are about the client, to which both set-ups look the same."""
    return "embedded"
