"""Chat: talk to the agent in a customer's name, and watch what it does behind the conversation."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue

import streamlit as st

from core.errors import DeskError, SetupError
from deskhand.reading.records import TurnRecord
from deskhand.reading.views import TicketView
from ui.console.drawing import banner, draw, flash, plain
from ui.console.seat import Seat, go, remember
from ui.console.ticket import open_ticket


@dataclass(frozen=True)
class Sending:
    """A message being worked. It has its own thread, since Streamlit breaks a run off at any click."""

    text: str
    steps: SimpleQueue[str | None]
    job: Future[TurnRecord]


def page(seat: Seat) -> None:
    state, config = st.session_state, seat.desk.config
    side, middle, behind = st.columns([1, 2.1, 1.7], gap="medium")
    with side:
        customer = st.selectbox(
            "Chat as",
            list(dict.fromkeys(each.customer for each in config.suggestions)) or ["guest@example.com"],
            key="chat_as",
            accept_new_options=True,
            on_change=partial(remember, chat=None),
            persist_state="session",
            help="Pick a customer, or type any address.",
        )
        for number, each in enumerate(config.suggestions):
            if each.customer == customer:
                send = partial(_send, seat, customer, each.text)
                st.button(plain(each.text), f"suggestion-{number}", on_click=send, width="stretch", wrap=True)
        st.button("New chat", icon=":material/add:", type="tertiary", on_click=partial(remember, chat=None))
    with middle:
        window = st.container(height=590, autoscroll=True, key="chat-window")
        st.chat_input(
            "Write as the customer", key="said", on_submit=lambda: _send(seat, customer, state.said)
        )
    with window:
        said, working = st.empty(), st.empty()
    if sending := state.get("sending"):
        with said:
            draw("chat.conversation", _view(seat), config.voice, sending.text)
        with working:
            _follow(sending)
    view = _view(seat)
    working.empty()
    with said:
        draw("chat.conversation", view, config.voice, None)
    with behind:
        _behind(seat, view)


def _send(seat: Seat, customer: str, text: str) -> None:
    if st.session_state.get("sending"):
        return
    steps: SimpleQueue[str | None] = SimpleQueue()
    ticket, pool = st.session_state.get("chat"), ThreadPoolExecutor(1)
    job = pool.submit(
        seat.desk.chat_as, text, customer=customer, reviewer=seat.reviewer, ticket=ticket, on_step=steps.put
    )
    job.add_done_callback(lambda _: steps.put(None))
    pool.shutdown(wait=False)
    remember(sending=Sending(text, steps, job))


def _follow(sending: Sending) -> None:
    """Show each node as the graph leaves it."""
    path: list[str] = []
    while not sending.job.done():
        draw("chat.working", path)
        with suppress(Empty):
            path += filter(None, [sending.steps.get(timeout=1)])
    remember(sending=None)
    try:
        remember(chat=sending.job.result().ticket)
    except DeskError as refusal:
        flash("bad", str(refusal))
        st.rerun()


def _view(seat: Seat) -> TicketView | None:
    try:
        return seat.desk.tickets.view(name) if (name := st.session_state.get("chat")) else None
    except SetupError:  # its customer has been erased
        remember(chat=None)
        return None


def _behind(seat: Seat, view: TicketView | None) -> None:
    draw("parts.label", "Behind the chat")
    if not view or not view.turns:
        draw("parts.aside", "The agent's path, its reasons and any action that waits for you appear here.")
        return
    turn = view.waiting or view.turns[-1]
    with st.container(border=True):
        draw("turn.summary", turn)
        st.button("Open the ticket", size="small", on_click=open_ticket, args=(view.ticket.id,))
    if view.ticket.handoff:
        banner(
            "warn",
            "A person has this chat now, so the agent stays silent. Open the ticket, or start a new chat.",
        )
    if view.waiting and turn.proposal:
        name = turn.proposal.id
        if objection := seat.desk.tickets.review(name, seat.reviewer).objection:
            banner("warn", objection)
        with st.container(horizontal=True):
            approve = partial(seat.desk.approve, name, reviewer=seat.reviewer)
            seat.button("Approve", approve, key=f"approve-{name}", type="primary", disabled=bool(objection))
            st.button(
                "Edit or reject", on_click=partial(go, "review", proposal=name, mode=None, in_batch=False)
            )
        draw("proposal.plan", turn, True)
