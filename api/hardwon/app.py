"""The web application: every door, side by side."""

from starlette.applications import Starlette
from starlette.routing import Route, WebSocketRoute

from hardwon.graphql.endpoint import Endpoint
from hardwon.http import errors, health, transcripts


def create_app() -> Starlette:
    """It expects to be served inside `runtime.running()`."""
    graphql = Endpoint()
    routes = [
        Route("/graphql", graphql),
        WebSocketRoute("/graphql", graphql),
        *health.ROUTES,
        *transcripts.ROUTES,
    ]
    return Starlette(routes=routes, exception_handlers=errors.HANDLERS)
