"""Outgoing webhooks, which carry the one notification of each pass."""
