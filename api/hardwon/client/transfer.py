"""Sends items to a server and fetches entries from it, in requests that stay within its limits."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.client.lookup import Scope, nodes
from hardwon.client.server import Server
from hardwon.core.kinds import EntryType
from hardwon.interchange.items import Content, Item

# Each request is one transaction, and other writers wait for it.
# The server reads a request in one go, and others wait meanwhile.
_BATCH_LENGTH = 50
_BATCH_BYTES = 1_500_000

_APPLY = """mutation($scope: ScopeInput!, $items: [ImportItemInput!]!, $dryRun: Boolean!) {
  importApply(scope: $scope, items: $items, dryRun: $dryRun) {
    results { outcome entryId name reason code } userErrors { code message } } }"""
_ENTRIES = """query($filter: EntryFilter, $after: String) { entries(filter: $filter, first: 100, after: $after) {
  nodes { id version name type title description body upfront permanent needsReview reviewReason
    triggers { paths errors } anchors { path snippet commit foundByPass }
    author { kind stage person { name } } }
  pageInfo { hasNextPage endCursor } } }"""


def fields(item: Item) -> dict[str, Any]:
    """An item under the names that an entry's fields have in the API."""
    content = item.content
    return {
        "name": item.name,
        "type": content.type,
        "title": content.title,
        "description": content.description,
        "body": content.body,
        "upfront": content.upfront,
        "permanent": content.permanent,
        "triggers": content.triggers,
        "anchors": content.anchors,
        "reviewReason": item.review_reason,
        "file": item.file,
        "line": item.line,
    }


def send(server: Server, scope: Scope, items: Sequence[Item], dry_run: bool) -> Iterator[list[dict[str, Any]]]:
    """Yields each request's results, which together are one for each item, in order."""

    def flush() -> list[dict[str, Any]]:
        return list(server.mutate(_APPLY, scope=scope.input, items=batch, dryRun=dry_run)["results"])

    batch: list[dict[str, Any]] = []
    size = 0
    for item in items:
        keys = {"key": item.key, "bodyKey": item.body_key, "exportedAs": item.exported_as}
        every = {**fields(item), **keys, "agentWritten": item.agent_written}
        sent = {name: value for name, value in every.items() if value is not None and value is not False}
        length = len(json.dumps(sent))
        if batch and (len(batch) == _BATCH_LENGTH or size + length > _BATCH_BYTES):
            yield flush()
            batch, size = [], 0
        if length > _BATCH_BYTES:
            reason = f"At {length:,} bytes it is far over the limits of an entry. Split it."
            yield [{"outcome": "SKIPPED", "reason": reason, "code": "LIMIT_EXCEEDED"}]
        else:
            batch.append(sent)
            size += length
    # Also with nothing to send, so that a missing permission is always reported.
    yield flush()


def fetch(server: Server, scope: Scope) -> list[dict[str, Any]]:
    """The scope's active entries, by name."""
    narrowed = {"PROJECT": {"projectId": scope.id}, "SPACE": {"spaceId": scope.id}}.get(scope.kind, {})
    found: dict[str, dict[str, Any]] = {}
    # An entry that changes meanwhile moves to the front of the list, so the front is read again.
    for _ in range(2):
        for entry in nodes(server, _ENTRIES, filter={"scope": scope.kind, **narrowed}):
            if found.get(entry["id"]) == entry:
                break
            found[entry["id"]] = entry
    return sorted(found.values(), key=lambda entry: entry["name"])


def as_item(entry: dict[str, Any]) -> Item:
    content = Content(
        EntryType(entry["type"]),
        **{name: entry[name] for name in ("title", "description", "body", "upfront", "permanent")},
        paths=tuple(entry["triggers"]["paths"]),
        errors=tuple(entry["triggers"]["errors"]),
        anchors=[
            {key: each[key] for key in ("path", "snippet", "commit")}
            for each in entry["anchors"]
            if not each["foundByPass"]
        ],
    )
    by_ai = entry["author"]["kind"] == "AI"
    return Item(content, name=entry["name"], review_reason=entry["reviewReason"], agent_written=by_ai)
