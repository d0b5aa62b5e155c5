"""Tickets: search, the filed mail, and any one ticket in full. `?ticket=T-7` links to one."""

from datetime import datetime, time, timedelta
from functools import partial
from typing import get_args

import streamlit as st

from core.errors import Refused, SetupError
from core.ticket import Outcome
from deskhand.reading.spreadsheet import spreadsheet
from deskhand.reading.tickets import PAGE, Search
from ui.console import ticket
from ui.console.drawing import banner, draw, pick, words, zone
from ui.console.seat import Seat, remember


def page(seat: Seat) -> None:
    if erasure := st.session_state.pop("erasure", None):
        st.query_params.clear()
        draw("memory.erasure", erasure)
    if wanted := st.session_state.pop("ticket", None):
        st.query_params["ticket"] = wanted
    if name := st.query_params.get("ticket"):
        st.button(
            "All tickets", icon=":material/arrow_back:", type="tertiary", on_click=st.query_params.clear
        )
        try:
            view = seat.desk.tickets.view(name)
        except SetupError as missing:
            banner("warn", str(missing))
        else:
            ticket.page(seat, view)
        return
    search = _filters(seat)
    searched, pages = st.session_state.get("pages", (search, []))
    pages = pages if searched == search else []  # the last ticket of each page before this one
    found = seat.desk.tickets.search(search, pages[-1] if pages else None)
    if found:
        pick("lists.table", found, search.state == "filed", key="found", then=partial(_picked, seat))
    else:
        draw("parts.empty", "No tickets", "None matches this search.")
    with st.container(horizontal=True):
        st.button("Newer", on_click=partial(remember, pages=(search, pages[:-1])), disabled=not pages)
        older = (search, [*pages, *(row.id for row in found[-1:])])
        st.button("Older", on_click=partial(remember, pages=older), disabled=len(found) < PAGE)
        st.space("stretch")
        st.download_button(
            "Export to a spreadsheet",
            lambda: spreadsheet(seat.desk.tickets.every(search)),
            "tickets.xlsx",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            icon=":material/download:",
            on_click="ignore",
        )


def _filters(seat: Seat) -> Search:
    text, customer, topic, outcome, days, filed = st.columns(
        [3, 2.2, 1.7, 1.5, 2.2, 1.4], vertical_alignment="bottom"
    )
    topics = seat.desk.tickets.topics()
    dates = days.date_input("Opened", [], key="days", format="YYYY-MM-DD", persist_state="session")
    midnights = [datetime.combine(day, time(), zone()) for day in dates]
    return Search(
        text=text.text_input("Search", key="text", placeholder="Words, or T-7", persist_state="session"),
        customer=customer.text_input(
            "Customer", key="customer", placeholder="Address", persist_state="session"
        ),
        topic=topic.selectbox(
            "Topic", topics, None, words, "topic", placeholder="Any", persist_state="session"
        ),
        outcome=outcome.selectbox(
            "Outcome", get_args(Outcome), None, key="outcome", placeholder="Any", persist_state="session"
        ),
        state="filed" if filed.toggle("Filed mail", key="filed", persist_state="session") else None,
        since=midnights[0] if midnights else None,
        until=midnights[-1] + timedelta(days=1) if midnights else None,
    )


def _picked(seat: Seat, value: str) -> None:
    verb, _, name = value.rpartition(" ")

    def restore() -> None:
        if not (filings := seat.desk.tickets.filings(name)):
            raise Refused(f"{name} has no filed mail left to restore.")
        for filing in filings:
            seat.desk.undo(filing.id, reviewer=seat.reviewer)

    if verb == "restore":
        seat.attempt("Restore", restore, f"{name} is back in the inbox, and in Handoffs.")
    else:
        remember(ticket=name)
