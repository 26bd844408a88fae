"""A project's git repository: where it is, and what passes have checked against it."""
