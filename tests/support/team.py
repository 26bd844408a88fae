"""A new organisation with one project, `api`, and every kind of caller in it."""

import uuid
from functools import cached_property

from tests.support.api import PASS, PROPOSAL, Api
from tests.support.model import Hold
from tests.support.waiting import until

# In two parts, so that no scanner takes this file for a leak.
SECRET = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYzC1q"


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def scope(kind, of=None):
    return {"kind": kind, "id": of and of["id"]}


class Team:
    def __init__(self, deployment):
        self.deployment = deployment
        self.key = unique("team")
        self.owner = self.api(deployment.org("create", self.key, "--owner", f"owner@{self.key}.example"))
        self.project = self.new_project("api")
        self.in_project = scope("PROJECT", self.project)

    def api(self, token, **headers):
        return Api(self.deployment.url, token, **headers)

    def new_project(self, key, **settings):
        return self.owner.mutate("projectCreate", input={"key": key, "name": key, **settings})

    def update_project(self, **settings):
        return self.owner.mutate("projectUpdate", id=self.project["id"], input=settings)

    def update_organisation(self, **settings):
        return self.owner.mutate("organisationUpdate", input=settings)

    def member(self, role):
        """A new person. Their Api has their `id`."""
        email = f"{unique(role.lower())}@{self.key}.example"
        person = self.owner.mutate("memberAdd", email=email, role=role)
        api = self.api(self.deployment.org("token", self.key, email))
        api.id = person["id"]
        return api

    def token(self, kind, maker=None, **arguments):
        issued = (maker or self.owner).mutate("tokenCreate", kind=kind, name=kind.lower(), **arguments)
        api = self.api(issued["secret"], **({"X-Hardwon-Project": "api"} if kind == "ASSISTANT" else {}))
        api.id = issued["id"]
        return api

    @cached_property
    def editor(self):
        return self.member("EDITOR")

    @cached_property
    def reader(self):
        return self.member("READER")

    @cached_property
    def platform(self):
        return self.token("SERVICE")

    @cached_property
    def assistant(self):
        """The owner's."""
        return self.token("ASSISTANT")

    def write(self, title=None, **fields):
        """The owner's entry, in the project unless a scope is given."""
        return self.owner.create(title, **{"scope": self.in_project} | fields)

    def draft(self, title, **fields):
        """The input for a fact in the project."""
        defaults = {"type": "FACT", "title": title, "description": "", "body": f"On {title}."}
        return defaults | {"scope": self.in_project} | fields

    def task(self, project=None, **details):
        defaults = {"projectId": (project or self.project)["id"], "key": unique("task"), "title": "Some work"}
        return self.platform.mutate("taskOpen", input=defaults | details)

    def worked_task(self, remark="No, retries need jitter.", project=None):
        """An open task with a person's remark, so that its pass has something to ask the model about."""
        self.add(task := self.task(project), remark)
        return task

    def run(self, task=None, stage="develop", project=None, **context):
        context |= {"projectId": (project or self.project)["id"], "stage": stage, "taskId": task and task["id"]}
        issued = self.platform.mutate("runStart", input=context)
        api = self.api(issued["secret"])
        api.id = issued["id"]
        return api

    def add(self, task, text, kind="COMMENT", **details):
        self.platform.mutate("materialAdd", input={"taskId": task["id"], "kind": kind, "text": text, **details})

    def end(self, task, outcome="MERGED", reason=None):
        return self.platform.mutate("taskEnd", id=task["id"], outcome=outcome, reason=reason)

    def passes(self, project=None):
        return self.owner.nodes("passes", PASS, projectId=(project or self.project)["id"])

    def settle(self, project=None):
        """Waits until the project has no live pass, and returns its latest card."""

        def finished():
            latest = self.owner.query("project", f"latestPass {{ {PASS} }}", key=(project or self.project)["key"])
            card = latest["latestPass"]
            return card and card["state"] not in ("QUEUED", "RUNNING") and card

        return until(finished, what="the pass to end")

    def finish(self, task, outcome="MERGED", reason=None):
        """Ends the task, and returns the card of its pass."""
        self.end(task, outcome, reason)
        return self.settle()

    def finish_until_asked(self, task, model, answer=None, outcome="MERGED"):
        """Ends the task, and returns once its pass is waiting for the answer, which the returned Hold has."""
        model.answer(hold := Hold(answer or {}))
        self.end(task, outcome)
        assert hold.reached.wait(90)
        return hold

    def learn(self, transcript):
        """The card of a new task's pass, which must succeed."""
        self.platform.upload(task := self.task(), transcript).raise_for_status()
        card = self.finish(task)
        assert card["state"] == "SUCCEEDED", card
        return card

    def update_now(self):
        self.owner.mutate("passStart", projectId=self.project["id"])
        return self.settle()

    def proposals(self, **filter):
        return self.owner.nodes("proposals", PROPOSAL, **filter)

    def cli(self, *arguments, token=None, **options):
        return self.deployment.cli(*arguments, HARDWON_TOKEN=token or self.owner.token, **options)
