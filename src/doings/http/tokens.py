"""Secrets: read from the environment or a file, and never shown."""

import os
import secrets
from pathlib import Path

from fastapi import HTTPException, Request
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import SecretStr

from doings.core.errors import InputError, blaming


def read_secret(name: str) -> SecretStr | None:
    """The environment variable `name`, or the content of the file that `name`_FILE names."""
    text = os.environ.get(name, "").strip()
    if not text and (path := os.environ.get(f"{name}_FILE")):
        with blaming(f"{name}_FILE"):
            text = Path(path).read_text("utf-8-sig", "replace").strip()
    if not text.isprintable():
        raise InputError("must be one line of text", name)
    return SecretStr(text) if text else None


def bearer(request: Request) -> str:
    """The request's bearer token, or nothing."""
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    return token if scheme.lower() == "bearer" else ""


def bears(request: Request, token: SecretStr) -> bool:
    return secrets.compare_digest(bearer(request).encode(), token.get_secret_value().encode())


def unauthorized() -> HTTPException:
    return HTTPException(401, "send a valid token as 'Authorization: Bearer TOKEN'", {"WWW-Authenticate": "Bearer"})
