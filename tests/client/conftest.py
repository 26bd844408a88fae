"""These tests are about the client, to which both set-ups look the same."""

import pytest


@pytest.fixture
def setup():
    return "embedded"
