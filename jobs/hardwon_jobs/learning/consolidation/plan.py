"""What the model may answer. Entries go by their numbers in the request."""

from pydantic import BaseModel


class Merge(BaseModel):
    into: int
    entries: list[int]
    title: str = ""
    description: str = ""
    body: str = ""
    reason: str = ""


class Step(BaseModel):
    entry: int
    reason: str = ""
    by: int | None = None
    path: str = ""
    quote: str = ""


class Rewrite(BaseModel):
    entry: int
    title: str = ""
    description: str = ""
    body: str = ""
    reason: str = ""
    path: str = ""
    quote: str = ""


class Confirmation(BaseModel):
    entry: int
    path: str = ""
    quote: str = ""


class Look(BaseModel):
    find: str = ""
    search: str = ""
    read: str = ""
    line: int = 1


class Plan(BaseModel):
    merge: list[Merge] = []
    archive: list[Step] = []
    rewrite: list[Rewrite] = []
    mark: list[Step] = []


class PlanWithCode(Plan):
    confirm: list[Confirmation] = []
    look: list[Look] = []
