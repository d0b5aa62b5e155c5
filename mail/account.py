"""Where a mail server is, and how to prove who we are to it."""

import hashlib
import ssl
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal
from urllib.parse import unquote, urlsplit

from core.errors import SetupError, Transient
from core.settings import Settings, is_loopback

TIMEOUT = 60  # seconds of silence from a server

_PORTS = {"imap": 143, "imaps": 993, "smtp": 587, "smtps": 465}


@dataclass(frozen=True)
class Server:
    setting: str  # the variable to name in an error
    host: str
    port: int
    user: str
    implicit_tls: bool

    @classmethod
    def at(cls, url: str, protocol: Literal["imap", "smtp"]) -> "Server":
        setting = f"DESKHAND_{protocol.upper()}_URL"
        try:
            parts = urlsplit(url.strip())
            if parts.scheme not in (protocol, f"{protocol}s") or not parts.hostname or parts.path.strip("/"):
                raise ValueError
            port = parts.port or _PORTS[parts.scheme]
        except ValueError:
            raise SetupError(f"{setting} must look like {protocol}s://user@host or with :port.") from None
        if parts.password:
            raise SetupError(f"{setting} holds a password. Move it to DESKHAND_MAIL_PASSWORD.")
        return cls(setting, parts.hostname, port, unquote(parts.username or ""), parts.scheme != protocol)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def without_tls(self) -> None:
        """Called when the server offers no STARTTLS."""
        if not is_loopback(self.host):
            raise SetupError(f"{self} offers no STARTTLS. Use its TLS port in {self.setting}.")

    def untrusted(self, error: ssl.SSLCertVerificationError) -> SetupError:
        return SetupError(
            f"The certificate of {self} is not trusted ({error.verify_message}). Check the host in "
            f"{self.setting}; for a private authority, set DESKHAND_MAIL_CA_FILE."
        )


class Credentials:
    """A password, or OAuth access tokens renewed from a refresh token."""

    def __init__(self, settings: Settings, home: Path) -> None:
        self._settings = settings
        self.password = settings.mail_password.get_secret_value() if settings.mail_password else None
        self._granted = (
            settings.oauth_refresh_token.get_secret_value() if settings.oauth_refresh_token else ""
        )
        self.uses_oauth = bool(self._granted)
        # Microsoft replaces the refresh token on each use and lets old ones lapse, so the latest is kept.
        self._successor = home / f"oauth-{hashlib.sha256(self._granted.encode()).hexdigest()[:12]}"
        self._token, self._good_until, self._reused = "", 0.0, False
        self._lock = threading.Lock()

    def tls(self) -> ssl.SSLContext:
        """imaplib and smtplib verify nothing unless they are given this."""
        context = ssl.create_default_context()
        if authority := self._settings.mail_ca_file:
            try:
                context.load_verify_locations(authority)
            except OSError:
                raise SetupError(
                    f"DESKHAND_MAIL_CA_FILE must name a PEM file; {authority} is not one."
                ) from None
        return context

    def token(self) -> str:
        with self._lock:
            self._reused = time.time() < self._good_until
            if not self._reused:
                self._renew()
            return self._token

    def refusal(self, server: Server) -> SetupError | Transient:
        """What a refused login means. A token can be revoked early, so the next try gets a new one."""
        self._good_until = 0.0
        if self._reused:
            return Transient(f"{server} refused an access token; the next attempt renews it.")
        return SetupError(
            f"{server} refused the login. Check the user in {server.setting}, and DESKHAND_MAIL_PASSWORD or "
            "the DESKHAND_OAUTH settings. Gmail needs an app password or OAuth; Microsoft 365 needs OAuth."
        )

    def _renew(self) -> None:
        import httpx

        settings = self._settings
        url = urlsplit(settings.oauth_token_url or "")
        if not settings.oauth_client_id or not (url.scheme == "https" or is_loopback(url.hostname or "")):
            raise SetupError("OAuth needs DESKHAND_OAUTH_CLIENT_ID and an https DESKHAND_OAUTH_TOKEN_URL.")
        form = {
            "grant_type": "refresh_token",
            "refresh_token": self._successor.read_text() if self._successor.exists() else self._granted,
            "client_id": settings.oauth_client_id,
        }
        if settings.oauth_client_secret:
            form["client_secret"] = settings.oauth_client_secret.get_secret_value()
        try:
            response = httpx.post(url.geturl(), data=form, timeout=TIMEOUT, verify=self.tls())
        except httpx.HTTPError as error:
            raise Transient(f"{url.hostname} gave no OAuth token ({type(error).__name__}).") from None
        if response.is_server_error or response.status_code == 429:
            raise Transient(f"{url.hostname} gave no OAuth token (HTTP {response.status_code}).")
        try:
            answer = response.raise_for_status().json()
            self._token = answer["access_token"]
        except (httpx.HTTPError, ValueError, KeyError, TypeError):
            raise SetupError(
                f"{url.hostname} refused the refresh token (HTTP {response.status_code}). Check the "
                "DESKHAND_OAUTH settings, or authorise again for a new DESKHAND_OAUTH_REFRESH_TOKEN."
            ) from None
        self._good_until = time.time() + float(answer.get("expires_in", 300)) - 60
        if successor := answer.get("refresh_token"):
            with NamedTemporaryFile("w", dir=self._successor.parent, delete=False) as file:  # mode 0600
                file.write(successor)
            Path(file.name).replace(self._successor)
