"""Whatever sequence of calls the AI makes, what people wrote or fixed stays, and every version is accounted for."""

from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.support.api import ENTRY, Refused
from tests.support.team import Team, scope

TEXT = ("type", "title", "description", "body", "triggers")
words = st.sampled_from(["alpha", "beta", "gamma", "delta", "epsilon", "zeta"])
types = st.sampled_from(["RULE", "FACT", "PITFALL"])
scopes = st.sampled_from(["PROJECT", "TASK", "ORGANISATION"])
flags = {"upfront": st.booleans(), "permanent": st.booleans()}
changes = st.fixed_dictionaries(
    {},
    optional={
        "type": types,
        "title": words,
        "body": words,
        "triggers": st.builds(dict, paths=st.lists(words)),
        **flags,
    },
)
calls = st.one_of(
    st.tuples(st.just("entryUpdate"), st.builds(dict, input=changes)),
    st.tuples(st.just("entryUpdate"), st.builds(dict, input=st.builds(dict, body=words))),
    st.tuples(st.sampled_from(["entryArchive", "entryFlag"]), st.builds(dict, reason=words)),
    st.tuples(st.sampled_from(["entryRestore", "entryMarkReviewed"]), st.just({})),
    st.tuples(st.just("entryRevert"), st.just({"toVersion": 1})),
    st.tuples(st.just("entryMove"), st.just({"to": scope("ORGANISATION")})),
)


class Base(RuleBasedStateMachine):
    def __init__(self, deployment):
        super().__init__()
        self.team = Team(deployment)
        self.task = self.team.task()
        self.run = self.team.run(self.task)
        self.ids = []

    @initialize()
    def seed(self):
        fixed = self.team.owner.update(self.run.create(scope=self.team.in_project), permanent=True)
        self.ids += [entry["id"] for entry in (self.team.write(), self.run.create(), fixed)]

    def entries(self):
        found = self.team.owner.entries() + self.team.owner.entries(state="ARCHIVED")
        return {entry["id"]: entry for entry in found}

    def call(self, by_ai, action):
        before = self.entries()
        with suppress(Refused):
            action(self.run if by_ai else self.team.owner, before)
        after = self.entries()
        for id, was in before.items() if by_ai else ():
            if was["permanent"]:
                assert after[id] == was
            kept = ["upfront", "permanent", "author", "source", "scope"]
            if was["author"]["kind"] == "PERSON":
                kept += [*TEXT, "state"]
            assert [after[id][field] for field in kept] == [was[field] for field in kept]
            assert after[id]["needsReview"] >= was["needsReview"]
        assert all(entry["type"] != "RULE" for entry in after.values() if entry["author"]["kind"] == "AI")

    @rule(by_ai=st.booleans(), title=words, body=words, type=types, kind=scopes)
    def create(self, by_ai, title, body, type, kind):
        where = scope(kind, {"PROJECT": self.team.project, "TASK": self.task}.get(kind))
        self.call(by_ai, lambda api, _: self.ids.append(api.create(title, body=body, type=type, scope=where)["id"]))

    @rule(by_ai=st.sampled_from([True, True, False]), pick=st.integers(0, 20), call=calls)
    def change(self, by_ai, pick, call):
        id = self.ids[pick % len(self.ids)]
        self.call(by_ai, lambda api, entries: api.change(call[0], entries[id], **call[1]))

    @invariant()
    def every_version_has_its_revision_and_its_event(self):
        events = self.team.owner.nodes("auditEvents", "version entry { id }")
        for state in ("ACTIVE", "ARCHIVED"):
            history = f"{ENTRY} revisions {{ nodes {{ version after {{ title body state }} }} }}"
            for entry in self.team.owner.nodes("entries", history, filter={"state": state}):
                versions = list(range(entry["version"], 0, -1))
                revisions = entry["revisions"]["nodes"]
                assert [revision["version"] for revision in revisions] == versions
                assert revisions[0]["after"].items() <= entry.items()
                assert [e["version"] for e in events if e["version"] and e["entry"]["id"] == entry["id"]] == versions


def test_no_sequence_of_ai_calls_alters_what_people_wrote_or_fixed(deployment):
    budget = settings(max_examples=10, stateful_step_count=20, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Base(deployment), settings=budget)
