"""What every request must pass: a local Host, a local Origin if any, and the token."""

import hmac
import re
from typing import Final

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response

# Any port, as a tunnel may have its own.
_LOCAL: Final = r"(?:localhost|127\.0\.0\.1|\[::1\])(?::[0-9]{1,5})?"
_HOST: Final = re.compile(_LOCAL, re.IGNORECASE | re.ASCII)
_ORIGIN: Final = re.compile(f"https?://{_LOCAL}", re.IGNORECASE | re.ASCII)


def refusal(request: HTTPConnection, token: str) -> Response | None:
    hosts = request.headers.getlist("host")
    if len(hosts) != 1 or not _HOST.fullmatch(hosts[0]):
        return PlainTextResponse("host_forbidden: use localhost or 127.0.0.1.", 421)
    if not all(map(_ORIGIN.fullmatch, request.headers.getlist("origin"))):
        return PlainTextResponse("origin_forbidden: only local pages may connect.", 403)
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        # A browser cannot give a WebSocket a header.
        is_socket = request.scope["type"] == "websocket"
        given = request.query_params.get("secret", "") if is_socket else ""
    if not hmac.compare_digest(given.strip().encode(errors="replace"), token.encode()):
        text = "unauthorized: send the token that `toolgun serve --token` prints."
        return PlainTextResponse(text, 401, {"WWW-Authenticate": 'Bearer realm="toolgun"'})
    return None
