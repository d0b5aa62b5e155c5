"""ReviewersMemory the desk from one turn: what it was really about, and a reply worth giving again."""

import streamlit as st

from core.errors import Refused
from deskhand.reading.views import TurnView
from ui.console.drawing import draw, words
from ui.console.seat import Seat


def teach(seat: Seat, view: TurnView) -> None:
    if view.turn.entry:
        _relabel(seat, view.turn.id)
    if view.reply:
        _approved_answer(seat, view.turn.id)


def topic_picker(seat: Seat, turn: str) -> None:
    labels = seat.desk.memory.labels()
    st.selectbox("It is really about", labels, None, words, f"topic-{turn}", placeholder="Choose a topic")


def _relabel(seat: Seat, turn: str) -> None:
    def relabel() -> None:
        if not (topic := st.session_state[f"topic-{turn}"]):
            raise Refused("Choose a topic first.")
        seat.desk.memory.relabel(turn, topic, reviewer=seat.reviewer)

    with st.form(f"relabel-{turn}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        topic_picker(seat, turn)
        seat.submit("Relabel", relabel, done="Relabelled. Triage reads mail like this that way from now on.")


def _approved_answer(seat: Seat, turn: str) -> None:
    state, memory = st.session_state, seat.desk.memory
    stripped = memory.preview_answer(turn)

    def save() -> None:
        memory.save_answer(turn, state[f"question-{turn}"], state[f"answer-{turn}"], reviewer=seat.reviewer)
        state[f"details-{turn}"] = None

    with st.form(f"approved-{turn}", enter_to_submit=False):
        draw("parts.strong", "Save as an approved answer")
        removed = f"Taken out: {', '.join(stripped.removed)}. " if stripped.removed else ""
        draw(
            "parts.aside", f"{removed}Any customer may be sent this, so check that nothing personal is left."
        )
        st.text_input("When someone asks", stripped.question, key=f"question-{turn}")
        st.text_area("The desk answers", stripped.text, key=f"answer-{turn}")
        seat.submit("Save the answer", save, done="Saved. It is under Memory.")
