"""Vectors come in the background, and search goes on whatever becomes of the model."""

import pytest

from tests.support.api import refusal
from tests.support.embeddings import ScriptedEmbeddings
from tests.support.retrieval import embedded, fill, found, status
from tests.support.team import SECRET, Team
from tests.support.waiting import free_port, until

CAR = "The car is kept in the shed"
PARAPHRASE = "automobile parked garage"


@pytest.fixture
def endpoint():
    with ScriptedEmbeddings() as model:
        yield model


def team_with_a_car(deployment):
    team = Team(deployment.start())
    team.write(CAR, description="", body=CAR)
    team.write("Invoices go out monthly")
    return team


def test_an_endpoint_finds_a_paraphrase_and_follows_an_edit(deploy, endpoint):
    team = team_with_a_car(deploy(**endpoint.environment, HARDWON_EMBEDDING_API_KEY="letmein"))
    embedded(team.owner)
    assert found(team.assistant, PARAPHRASE) == [CAR]
    assert endpoint.keys == {"Bearer letmein"}

    (car,) = (entry for entry in team.owner.entries() if entry["title"] == CAR)
    team.owner.update(car, title="Boats float", body="They do.")
    embedded(team.owner)
    assert found(team.assistant, PARAPHRASE) == []


def test_vectors_outlive_a_restart_and_are_rebuilt_when_the_model_changes_size(deploy, endpoint):
    deployment = deploy(**endpoint.environment)
    team = team_with_a_car(deployment)
    embedded(team.owner)
    deployment.stop()
    endpoint.texts.clear()
    deployment.start()
    team.owner.url = deployment.url
    embedded(team.owner)
    assert found(team.assistant, PARAPHRASE) == [CAR]
    assert CAR not in endpoint.texts

    endpoint.dimensions = 100
    team.write("Otters are wet")
    assert found(team.assistant, "shed") == [CAR]
    until(lambda: found(team.assistant, PARAPHRASE)[:1] == [CAR])
    embedded(team.owner)
    assert {size for (size,) in deployment.sql("SELECT length(vector) FROM entry_vector")} == {100}


class TestOnOneDatabase:
    @pytest.fixture
    def setup(self):
        return "embedded"

    def test_keywords_serve_while_the_model_cannot_be_downloaded(self, deploy, tmp_path):
        nowhere = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
        team = team_with_a_car(deploy(HARDWON_EMBEDDING_MODEL="Xenova/all-MiniLM-L6-v2", **nowhere))
        assert "HARDWON_EMBEDDING_MODEL" in until(lambda: status(team.owner)["embeddingProblem"])
        team.run().create("Sheds leak")
        assert set(found(team.assistant, "shed")) == {CAR, "Sheds leak"}
        assert status(team.owner)["embeddingBacklog"] == 3
        assert "Traceback" not in team.deployment.log

    def test_a_failing_endpoint_is_named_and_taken_up_again(self, deploy, endpoint):
        endpoint.status = 401
        team = team_with_a_car(deploy(**endpoint.environment))
        assert "401" in until(lambda: status(team.owner)["embeddingProblem"])
        assert found(team.assistant, "shed") == [CAR]
        endpoint.status = 200
        embedded(team.owner)
        assert found(team.assistant, PARAPHRASE) == [CAR]
        assert status(team.owner)["embeddingProblem"] is None

    def test_an_endpoint_that_hangs_holds_up_neither_writes_nor_search(self, deploy, endpoint):
        team = team_with_a_car(deploy(**endpoint.environment))
        embedded(team.owner)
        endpoint.open.clear()
        team.run().create("Otters are wet")
        assert found(team.assistant, "otter") == ["Otters are wet"]

    def test_an_entry_too_long_for_the_endpoint_does_not_stop_the_others(self, deploy, endpoint):
        endpoint.longest = 300
        team = Team(deploy(**endpoint.environment).start())
        fill(team, [{"title": CAR, "body": "Really. " * 500}, {"title": "Otters are wet", "body": "Very."}])
        embedded(team.owner)
        assert found(team.assistant, PARAPHRASE) == [CAR]

    def test_a_model_to_which_all_texts_look_alike_refuses_no_unrelated_write(self, deploy, endpoint):
        endpoint.offset = 0.2
        team = team_with_a_car(deploy(**endpoint.environment))
        embedded(team.owner)
        run, again = team.run(), "The automobile is parked in the garage"
        run.create("Otters are wet")
        assert refusal(run.create, again, description="", body=again).code == "SIMILAR_EXISTS"

    def test_no_secret_and_no_other_models_key_reaches_the_endpoint(self, deploy, endpoint):
        chat = {"HARDWON_MODEL": "compatible:chat", "HARDWON_MODEL_BASE_URL": f"http://127.0.0.1:{free_port()}"}
        team = team_with_a_car(deploy(**endpoint.environment, **chat, HARDWON_MODEL_API_KEY="for-chat"))
        embedded(team.owner)
        team.assistant.query("recall", "id", situation={"prompt": f"wombat {SECRET}"})
        team.owner.query("similarEntries", "score", title="numbat", body=SECRET)
        assert refusal(team.run().create, "quokka", body=SECRET).code == "SECRET_DETECTED"
        sent = " ".join(endpoint.texts)
        assert "wombat" in sent
        assert "numbat" in sent
        assert SECRET not in sent
        assert endpoint.keys == {None}
