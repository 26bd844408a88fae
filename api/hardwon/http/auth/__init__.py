"""The routes under /auth/, which is all that the admin asks for outside GraphQL."""

from hardwon.http.auth import links, sessions, sso

ROUTES = [*sessions.ROUTES, *links.ROUTES, *sso.ROUTES]
