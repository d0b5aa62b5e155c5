import json
import socket
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from deskhand import Settings
from deskhand.review.reviewers import Reviewers
from deskhand.review.sign_in import SignIn
from tests.demo import CANCEL, PETE, eml
from tests.ui.console.driving import HEADER, REVIEWERS, Server
from ui.console.guard import Guard


@pytest.mark.parametrize(
    ("visitor", "why"), [("eve@example.com", "eve@example.com is not a reviewer"), (None, "no email address")]
)
def test_whoever_the_proxy_does_not_name_as_a_reviewer_sees_nothing(team, visit, visitor, why):
    record = team.mail(eml(CANCEL, PETE))
    tab = visit(f"tickets?ticket={record.ticket}", reviewer=visitor)
    tab.sees(why)
    tab.settles()
    assert "LO-10880" not in tab.page.content()


@contextmanager
def provider(person):
    """An OpenID provider on loopback that signs in whoever `person` describes at the time."""
    key, asked = RSAKey.generate_key(2048, auto_kid=True), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, query = urlsplit(self.path)[2:4]
            if path == "/authorize":
                asked.update(parse_qsl(query))
                back = urlencode({"code": "code", "state": asked["state"]})
                return self.answer({}, 302, Location=f"{asked['redirect_uri']}?{back}")
            places = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
            metadata = {"issuer": url} | {name: url + place for name, place in places.items()}
            return self.answer({"keys": [key.as_dict(private=False)]} if path == "/keys" else metadata)

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            now = int(time.time())
            claims = {
                "iss": url,
                "aud": "desk",
                "sub": "1",
                "iat": now,
                "exp": now + 600,
                "nonce": asked["nonce"],
            }
            token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims | person, key)
            self.answer({"access_token": "token", "token_type": "Bearer", "id_token": token})

        def answer(self, body, status=200, **headers):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"{url}/.well-known/openid-configuration"
        server.shutdown()


def test_oidc_refuses_a_stranger_and_admits_a_reviewer(tmp_path, shared_cache, open_tab):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    person = {"email": "eve@example.com", "email_verified": True}
    settings = {"reviewers": REVIEWERS, "console_url": f"http://127.0.0.1:{port}"}
    settings |= {"oidc_client_id": "desk", "oidc_client_secret": "secret"}
    with (
        provider(person) as url,
        Server(tmp_path, shared_cache, port, oidc_metadata_url=url, **settings) as server,
    ):
        tab = open_tab(server.url)
        tab.click("Sign in")
        tab.sees("eve@example.com is not a reviewer")
        tab.misses("Review (")
        person["email"] = "Ana@example.com"
        tab.click("Sign out")
        tab.click("Sign in")
        tab.sees("ana@example.com", "Pot arrived dented")


def guarded(peer="127.0.0.1", **settings):
    async def page(scope, receive, send):
        if scope["type"] == "websocket":
            await send({"type": "websocket.accept"})
        else:
            await PlainTextResponse("the console")(scope, receive, send)

    sign_in = SignIn(Settings.isolated(**settings), Reviewers(REVIEWERS))
    return TestClient(Guard(page, sign_in, "127.0.0.1"), "http://localhost:8501", client=(peer, 1))


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.example"}, {"Origin": "https://other.example"}, {"Origin": "http://localhost:3000"}],
)
def test_another_sites_page_cannot_reach_the_console(headers):
    client = guarded()
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]
    assert client.get("/", headers=headers).status_code == 403
    with (
        pytest.raises(WebSocketDisconnect),
        client.websocket_connect("ws://localhost:8501/", headers=headers),
    ):
        pass


def test_the_header_counts_only_from_the_proxy_and_only_once():
    settings = {"proxy_header": HEADER, "proxy_address": "10.0.0.0/24", "console_url": "https://desk.example"}
    named = [(HEADER, "ana@example.com"), ("Origin", "https://desk.example")]
    assert guarded("10.0.0.7", **settings).get("/", headers=named).status_code == 200
    assert guarded("10.0.1.7", **settings).get("/", headers=named).status_code == 403
    assert guarded("10.0.0.7", **settings).get("/", headers=[*named, named[0]]).status_code == 403
