"""Who may use the explorer, and what its pages may load."""

import re
import secrets

from flask import Flask, Response, abort, request

# Any port will do, since an SSH tunnel may change it.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_foreign() -> bool:
    """Whether another site made the request. Following a link from one is allowed."""
    headers = request.headers
    host = headers.get("Host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        return True
    if headers.get("Origin", f"http://{host}").lower() != f"http://{host}".lower():
        return True
    follows_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    return headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not follows_link


def protect(app: Flask, token: str, port: int) -> None:
    """Refuse foreign requests, and those without the token in their address or their cookie."""
    cookie = f"themafit-{port}"  # a browser shares cookies between ports

    def is_token(given: str | None) -> bool:
        return secrets.compare_digest(ascii(given), ascii(token))

    @app.before_request
    def check() -> None:
        if _is_foreign():
            abort(403, "The explorer answers only its own pages, at 127.0.0.1 or localhost.")
        has_token = is_token(request.args.get("token")) or is_token(request.cookies.get(cookie))
        if not has_token and request.endpoint not in ("static", "shared_style"):
            abort(
                403,
                "Open the address that `themafit serve` printed, with its token. "
                "After that, your bookmarks work again.",
            )

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        if is_token(request.args.get("token")) and not _is_foreign():
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response
