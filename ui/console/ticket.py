"""One ticket, as Handoffs and Tickets show it, and what a person can do with it."""

from functools import partial

import streamlit as st

from core.proposal import Action
from core.ticket import Entry
from deskhand.reading.views import TicketView
from ui.console import privacy, turn
from ui.console.drawing import draw, flash, pick, plain
from ui.console.seat import Seat, go, remember


def open_ticket(ticket: str) -> None:
    go("tickets", ticket=ticket)


def page(seat: Seat, view: TicketView) -> None:
    ticket = view.ticket
    with st.container(horizontal=True, vertical_alignment="center", key="bar"):
        draw("parts.heading", view, None)
        _buttons(seat, view)
    theirs, ours = st.columns([1, 1.15], gap="medium")
    with theirs:
        draw("parts.conversation", view.transcript, 20)
        attachments(seat, view.transcript)
        _compose(seat, view)
        _records(seat, view)
        pick("lists.history", view.history, key="history", then=open_ticket)
    with ours:
        if ticket.handoff:
            draw("turn.handoff", view)
        for each in reversed(view.turns):
            turn.card(seat, each)


def _buttons(seat: Seat, view: TicketView) -> None:
    desk, ticket, name = seat.desk, view.ticket, view.ticket.id
    if view.waiting and view.waiting.proposal:
        review = partial(go, "review", proposal=view.waiting.proposal.id, mode=None, in_batch=False)
        st.button("Review its proposal", type="primary", on_click=review)
    elif not ticket.owner:
        claim = partial(desk.handoffs.claim, name, seat.reviewer)
        seat.button("Claim", claim, done=f"{name} is yours.", key=f"claim-{name}")
    if ticket.handoff:
        release, done = partial(desk.release, name, reviewer=seat.reviewer), f"The agent has {name} again."
        meaning = "You are done. The agent takes the customer's next message."
        seat.button("Release", release, done=done, key=f"release-{name}", help=meaning)
        meaning = "Release it, and have the agent work the last message again."
        retry = partial(release, retry=True)
        seat.button(
            "Try again", retry, done=f"The agent tried {name} again.", key=f"retry-{name}", help=meaning
        )
    if ticket.customer:
        privacy.menu(seat, ticket.customer, name)


def _compose(seat: Seat, view: TicketView) -> None:
    state, desk, name = st.session_state, seat.desk, view.ticket.id
    # A new key empties the box. What is typed stays through a refusal, and through a new message.
    key = f"text-{name}-{state.get('written', 0)}"

    def send(release: bool) -> None:
        seen = max((entry.id for entry in view.transcript), default=0)
        record = desk.reply(name, state[key], reviewer=seat.reviewer, seen=seen)
        remember(written=state.get("written", 0) + 1)
        if any(action.status != "done" for action in record.actions):
            flash("bad", f"The reply has not gone out. {record.actions[-1].note}")
            return
        if release:
            desk.release(name, reviewer=seat.reviewer)
        flash("good", f"Replied to {record.customer}.")

    def note() -> None:
        desk.handoffs.note(name, state[f"note-{key}"], seat.reviewer)
        state[f"note-{key}"] = ""

    replying, noting = st.tabs(["Reply by hand", "Add a note"])
    with replying, st.form(f"reply-{key}", border=False, enter_to_submit=False):
        st.text_area(
            "Your reply", view.draft, key=key, height=220 if view.draft else 130, label_visibility="collapsed"
        )
        with st.container(horizontal=True):
            seat.submit("Send and release", partial(send, True), type="primary")
            seat.submit("Send and keep", partial(send, False))
    with noting, st.form(f"noting-{key}", border=False):
        only = "Only colleagues see this."
        st.text_area("Your note", key=f"note-{key}", placeholder=only, label_visibility="collapsed")
        seat.submit("Add note", note, done="Noted.")


def _records(seat: Seat, view: TicketView) -> None:
    name, (of, fresh) = view.ticket.id, st.session_state.get("records", (None, []))
    read = next((found for each in reversed(view.turns) if (found := each.records)), [])
    draw("proposal.records", fresh if of == name else read)
    if of == name and not fresh:
        draw("parts.label", "No records were found for this address.")
    if view.customer.known:
        seat.button(
            "Look up their records now",
            lambda: remember(records=(name, seat.desk.tickets.look_up(name))),
            type="tertiary",
            icon=":material/refresh:",
        )


def attachments(seat: Seat, transcript: list[Entry]) -> None:
    """Downloads only: a customer's file is never opened in the console's own origin."""
    for entry in transcript:
        for index, file in enumerate(entry.message.attachments if entry.origin != "desk" else ()):
            st.download_button(
                plain(file.name[:60] or "attachment"),
                partial(seat.desk.attachment, entry.id, index),
                file_name=file.name or "attachment",
                mime="application/octet-stream",
                key=f"file-{entry.id}-{index}",
                icon=":material/attach_file:",
                on_click="ignore",
            )


def did_this_happen(seat: Seat, action: Action) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        draw("proposal.unknown", action)
        for label, happened in (("It happened", True), ("It did not", False)):
            confirm = partial(seat.desk.decisions.confirm, action.id, happened, seat.reviewer)
            done = f"Recorded. {action.ticket} is in Handoffs, for the reply."
            seat.button(label, confirm, done=done, key=f"{label}-{action.id}")


def pager(key: str, *, more: bool) -> None:
    number = st.session_state.get(key, 0)
    if number or more:
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            for label, to, off in (("Previous", number - 1, not number), ("More", number + 1, not more)):
                turn_to = partial(remember, **{key: to})
                st.button(label, f"{key}-{label}", on_click=turn_to, type="tertiary", disabled=off)
