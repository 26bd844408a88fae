"""The instructions that passes give the model."""

from functools import cache
from importlib.resources import files


@cache
def prompt(*names: str) -> str:
    return "\n".join((files(__name__) / f"{name}.md").read_text("utf-8") for name in names)
