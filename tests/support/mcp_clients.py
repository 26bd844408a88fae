"""Agents at /mcp: the official Python client over each route, and bare requests for what it would never send."""

from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult, Implementation

from tests.support.api import Refused
from tests.support.deployment import HARDWON

ROUTES = ["http-session", "http-stateless", "bridge-session", "bridge-stateless"]
CLIENT = "test-editor"
STATELESS = "2026-07-28"

YES = {"action": "accept", "content": {"confirm": True}}
NO = {"action": "accept", "content": {"confirm": False}}

_numbers = count(1)


def finding(**fields):
    """Arguments for a write, with a text of their own."""
    number = next(_numbers)
    return {"type": "fact", "title": f"Lesson {number}", "description": "A lesson.", "body": f"Part {number}."} | fields


def bridge_environment(api):
    """No saved connection of the developer's comes into it."""
    context = {"HARDWON_PROJECT": "X-Hardwon-Project", "HARDWON_SPACES": "X-Hardwon-Spaces"}
    return {
        "XDG_CONFIG_HOME": "/nonexistent",
        "HARDWON_URL": api.url,
        "HARDWON_TOKEN": api.token or "",
        **{variable: api.headers.get(header, "") for variable, header in context.items()},
    }


class Agent:
    """`reply` is what the person answers on the next form: an ElicitResult's fields, or an async function for them."""

    def __init__(self, reply):
        self.reply, self.forms, self.notifications, self.client = reply, [], [], None

    async def show_form(self, context, form):
        self.forms.append(form)
        return ElicitResult(**(await self.reply() if callable(self.reply) else self.reply))

    async def hear(self, message):
        self.notifications.append(getattr(message, "method", None))

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def call(self, verb, /, **arguments):
        """The result's text. Raises Refused."""
        name = "knowledge_list_entries" if verb == "list" else f"knowledge_{verb}_entry"
        result = await self.client.call_tool(name, arguments)
        (content,) = result.content
        if result.is_error:
            code, _, message = content.text.partition(": ")
            assert code != "INTERNAL", message
            raise Refused(code, message)
        return content.text

    async def refusal(self, verb, /, **arguments):
        try:
            result = await self.call(verb, **arguments)
        except Refused as refused:
            return refused
        raise AssertionError(f"not refused: {result}")


@asynccontextmanager
async def connect(api, route="http-stateless", reply=None, *, name=CLIENT, flags=()):
    """An agent with this Api's token and context. Without a `reply`, its client can't show forms."""
    agent, (way, era) = Agent(reply), route.split("-")
    async with AsyncExitStack() as stack:
        if way == "http":
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=api.headers, timeout=60, trust_env=False))
            server = streamable_http_client(f"{api.url}/mcp", http_client=http)
        else:
            server = StdioServerParameters(command=HARDWON, args=["mcp", *flags], env=bridge_environment(api))
        client = Client(
            server,
            mode="legacy" if era == "session" else "auto",
            client_info=Implementation(name=name, version="1"),
            elicitation_callback=agent.show_form if reply else None,
            message_handler=agent.hear,
            cache=None,
        )
        agent.client = await stack.enter_async_context(client)
        yield agent


def post(api, method, params=None, headers=None):
    """One request of the session era."""
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    accept = {"Accept": "application/json, text/event-stream"}
    return api.request("POST", "/mcp", accept | (headers or {}), json=message)


def open_session(api):
    """The header that names it."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": CLIENT, "version": "1"}}
    return {"Mcp-Session-Id": post(api, "initialize", hello).headers["mcp-session-id"]}


def write_stateless(api, arguments, **more):
    """One round of a write by a client that shows forms; returns its result."""
    meta = {"protocolVersion": STATELESS, "clientCapabilities": {"elicitation": {"form": {}}}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    params = {"name": "knowledge_write_entry", "arguments": arguments, "_meta": meta, **more}
    headers = {"MCP-Protocol-Version": STATELESS, "Mcp-Method": "tools/call", "Mcp-Name": params["name"]}
    return post(api, "tools/call", params, headers).raise_for_status().json()["result"]


def answer_form(api, arguments, asked, reply):
    """The second round; returns the text that the model gets."""
    answer = {"requestState": asked["requestState"], "inputResponses": dict.fromkeys(asked["inputRequests"], reply)}
    return write_stateless(api, arguments, **answer)["content"][0]["text"]
