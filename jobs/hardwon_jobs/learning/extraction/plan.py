"""The plan that the model returns. It is lax on purpose: a bad step is refused alone, and the rest go ahead."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field


class Anchor(BaseModel):
    path: str
    snippet: str


class Step(BaseModel):
    type: Annotated[Literal["fact", "pitfall", "rule"], BeforeValidator(lambda value: str(value).lower())]
    title: str = Field(description="the lesson itself, under 100 characters")
    description: str = Field("", description="always give one line: when it matters")
    body: str = Field(description="a few plain sentences")
    excerpts: list[int] = Field(description="the 1-4 that best show it")
    updates: str = Field("", description="a known entry's name")
    errors: list[str] = Field([], description="for a pitfall: the distinctive part of the error line, verbatim")
    paths: list[str] = Field([], description="globs from the repository's root, if it concerns only those files")
    anchors: list[Anchor] = Field([], description="code that it depends on, verbatim from an excerpt")


class Decision(BaseModel):
    name: str
    move: bool


class Plan(BaseModel):
    lessons: list[Step] = []
    task_entries: list[Decision] = []
    withdraw: list[str] = []
