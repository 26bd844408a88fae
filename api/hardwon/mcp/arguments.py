"""Tools' arguments, checked for shape alone. What a schema leaves out, like a run's rule, the policy refuses."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from hardwon.accounts.actor import Actor
from hardwon.core.errors import invalid
from hardwon.core.kinds import EntryType, ScopeKind
from hardwon.entries.drafts import Changes, Draft
from hardwon.entries.models import Anchor, Triggers, no_triggers
from hardwon.entries.places import Target

_UPPER = BeforeValidator(lambda value: value.upper().replace("IZATION", "ISATION") if isinstance(value, str) else value)


class Arguments(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid")

    @classmethod
    def parse(cls, given: dict[str, Any]) -> Self:
        """Some models fill every optional argument, with null or an empty string."""
        try:
            return cls.model_validate({name: value for name, value in given.items() if value not in (None, "")})
        except ValidationError as error:
            # Pydantic's own text repeats what was sent, which may be a secret.
            problems = dict.fromkeys(
                "An argument is not in the tool's schema"
                if each["type"] == "extra_forbidden"
                else f"{each['loc'][0]}: {each['msg'].lower()}"
                for each in error.errors()
            )
            raise invalid(f"{'; '.join(problems)}. Correct the call and repeat it.") from None


class Listing(Arguments):
    query: str = ""
    cursor: str | None = None
    limit: int = 0


class Reading(Arguments):
    name: str


class Marking(Arguments):
    name: str
    expected_version: int
    reason: str
    scope: Annotated[ScopeKind | None, _UPPER] = None


class Writing(Arguments):
    type: Annotated[EntryType | None, _UPPER] = None
    scope: Annotated[ScopeKind | None, _UPPER] = None
    space: str | None = None
    name: str | None = None
    title: str | None = None
    description: str | None = None
    body: str | None = None
    trigger_paths: list[str] | None = None
    trigger_errors: list[str] | None = None
    anchor_path: str | None = None
    anchor_snippet: str = ""
    distinct_from: list[str] = []
    expected_version: int = 0
    upfront: bool | None = None
    permanent: bool | None = None

    def changes(self, triggers: Triggers) -> Changes:
        """`triggers` are those that stay where none of their kind are given."""
        anchor = self.anchor_path and Anchor(path=self.anchor_path, snippet=self.anchor_snippet, commit=None)
        return Changes(
            **self.model_dump(include={"type", "title", "description", "body", "upfront", "permanent"}),
            anchors=[anchor] if anchor else None,
            triggers={
                "paths": triggers["paths"] if self.trigger_paths is None else self.trigger_paths,
                "errors": triggers["errors"] if self.trigger_errors is None else self.trigger_errors,
            },
        )

    def draft(self) -> Draft:
        given = {"description": "", **self.changes(no_triggers()).given()}
        if missing := [name for name in ("type", "title", "body") if name not in given]:
            raise invalid(f"A new entry needs: {', '.join(missing)}. To update one, give its name and expectedVersion.")
        return Draft(**given, name=self.name, distinct_from=self.distinct_from)

    def assistants_target(self, actor: Actor) -> Target:
        """One of the scopes that the assistant's connection chose."""
        if self.anchor_path:  # the form would not show it
            raise invalid("Only a run gives an anchor. Leave it out.")
        kind = self.scope or (ScopeKind.SPACE if self.space else ScopeKind.PROJECT)
        if kind is ScopeKind.PROJECT and actor.project_id is None:
            raise invalid("This connection names no project. Use the scope organisation, or run `hardwon connect`.")
        if kind is not ScopeKind.SPACE:
            return Target(kind)
        chosen = {actor.space(id).key: id for id in actor.space_ids}
        matching = [id for key, id in chosen.items() if self.space in (None, key)]
        if len(matching) != 1:
            raise invalid(f"Give `space`, one of this connection's: {', '.join(chosen) or 'it has none'}.")
        return Target(kind, matching[0])
