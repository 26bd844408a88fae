"""How a pass ends when its model misbehaves, and how an owner tries the model beforehand."""

import json

import pytest

from tests.support.api import refusal
from tests.support.model import CutOff, Failure
from tests.support.plans import lesson
from tests.support.team import Team

LESSONS = json.dumps({"lessons": [lesson("Staging resets on Mondays", "It resets every Monday.", 1)]})


@pytest.fixture
def setup():
    return "embedded"


def learn(team):
    task = team.task()
    team.add(task, "No, staging resets every Monday.", "CLARIFICATION", speaker="PERSON")
    return team.finish(task)


def test_a_pass_waits_out_a_rate_limit_reads_a_wrapped_plan_and_finishes_once(learning_team, model):
    model.answer(Failure(429, headers={"retry-after": "1"}), f"<think>Hm.</think>\n```json\n{LESSONS}\n```")
    card = learn(learning_team)
    assert (card["state"], len(card["changes"])) == ("SUCCEEDED", 1)
    assert card["cost"]["seconds"] >= 1
    assert len(learning_team.owner.nodes("notifications", "id")) == 1


@pytest.mark.parametrize(
    ("answer", "requests", "words"),
    [("", 3, "was empty"), (CutOff(LESSONS[:60]), 3, "cut off"), (Failure(401), 1, "HARDWON_MODEL_API_KEY")],
)
def test_a_pass_without_a_usable_answer_fails_visibly(learning_team, model, answer, requests, words):
    model.default = answer
    card = learn(learning_team)
    assert (card["state"], len(model.requests)) == ("FAILED", requests)
    assert words in card["error"]
    assert card["cost"]["inputTokens"] == (0 if requests == 1 else model.prompt_tokens)


@pytest.mark.parametrize("setup", ["embedded", "postgres"])
def test_the_models_test_says_what_the_worker_found(learning_team, model, deployment):
    team = learning_team

    def test(api):
        return api.mutate("modelTest", "probe { ok message }")

    model.answer({"sum": 5}, Failure(401))
    assert test(team.owner)["ok"]
    assert "HARDWON_MODEL_API_KEY" in test(team.owner)["message"]
    assert "not set" in test(Team(deployment).owner)["message"]
    assert refusal(test, team.editor).code == "FORBIDDEN"
