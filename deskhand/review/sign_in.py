"""When the console must ask who is there, and how it learns it."""

import getpass
import secrets
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from core.errors import Refused, SetupError
from core.settings import Settings, is_loopback
from deskhand.review.reviewers import Reviewers
from store.store import Store


class SignIn:
    """How the console learns who is there. Settings that would leave it open to others are refused."""

    def __init__(self, settings: Settings, reviewers: Reviewers, address: str = "127.0.0.1") -> None:
        self._settings, self._reviewers = settings, reviewers
        self.url = (settings.console_url or "").rstrip("/").lower()
        self.header = settings.proxy_header
        oidc = (settings.oidc_metadata_url, settings.oidc_client_id, settings.oidc_client_secret)
        self.oidc = any(oidc)
        self.required = bool(self.oidc or self.header)
        try:
            self._proxies = [ip_network(each.strip()) for each in settings.proxy_address.split(",")]
        except ValueError as error:
            raise SetupError(f"DESKHAND_PROXY_ADDRESS is wrong: {error}.") from None
        public = urlsplit(self.url)
        if self.url and (public.scheme not in ("http", "https") or not public.hostname or public.path):
            raise SetupError("DESKHAND_CONSOLE_URL is wrong: write it like https://desk.example.com")
        hosts = (address or "every address", public.hostname or "localhost")
        exposed = next((host for host in hosts if not is_loopback(host)), None)
        if exposed and not self.required:
            raise SetupError(
                f"Others could reach the console on {exposed}, so it needs sign-in: set the three "
                "DESKHAND_OIDC_ settings or DESKHAND_PROXY_HEADER, and DESKHAND_REVIEWERS."
            )
        if self.oidc and self.header:
            raise SetupError("Set the DESKHAND_OIDC_ settings or DESKHAND_PROXY_HEADER, not both.")
        if self.oidc and not all(oidc):
            raise SetupError("OIDC needs DESKHAND_OIDC_METADATA_URL, _CLIENT_ID and _CLIENT_SECRET.")
        if self.required and not reviewers.limits:
            raise SetupError("Sign-in needs a list of who may enter: set DESKHAND_REVIEWERS.")
        if (exposed or self.oidc) and not self.url:
            raise SetupError("Set DESKHAND_CONSOLE_URL to the address that reviewers open.")

    def reviewer(self, claims: dict[str, object]) -> str:
        """The reviewer that the provider or the proxy vouches for."""
        if not isinstance(name := claims.get("email"), str) or not name.strip():
            raise Refused("The sign-in gave no email address, so there is no telling who you are.")
        if claims.get("email_verified") in (False, "false"):
            raise Refused(f"The provider has not verified {name}. Verify it there, then sign in again.")
        return self._reviewers.admit(name)

    def is_proxy(self, peer: str) -> bool:
        """Whoever can reach the console past the proxy could write the header themselves."""
        return any(ip_address(peer) in network for network in self._proxies)

    def local_name(self) -> str:
        """Who is taken to be there when nobody signs in."""
        login = getpass.getuser()
        listed = self._reviewers.limits
        return login if not listed else login.lower() if login.lower() in listed else next(iter(listed))

    def provider(self, store: Store) -> dict[str, str]:
        """The `[auth]` secrets of `st.login`. The cookie's key is stored, so a restart signs nobody out."""
        settings = self._settings
        assert settings.oidc_metadata_url and settings.oidc_client_id and settings.oidc_client_secret
        with store.db.lock("cookie secret"):
            if not (key := store.marks.get("cookie secret")):
                store.marks.set("cookie secret", key := secrets.token_urlsafe(32))
        return {
            "redirect_uri": f"{self.url}/oauth2callback",
            "cookie_secret": key,
            "server_metadata_url": settings.oidc_metadata_url,
            "client_id": settings.oidc_client_id,
            "client_secret": settings.oidc_client_secret.get_secret_value(),
        }
