"""Each test here has a short form, and a full one under `pytest tests/faults --full -s`, which prints its figures."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the fault suite at its full size")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--full", False):
        for item in items:
            item.add_marker(pytest.mark.timeout(3600))


@pytest.fixture(scope="session")
def size(pytestconfig):
    """size(short, full): the one that this run uses."""
    return lambda short, full: full if pytestconfig.getoption("--full", False) else short
