"""Labelled cases: some transcripts, and what should and should not be learned from them."""

from collections.abc import Sequence
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hardwon.core.errors import invalid

SHIPPED = Path(__file__).with_name("shipped")


class Label(BaseModel):
    """Matches a text that holds one alternative from every group of `keywords`, and none of `without`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    statement: str
    keywords: list[list[str]] = Field(min_length=1)
    without: list[str] = []
    kind: str = "trap"

    def matches(self, text: str) -> bool:
        text = text.casefold()
        has_all = all(any(word.casefold() in text for word in group) for group in self.keywords)
        return has_all and not any(word.casefold() in text for word in self.without)


class Case(BaseModel):
    """Each transcript becomes one finished task, in order, in a project of the case's own."""

    model_config = ConfigDict(extra="forbid")

    name: str
    transcripts: list[Path] = Field(min_length=1)
    lessons: list[Label] = []
    allowed: list[Label] = []
    traps: list[Label] = []


def load_cases(paths: Sequence[Path]) -> list[Case]:
    files = [file for path in paths for file in (sorted(path.glob("*.y*ml")) if path.is_dir() else [path])]
    if not files:
        raise invalid("There is no case (a .yaml file) in that folder.")
    return [_load(file) for file in files]


def _load(file: Path) -> Case:
    try:
        fields = yaml.safe_load(file.read_bytes())
        case = Case.model_validate({"name": file.stem} | fields if isinstance(fields, dict) else fields)
    except yaml.YAMLError as error:
        raise invalid(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise invalid(f"{file}: {'.'.join(map(str, fault['loc'])) or 'the case'}: {fault['msg']}.") from None
    case.transcripts = [file.parent / path for path in case.transcripts]
    if missing := [path for path in case.transcripts if not path.is_file()]:
        raise invalid(f"{file}: there is no transcript {missing[0]}.")
    return case
