"""MCP over standard input and output, relayed to the server.

Upstream it always speaks the stateless revision, so the server may restart, and any replica may answer, in the middle
of an agent's session. It does without the SDK, whose import would make every session several times slower to start.
"""
