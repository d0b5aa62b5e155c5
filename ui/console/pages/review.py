"""Review: the queue on the left, and one proposal with all that it takes to decide it."""

from functools import partial

import streamlit as st

from core.errors import Refused, SetupError
from deskhand.reading.tickets import PAGE, Listed
from deskhand.reading.views import Review
from ui.console import batch, editing, teaching
from ui.console.drawing import banner, draw, focus, pick
from ui.console.seat import Seat, remember
from ui.console.ticket import attachments, did_this_happen, open_ticket, pager


def page(seat: Seat) -> None:
    state, tickets = st.session_state, seat.desk.tickets
    pulse = tickets.pulse()
    with st.container():
        for action in tickets.unknown()[:PAGE]:
            did_this_happen(seat, action)
    if state.get("review_page", 0) * PAGE >= pulse.waiting:
        state.review_page = 0
    queue = tickets.review_queue(state.get("review_page", 0))
    review = _current(seat, queue)
    if not review:
        if pulse.due:
            draw(
                "parts.empty",
                "Reading the inbox",
                f"{pulse.due:,} to go. Proposals appear here by themselves.",
            )
        else:
            draw("parts.empty", "All clear", "Nothing waits for a decision.")
        return
    left, right = st.columns([1, 3.9], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            draw("parts.label", f"{pulse.waiting:,} waiting")
            in_batch = st.toggle("Batch", key="in_batch", on_change=partial(remember, batch=None))
        pick("lists.queue", queue, None if in_batch else review.proposal.ticket, key="queue", then=_choose)
        pager("review_page", more=len(queue) == PAGE)
    with right:
        if in_batch:
            batch.page(seat, queue)
        else:
            _proposal(seat, review, [str(row.proposal) for row in queue])


def _current(seat: Seat, queue: list[Listed]) -> Review | None:
    """The proposal on the screen stays there until this reviewer moves on, whatever joins or leaves the queue."""
    for proposal in filter(None, (st.session_state.get("proposal"), *(row.proposal for row in queue[:1]))):
        try:
            review = seat.desk.tickets.review(proposal, seat.reviewer)
        except SetupError:  # its customer has been erased
            continue
        if review.stale and st.session_state.get("arriving"):  # it was not on the screen, so nobody misses it
            continue
        if proposal != st.session_state.get("proposal"):
            remember(proposal=proposal, mode=None)
        return review
    return None


def _choose(proposal: str | None) -> None:
    remember(proposal=proposal, mode=None, in_batch=False, arriving=True)


def _proposal(seat: Seat, review: Review, queue: list[str]) -> None:
    state, proposal = st.session_state, review.proposal
    state.arriving = False
    place = queue.index(proposal.id) if proposal.id in queue else -1
    following = next((each for each in queue[place + 1 :] + queue if each != proposal.id), None)
    mode = None if review.stale else state.get("mode")
    with st.container(horizontal=True, vertical_alignment="center", key="bar"):
        draw("parts.heading", review.ticket, proposal.id)
        if not mode:
            _buttons(seat, review, queue[place - 1] if place > 0 else None, following)
    with st.container():
        if review.stale or review.objection:
            banner("warn", review.stale or review.objection or "")
    theirs, ours = st.columns([1, 1.55], gap="medium")
    with theirs:
        draw("parts.conversation", review.ticket.transcript, 3)
        attachments(seat, review.ticket.transcript)
        draw("proposal.records", review.turn.records)
        pick("lists.history", review.ticket.history, key="history", then=open_ticket)
    with ours:
        if mode == "edit":
            editing.form(seat, review, then=_choose)
        if mode == "reject":
            _rejection(seat, review, following)
        draw("proposal.plan", review.turn, mode != "edit", seat.desk.memory.precedents(proposal.turn))


def _buttons(seat: Seat, review: Review, previous: str | None, following: str | None) -> None:
    name = review.proposal.id
    if not review.stale:
        seat.button(
            "Approve",
            partial(_approve, seat, name, following),
            done=f"Approved {name}.",
            key=f"approve-{name}",
            type="primary",
            shortcut="A",
            disabled=bool(review.objection),
        )
        st.button("Edit", f"edit-{name}", on_click=partial(remember, mode="edit"), shortcut="E")
        st.button("Reject", f"reject-{name}", on_click=partial(remember, mode="reject"), shortcut="X")
    st.button(
        "Back",
        "back",
        on_click=_choose,
        args=(previous,),
        shortcut="K",
        type="tertiary",
        disabled=not previous,
    )
    st.button("Next", "next", on_click=_choose, args=(following,), shortcut="J", type="tertiary")


def _rejection(seat: Seat, review: Review, following: str | None) -> None:
    state, name, turn = st.session_state, review.proposal.id, review.proposal.turn

    def reject() -> None:
        if not (reason := state[f"why-{name}"].strip()):
            raise Refused("Say why, in a few words.")
        seat.desk.decide(name, "rejected", reviewer=seat.reviewer, reason=reason)
        _choose(following)
        if topic := state[f"topic-{turn}"]:
            seat.desk.memory.relabel(turn, topic, reviewer=seat.reviewer)

    with st.form(f"rejection-{name}"):
        st.text_input("Why is it wrong?", key=f"why-{name}", placeholder="The desk remembers this.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            teaching.topic_picker(seat, turn)
            seat.submit("Reject", reject, done=f"Rejected {name}. Its ticket is in Handoffs.", type="primary")
            st.form_submit_button("Cancel", on_click=partial(remember, mode=None), shortcut="Esc")
    focus(f"why-{name}")


def _approve(seat: Seat, name: str, following: str | None) -> None:
    state = st.session_state
    if state.get("mode") or state.get(f"edit-{name}") or state.get(f"reject-{name}"):
        raise Refused(f"{name} was not approved: you were about to edit or reject it.")  # an A typed too soon
    seat.desk.decide(name, "approved", reviewer=seat.reviewer)
    _choose(following)
