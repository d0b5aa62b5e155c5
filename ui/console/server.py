"""Serves the console and runs a worker beside it, on one desk. Every Streamlit option is set here."""

import logging
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

from core.errors import SetupError
from deskhand.desk import Desk
from deskhand.review.sign_in import SignIn

OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.enableRich": False,
    "logger.level": "critical",  # Streamlit would log an exception's text, which may quote mail
    "runner.fastReruns": False,  # a second click must not run beside the first
    "runner.postScriptGC": False,  # a full collection, with the models loaded, takes longer than a page
    "server.enableAgentApi": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": 50,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "0.5rem",
    "theme.showWidgetBorder": True,
    "theme.light.primaryColor": "#0f766e",
    "theme.light.backgroundColor": "#fcfcfb",
    "theme.light.secondaryBackgroundColor": "#f3f4f2",
    "theme.light.textColor": "#1c2321",
    "theme.light.borderColor": "#dcdfdc",
    "theme.dark.primaryColor": "#169b8d",
    "theme.dark.backgroundColor": "#131716",
    "theme.dark.secondaryBackgroundColor": "#1e2423",
    "theme.dark.textColor": "#e5e9e7",
    "theme.dark.borderColor": "#323a38",
}


def serve(desk: Desk, address: str, port: int) -> None:
    """Until Ctrl-C or SIGTERM. The tickets in hand are finished first."""
    sign_in = SignIn(desk.parts.settings, desk.parts.reviewers, address)
    with _listen(address, port) as listener, ThreadPoolExecutor(2, "desk") as pool:
        desk.services  # noqa: B018  # a broken workspace is reported before anything is served
        desk.seed()
        stop = Event()
        for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn passes these on once it has shut down
            signal.signal(number, lambda *_: stop.set())
        pool.submit(desk.parts.triage.read, "", "Hello?")  # trains it now, and not in someone's first chat
        working = pool.submit(_work, desk, stop)
        try:
            server = _server(desk, sign_in, address)
            working.add_done_callback(lambda _: setattr(server, "should_exit", True))
            host = f"[{address}]" if ":" in address else address
            url = sign_in.url or f"http://{host}:{listener.getsockname()[1]}"
            print(f"The console of {desk.config.voice.name} is at {url}", flush=True)
            print("Ctrl-C stops it.", flush=True)
            server.run(sockets=[listener])
        finally:
            stop.set()
            signal.signal(
                signal.SIGINT, signal.SIG_DFL
            )  # a second Ctrl-C does not wait; the next start recovers
        working.result()


def _work(desk: Desk, stop: Event) -> None:
    desk.parts.refresh()  # the worker would only log a model that cannot load, again and again
    desk.knowledge.search("Hello?")  # opens the index while triage trains
    desk.worker.run(stop)


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SetupError(
            f"Cannot listen on {address}, port {port}: {cause}. Choose another with --port or --address."
        ) from None


def _server(desk: Desk, sign_in: SignIn, address: str) -> Any:
    import streamlit as st
    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    from ui.console.app import console, failed
    from ui.console.guard import Guard

    trusted = {sign_in.header: "email"} if sign_in.header else {}
    load_config_options(OPTIONS | {"server.trustedUserHeaders": trusted})
    app = st.App(
        partial(console, desk, sign_in),
        secrets={"auth": dict(sign_in.provider(desk.parts.store))} if sign_in.oidc else None,
        on_script_error=failed,
    )
    # The guard must see the real peer, not the one that a header names.
    config = uvicorn.Config(
        Guard(app, sign_in, address),
        proxy_headers=False,
        log_config=None,
        log_level=logging.ERROR,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
