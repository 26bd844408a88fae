"""GitHub and GitLab as senders: payloads written for these tests, signed as each forge signs them."""

import hmac
import json
from datetime import UTC, datetime, timedelta
from itertools import count

from tests.support.waiting import until

# What the webhook tests' deployments share. Receivers listen on loopback.
SETTINGS = {"HARDWON_PULL_SETTLE_SECONDS": "0.5", "HARDWON_ALLOWED_ADDRESSES": "127.0.0.1"}
TASK = "id key title text branch round outcome endReason material { nodes { kind speaker preview } }"

_ids = count(1000)


def at(minute):
    return datetime(2030, 1, 31, 9, tzinfo=UTC) + timedelta(minutes=minute)


def said(task):
    """The task's material, oldest first."""
    return [(each["kind"], each["speaker"], each["preview"]) for each in reversed(task["material"]["nodes"])]


class Sender:
    def __init__(self, team, forge="GITHUB", project=None):
        self.team, self.forge, self.project = team, forge, project or team.project
        made = team.owner.mutate("forgeHookSetUp", "hook { url } secret", projectId=self.project["id"], forge=forge)
        self.path, self.secret = made["hook"]["url"].removeprefix(team.deployment.url), made["secret"]

    def post(self, event, payload, secret=None):
        body, secret = payload if isinstance(payload, bytes) else json.dumps(payload).encode(), secret or self.secret
        headers = {"X-Gitlab-Event": event, "X-Gitlab-Token": secret}
        if self.forge == "GITHUB":
            signature = hmac.digest(secret.encode(), body, "sha256").hex()
            headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={signature}"}
        return self.team.api(None).request("POST", self.path, headers, content=body)

    def send(self, *deliveries):
        """Each is handled before the next is sent. Returns the last one's line in the log."""
        for delivery in deliveries:
            answer = self.post(*delivery)
            assert answer.status_code == 202, answer.text
            log = self.handled()
        return next(each for each in log if each["id"] == answer.json()["id"])

    def log(self):
        return self.team.owner.nodes("forgeDeliveries", "id name subject state result", projectId=self.project["id"])

    def handled(self):
        return until(lambda: (log := self.log()) and all(each["state"] != "PENDING" for each in log) and log)

    def tasks(self):
        return self.team.owner.nodes("tasks", TASK, projectId=self.project["id"])

    def task(self):
        (task,) = self.tasks()
        return task

    def ended(self, outcome):
        return until(lambda: next((task for task in self.tasks() if task["outcome"] == outcome), None), what=outcome)


def account(association="MEMBER", login="reviewer"):
    return {"user": {"login": login, "type": "Bot" if "[bot]" in login else "User"}, "author_association": association}


class Pull:
    """A pull request on GitHub. Each method gives an event at some minute of its life."""

    def __init__(self, number=7, *, branch="retry", fork=False, private=False, head="a" * 40, base="b" * 40, **fields):
        self.repository = {"id": 1, "full_name": "acme/shop", "private": private}
        self.fields = {"number": number, "title": "Retry payments", "body": "Retry a payment twice."}
        self.fields |= {"state": "open", **account(login="author"), **fields}
        self.ends = {
            "head": {"ref": branch, "sha": head, "repo": {"id": 2 if fork else 1}},
            "base": {"ref": "trunk", "sha": base, "repo": {"id": 1}},
        }

    def _payload(self, action, minute, **more):
        pull = self.fields | self.ends | {"updated_at": at(minute).isoformat()}
        return {"action": action, "repository": self.repository, "pull_request": pull, **more}

    def event(self, action, minute, more=None, **changes):
        self.fields |= changes
        return "pull_request", self._payload(action, minute, **more or {})

    def opened(self):
        return self.event("opened", 0)

    def closed(self, minute, merged=False):
        return self.event("closed", minute, state="closed", merged_at=at(minute).isoformat() if merged else None)

    def reopened(self, minute):
        return self.event("reopened", minute, state="open")

    def review(self, minute, body, state="changes_requested", action="submitted", id=None, by=None):
        review = {"id": id or next(_ids), "body": body, "state": state, **(by or account())}
        return "pull_request_review", self._payload(action, minute, review=review)

    def comment(self, minute, body, action="created", id=None, by=None, **place):
        comment = {"id": id or next(_ids), "body": body, "updated_at": at(minute).isoformat(), **place}
        payload = self._payload(action, minute, comment=comment | (by or account()))
        if place:
            return "pull_request_review_comment", payload
        issue = {name: value for name, value in payload.pop("pull_request").items() if name not in self.ends}
        return "issue_comment", payload | {
            "issue": issue | {"pull_request": {"merged_at": issue.pop("merged_at", None)}}
        }


class MergeRequest:
    """The same on GitLab. Its author is the user 1."""

    def __init__(self, iid=7, *, fork=False, visibility=20, head="a" * 40):
        self.project = {"id": 1, "path_with_namespace": "acme/shop", "visibility_level": visibility}
        self.fields = {"iid": iid, "title": "Retry payments", "description": "Retry a payment twice."}
        self.fields |= {"state": "opened", "author_id": 1, "last_commit": {"id": head}, "source_branch": "retry"}
        self.fields |= {"source_project_id": 2 if fork else 1, "target_project_id": 1, "target_branch": "trunk"}

    def _payload(self, kind, user, attributes, minute):
        timed = {"updated_at": at(minute).strftime("%Y-%m-%d %H:%M:%S UTC")}
        about = {"merge_request": self.fields | timed} if kind == "note" else {}
        user = dict(zip(("id", "username"), user, strict=True))
        return {
            "object_kind": kind,
            "user": user,
            "project": self.project,
            "object_attributes": attributes | timed,
        } | about

    def event(self, action, minute, user=(1, "author"), **changes):
        self.fields |= changes
        return "Merge Request Hook", self._payload("merge_request", user, self.fields | {"action": action}, minute)

    def note(self, minute, text, user, **more):
        note = {"id": next(_ids), "note": text, "author_id": user[0], **more}
        return "Note Hook", self._payload("note", user, note, minute)
