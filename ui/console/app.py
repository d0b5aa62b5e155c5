"""One run of the console: who is there, the navigation, and the page that they chose."""

import logging
from functools import partial
from pathlib import Path

import streamlit as st

from core.errors import DeskError, Refused
from deskhand.desk import Desk
from deskhand.health.faults import outage
from deskhand.reading.tickets import Pulse
from deskhand.review.sign_in import SignIn
from ui.console.drawing import banner, draw, show_flash
from ui.console.pages import chat, handoffs, insights, knowledge, memory, review, tickets
from ui.console.seat import Seat

log = logging.getLogger(__name__)
HERE = Path(__file__).parent
LOOK_EVERY = 2  # seconds
PAGES = {
    "review": (review.page, "task_alt"),
    "handoffs": (handoffs.page, "front_hand"),
    "tickets": (tickets.page, "search"),
    "chat": (chat.page, "chat_bubble"),
    "insights": (insights.page, "bar_chart"),
    "knowledge": (knowledge.page, "menu_book"),
    "memory": (memory.page, "psychology"),
}


def console(desk: Desk, sign_in: SignIn) -> None:
    st.set_page_config("Deskhand", str(HERE / "logo.svg"), layout="wide")
    st.html(HERE / "console.css")
    st.logo(str(HERE / "logo.svg"))
    if not (reviewer := _reviewer(desk, sign_in)):
        return
    seat, pulse = Seat(desk, reviewer), desk.tickets.pulse()
    notices = desk.memory.notices()
    counts = {"review": pulse.waiting + pulse.unknown, "handoffs": pulse.handoffs, "memory": len(notices)}
    pages = {
        name: st.Page(
            partial(page, seat),
            title=name.title() + (f" ({counts[name]:,})" if counts.get(name) else ""),
            icon=f":material/{icon}:",
            url_path=name,
            default=name == "review",
        )
        for name, (page, icon) in PAGES.items()
    }
    chosen = st.navigation(list(pages.values()), position="top")
    if going := st.session_state.pop("going", None):
        st.switch_page(pages[going])
    with st.container(key="corner", width="content"):
        _account(seat, sign_in)
        if chosen.url_path in ("", "handoffs", "chat"):  # the default page, Review, has no path
            _watch(desk, pulse)
    with st.container(key="flash"):
        show_flash()
    with st.container():
        _faults(desk)
        if notices and chosen.url_path == "":
            banner(
                "info",
                f"The desk has learned a rule, to keep or switch off under Memory: {notices[-1].sentence}",
            )
    if st.session_state.get("page") != chosen.url_path:
        st.session_state.update(page=chosen.url_path, arriving=True)
    chosen.run()


def failed(error: Exception) -> bool:
    """In place of a traceback."""
    log.error("a page could not be drawn: %s", error, exc_info=error)
    cause = str(error) if isinstance(error, DeskError) else outage(error)
    banner("bad", cause or "This page could not be drawn. The console's log has the cause.")
    return True


def _reviewer(desk: Desk, sign_in: SignIn) -> str | None:
    """Checked on every run, before anything of the desk is read."""
    if not sign_in.required:
        return str(st.session_state.setdefault("reviewer", sign_in.local_name()))
    known = bool(sign_in.header or st.user.get("is_logged_in"))
    try:
        if known:
            return sign_in.reviewer(dict(st.user.to_dict()))
        why = "Sign in to work the inbox."
    except Refused as refusal:
        why = str(refusal)
    with st.container(key="door", border=True, horizontal_alignment="center"):
        draw("parts.empty", desk.config.voice.name, why)
        if sign_in.oidc and known:
            st.button("Sign out", on_click=st.logout)
        elif sign_in.oidc:
            st.button("Sign in", type="primary", on_click=st.login)
    return None


def _account(seat: Seat, sign_in: SignIn) -> None:
    def rename() -> None:
        st.session_state.reviewer = st.session_state.name.strip() or seat.reviewer

    desk = seat.desk
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        draw("parts.who", seat.reviewer, width="content")
        with st.popover("Desk", icon=":material/tune:", type="tertiary"):
            if not sign_in.required:
                st.text_input("Your name, for your decisions", seat.reviewer, key="name", on_change=rename)
            if desk.switches.paused_by():
                seat.button("Resume the desk", desk.switches.resume, done="The desk is working again.")
            else:
                seat.button("Pause the desk", partial(desk.switches.pause, seat.reviewer), done="Paused.")
            if sign_in.oidc:
                st.button("Sign out", on_click=st.logout)


def _faults(desk: Desk) -> None:
    if held := desk.switches.held():
        banner("warn", held)
    for check in desk.health():
        if not check.ok and check.name != "switches":
            banner("bad", f"{check.name.title()}: {check.detail}")


@st.fragment(run_every=LOOK_EVERY)
def _watch(desk: Desk, drawn: Pulse) -> None:
    """Draw the page again when the queues have changed. The first call is part of drawing it."""
    if st.session_state.get("pulse") is not drawn:
        st.session_state.pulse = drawn
    elif desk.tickets.pulse() != drawn:
        st.rerun()
