"""Approving several proposals at once. Each is on the page in full, and none joins the batch unseen."""

from functools import partial

import streamlit as st

from core.errors import DeskError, SetupError
from deskhand.reading.tickets import Listed
from ui.console.drawing import banner, draw, flash
from ui.console.seat import Seat, remember

SIZE = 8


def page(seat: Seat, queue: list[Listed]) -> None:
    state = st.session_state
    names = state.batch = state.get("batch") or [str(row.proposal) for row in queue[:SIZE]]
    with st.form("batch-form", border=False):
        draw(
            "parts.label",
            "Plain replies with every signal sure are ticked. Tick the others as you read them.",
        )
        for name in names:
            try:
                review = seat.desk.tickets.review(name, seat.reviewer)
            except SetupError:  # its customer has been erased
                continue
            with st.container(border=True):
                with st.container(horizontal=True, vertical_alignment="center"):
                    draw("parts.heading", review.ticket, name)
                    barred = review.stale or review.objection
                    ticked = review.turn.routine and not barred
                    st.checkbox(f"Approve {name}", ticked, key=f"tick-{name}", disabled=bool(barred))
                if barred:
                    banner("warn", barred)
                draw("proposal.whole", review)
        st.form_submit_button("Approve those ticked", type="primary", on_click=partial(_approve, seat, names))


def _approve(seat: Seat, names: list[str]) -> None:
    approved, refusals = 0, []
    for name in [name for name in names if st.session_state.get(f"tick-{name}")]:
        try:
            seat.desk.decide(name, "approved", reviewer=seat.reviewer)
            approved += 1
        except DeskError as refusal:
            refusals.append(str(refusal))
    flash("bad" if refusals else "good", " ".join([f"Approved {approved}.", *refusals]))
    # Leaving the batch keeps a second click from landing on a new one.
    remember(batch=None, in_batch=False, proposal=None)
