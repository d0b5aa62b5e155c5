"""What is checked before Streamlit sees a request: who sent it, for which host, and from which page."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.review.sign_in import SignIn

# Outside text is escaped where it is drawn. Should that ever fail, the browser still loads nothing remote.
HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, sign_in: SignIn, address: str) -> None:
        self._app, self._sign_in = app, sign_in
        self._hosts = {"localhost", "127.0.0.1", "::1", address, urlsplit(sign_in.url).hostname} - {None}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or not (refusal := self._refusal(scope)):
            await self._app(scope, receive, stamped)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        headers, sign_in = Headers(scope=scope), self._sign_in
        host = headers.get("host", "").lower()
        if sign_in.header and not sign_in.is_proxy(scope["client"][0]):
            return "The console answers its proxy only. DESKHAND_PROXY_ADDRESS names it."
        if sign_in.header and len(headers.getlist(sign_in.header)) > 1:
            return f"The request has two {sign_in.header} headers. The proxy must replace it, not add to it."
        # Any web page can point a name of its own at this machine.
        if (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]") not in self._hosts:
            return "The console is not served under this name. DESKHAND_CONSOLE_URL sets it."
        # Streamlit would admit any local page, and look up this machine's public address to judge the others.
        if headers.get("origin", "").lower() not in ("", f"http://{host}", f"https://{host}", sign_in.url):
            return "The console does not answer other sites' pages."
        if "origin" in headers and sign_in.url:  # a proxy may rewrite Host, and Streamlit compares the two
            MutableHeaders(scope=scope)["host"] = urlsplit(headers["origin"]).netloc
        return None
