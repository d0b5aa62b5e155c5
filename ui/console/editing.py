"""The form that changes a proposal: its reply, its actions' arguments, and which actions stay."""

import json
from collections.abc import Callable
from functools import partial

import streamlit as st
from pydantic import JsonValue

from core.errors import Refused
from core.proposal import Action
from deskhand.reading.views import Review
from ui.console.drawing import draw, focus, plain, words
from ui.console.seat import Seat, remember


def form(seat: Seat, review: Review, then: Callable[[str | None], None]) -> None:
    proposal = review.proposal
    with st.form(f"editing-{proposal.id}", enter_to_submit=False):
        for action in review.turn.changes:
            with st.container(horizontal=True, vertical_alignment="center"):
                draw("parts.strong", action.preview)
                st.checkbox("Drop this action", key=f"drop-{action.id}")
            with st.container(horizontal=True):
                for name, value in action.args.items():
                    _field(plain(words(name).capitalize()), value, f"{action.id}-{name}")
        if proposal.reply is not None:
            st.text_area("Reply", proposal.reply, key=f"reply-{proposal.id}", height="content")
        if review.turn.changes:
            st.caption("The sentence that reports an action follows your change to it.")
        with st.container(horizontal=True):
            save = partial(_save, seat, review, then)
            seat.submit(
                "Save", save, done="Saved. It still needs approval.", type="primary", shortcut="Ctrl+Enter"
            )
            st.form_submit_button("Cancel", on_click=partial(remember, mode=None))
    focus(f"reply-{proposal.id}")


def _field(label: str, value: JsonValue, key: str) -> None:
    if isinstance(value, bool):
        st.checkbox(label, value, key=key)
    elif isinstance(value, int | float):
        st.number_input(label, value=value, key=key)
    elif isinstance(value, str) and "\n" in value:
        st.text_area(label, value, key=key)
    else:
        st.text_input(
            label, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), key=key
        )


def _typed(action: Action, name: str) -> JsonValue:
    typed: JsonValue = st.session_state[f"{action.id}-{name}"]
    if isinstance(action.args[name], str | int | float):
        return typed
    try:
        parsed: JsonValue = json.loads(str(typed))
    except ValueError:
        if action.args[name] is None:
            return typed or None
        raise Refused(f'Write {words(name)} as JSON, such as ["one", "two"].') from None
    return parsed


def _save(seat: Seat, review: Review, then: Callable[[str | None], None]) -> None:
    state, proposal, changes = st.session_state, review.proposal, review.turn.changes
    drop = [action.id for action in changes if state[f"drop-{action.id}"]]
    args = {a.id: {name: _typed(a, name) for name in a.args} for a in changes if a.id not in drop}
    reply = state.get(f"reply-{proposal.id}")
    if reply == proposal.reply and args == {action.id: action.args for action in changes}:
        raise Refused("Nothing is changed. Cancel to go back.")
    then(seat.desk.edit(proposal.id, reviewer=seat.reviewer, reply=reply, args=args, drop=drop).proposal)
