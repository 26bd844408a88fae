"""Most of the door is the same on either database, so a test that needs both parametrises `setup` itself."""

import pytest

from tests.support.mcp_clients import ROUTES


@pytest.fixture
def setup():
    return "embedded"


@pytest.fixture(params=ROUTES)
def route(request):
    return request.param
