"""Bearer tokens. One has 256 random bits, so a plain hash is enough to store it."""

import hashlib
import secrets


def create() -> str:
    return f"mlupool_{secrets.token_urlsafe(32)}"


def digest(token: str) -> str:
    return f"sha256:{hashlib.sha256(token.encode(errors='replace')).hexdigest()}"
