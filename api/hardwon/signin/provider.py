"""Speaks OpenID Connect with the operator's provider: the code flow, with PKCE and a nonce."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from hardwon.core.errors import Refusal, forbidden
from hardwon.settings import settings
from hardwon.signin.actions.identities import Identity

log = logging.getLogger(__name__)


@cache
def _client() -> Any:
    # Most servers never use it, so it is kept out of their start-up.
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=settings().oidc_client_id,
        client_secret=settings().oidc_client_secret,
        server_metadata_url=f"{(settings().oidc_issuer or '').rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256", "timeout": 15},
    )


@contextmanager
def _explained() -> Iterator[None]:
    """The provider can fail in any number of ways, and the cause is for the operator rather than the visitor."""
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        log.error("Single sign-on with %s failed: %r", settings().oidc_issuer, error)
        raise forbidden("Single sign-on failed. The server's log has the cause.") from None


async def begin(redirect_uri: str) -> dict[str, str]:
    """The `url` to send the browser to, and what `finish` will need."""
    with _explained():
        return {**await _client().create_authorization_url(redirect_uri), "redirect_uri": redirect_uri}


async def finish(begun: Mapping[str, str], code: str) -> Identity:
    with _explained():
        token = await _client().fetch_access_token(
            begun["redirect_uri"], code=code, code_verifier=begun["code_verifier"]
        )
        claims = await _client().parse_id_token(token, begun["nonce"])
        about = claims
        # Some providers put the address in the ID token, and say only in the user info that it is verified.
        if not {"email", "email_verified"} <= claims.keys() and "userinfo_endpoint" in _client().server_metadata:
            # Given the ID token's claims, authlib checks that the answer is about the same subject.
            about = await _client().userinfo(token={**token, "userinfo": claims})
        # Amazon Cognito sends the flag as text.
        is_verified = about.get("email_verified") in (True, "true")
        email = about["email"].lower() if is_verified and about.get("email") else None
        return Identity(issuer=claims["iss"], subject=claims["sub"], name=about.get("name"), email=email)
