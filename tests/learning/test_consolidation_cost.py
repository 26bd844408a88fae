"""A pass costs what its task changed, however large the base is."""

import random

import pytest

from tests.support.bases import KINDS, SAID, tokens_for_one_task
from tests.support.team import Team


def facts(count):
    chance, words = random.Random(1), " ".join(SAID).split()
    return [
        {"title": f"{' '.join(chance.sample(words, 5))} {number}", "body": " ".join(chance.choices(words, k=40))}
        for number in range(count)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_a_large_base_costs_at_most_half_as_much_again_as_a_small_one(shared, model, kind):
    deployment = shared("embedded", **model.environment)
    small, big = (tokens_for_one_task(Team(deployment), model, facts(size), kind)[0] for size in (100, 2000))
    assert model.tidying.requests
    assert big <= 1.5 * small
