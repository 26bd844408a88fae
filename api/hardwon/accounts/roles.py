"""Which projects a person can open, and in what role."""

from collections.abc import Iterable

from hardwon.accounts.actor import RANK
from hardwon.accounts.models import Person, Project, ProjectMember
from hardwon.core.kinds import Role


def project_roles(person: Person, projects: Iterable[Project], memberships: Iterable[ProjectMember]) -> dict[str, Role]:
    """An open project gives the higher of the two roles, a restricted one only its own. Owners open every project."""
    granted = {membership.project_id: membership.role for membership in memberships}
    roles = {}
    for project in projects:
        held = [granted[project.id]] if project.id in granted else []
        if person.role is Role.OWNER or not project.restricted:
            held.append(person.role)
        if held:
            roles[project.id] = max(held, key=RANK.__getitem__)
    return roles
