"""The mutations that open and end a task."""

_PAYLOAD = "task { id key title outcome } userErrors { code message }"
OPEN = f"mutation($input: TaskOpenInput!) {{ taskOpen(input: $input) {{ {_PAYLOAD} }} }}"
END = f"""mutation($id: ID!, $outcome: TaskOutcome!, $reason: String) {{
  taskEnd(id: $id, outcome: $outcome, reason: $reason) {{ {_PAYLOAD} }}
}}"""
