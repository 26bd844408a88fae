"""How many characters of briefing each way to a model has room for."""

from hardwon.client.hook.knowledge import CONTEXT_SIZE

HOOK = CONTEXT_SIZE
# Claude Code cuts a server's instructions at 2,048 characters, and they begin with how to use the tools.
MCP = 1_750
API = 40_000
