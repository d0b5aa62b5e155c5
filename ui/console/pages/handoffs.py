"""Handoffs: the tickets that people have, urgent ones first."""

from functools import partial

import streamlit as st

from core.errors import SetupError
from deskhand.reading.tickets import PAGE
from deskhand.reading.views import TicketView
from ui.console import ticket
from ui.console.drawing import draw, pick
from ui.console.seat import Seat, remember


def page(seat: Seat) -> None:
    state, tickets = st.session_state, seat.desk.tickets
    left, right = st.columns([1, 3.9], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            draw("parts.label", f"{tickets.pulse().handoffs:,} with people")
            mine = st.toggle("Mine", on_change=partial(remember, handoffs_page=0, handoff=None))
        held = tickets.handoffs(state.get("handoffs_page", 0), owner=seat.reviewer if mine else None)
        view = _held(seat, state.get("handoff")) or _held(seat, held[0].id if held else None)
        state.handoff = view and view.ticket.id
        pick("lists.queue", held, state.handoff, key="held", then=lambda name: remember(handoff=name))
        ticket.pager("handoffs_page", more=len(held) == PAGE)
    with right:
        if view:
            ticket.page(seat, view)
        else:
            draw(
                "parts.empty",
                "All clear",
                "You have claimed no ticket." if mine else "No ticket needs a person.",
            )


def _held(seat: Seat, name: str | None) -> TicketView | None:
    try:
        view = seat.desk.tickets.view(name) if name else None
    except SetupError:  # its customer has been erased
        return None
    return view if view and view.ticket.handoff else None
