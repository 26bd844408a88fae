"""The people, projects, spaces and tokens that a caller may see."""

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor, Permission
from hardwon.accounts.models import Credential, Person, Project, ProjectMember, Space, Token
from hardwon.core.errors import not_found


def in_reach(actor: Actor) -> Q:
    """Rows of the organisation itself, or of a project that the caller can open."""
    mine = Q(organisation_id=actor.organisation_id)
    if actor.may(Permission.ADMINISTER):
        return mine
    return mine & (Q(project_id=None) | Q(project_id__in=list(actor.projects)))


def members(actor: Actor) -> QuerySet[Person]:
    return Person.filter(organisation_id=actor.organisation_id, removed_at=None)


async def member(actor: Actor, id: str) -> Person:
    if (person := await members(actor).get_or_none(id=id)) is None:
        raise not_found("member")
    return person


def projects(actor: Actor) -> QuerySet[Project]:
    return Project.filter(id__in=list(actor.projects))


def project_members(project: Project) -> QuerySet[ProjectMember]:
    return ProjectMember.filter(project_id=project.id)


def spaces(actor: Actor) -> QuerySet[Space]:
    return Space.filter(id__in=list(actor.spaces))


def tokens(actor: Actor) -> QuerySet[Token]:
    """A person's own; an owner sees everyone's. Runs and browser sessions are not among them."""
    kinds = [Credential.PERSONAL, Credential.ASSISTANT, Credential.SERVICE]
    found = Token.filter(organisation_id=actor.organisation_id, kind__in=kinds)
    return found if actor.may(Permission.ADMINISTER) else found.filter(person_id=actor.person_id)
