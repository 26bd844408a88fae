"""Connects a folder to a project, and disconnects it."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.client import ClientError
from hardwon.client.config import Target, is_assistant, read_connections, saved_target
from hardwon.client.lookup import find_spaces
from hardwon.client.server import Refused, Server
from hardwon.client.setup.clients import Client
from hardwon.client.setup.files import Edit, apply, plan_removal, save_connection

CREATE = "mutation($name: String!) { tokenCreate(kind: ASSISTANT, name: $name) { secret userErrors { code message } } }"
REVOKE = "mutation { tokenSurrender { userErrors { code message } } }"
# A briefing with no room leaves out every entry of its context.
COUNT = "{ briefing(maxCharacters: 1) { omitted } }"


def saved_assistant(root: Path, url: str) -> Server | None:
    """The assistant that this folder, or a worktree's main checkout, has on that server, if its token still works."""
    saved = saved_target(str(root))
    if saved.token and saved.url == url:
        server = Server(Target(url, saved.token))
        with suppress(Refused):
            server.query("{ viewer { kind } }")
            return server
    return None


def connect_folder(
    root: Path, server: Server, context: Target, client: Client, edits: list[Edit]
) -> tuple[int, list[Edit]]:
    """Gets an assistant token, tries it, then writes. Returns the entries in reach and the files changed."""
    earlier = read_connections().get(str(root), {})
    if is_assistant(server.target.token):
        context.token = server.target.token
        made_here = earlier.get("token") == context.token and earlier["made_here"]
    else:
        find_spaces(server, context.spaces)  # so that a mistyped space leaves no token behind
        context.token = server.mutate(CREATE, name=f"{root.name[:40]} on {socket.gethostname()[:30]}")["secret"]
        made_here = True
    entries = Server(context).query(COUNT)["briefing"]["omitted"]

    made_before = earlier.get("clients", {}).get(client, {})
    clients = {
        **earlier.get("clients", {}),
        client: {edit.name: made_before.get(edit.name, []) + edit.made for edit in edits},
    }
    place = {"url": context.url, "proxy": context.proxy, "project": context.project, "spaces": context.spaces}
    save_connection(root, {**place, "token": context.token, "made_here": made_here, "clients": clients})
    changed = apply(edits)
    if earlier and earlier["token"] != context.token:
        with suppress(ClientError):  # the server that it was for may be gone
            _revoke(earlier)
    return entries, changed


def disconnect_folder(root: Path, client: Client | None) -> tuple[list[Edit], str]:
    """Undoes one client's set-up, or all. Returns the files changed, and what became of the token."""
    saved = read_connections().get(str(root), {})
    clients = saved.get("clients", {})
    leaving = [client] if client else [Client(name) for name in clients]
    changed = apply([edit for each in leaving for edit in plan_removal(root, each, clients.get(each, {}))])
    staying = {name: made for name, made in clients.items() if name not in leaving}
    save_connection(root, {**saved, "clients": staying} if staying else None)
    if staying or not saved:
        return changed, f"Still connected: {', '.join(staying)}." if staying else "This folder wasn't connected."
    try:
        return changed, f"Disconnected. The token is {'revoked' if _revoke(saved) else 'forgotten here'}."
    except ClientError as error:
        return changed, f"Disconnected, but the token wasn't revoked: do that in the admin's settings. {error}"


def _revoke(saved: dict[str, Any]) -> bool:
    """Only a token that connecting made: one that was handed in may be in use elsewhere."""
    if saved["made_here"]:
        try:
            Server(Target(saved["url"], saved["token"]), timeout=10).mutate(REVOKE)
        except Refused as refused:
            if refused.code != "UNAUTHENTICATED":  # or it has been revoked already
                raise
    return bool(saved["made_here"])
