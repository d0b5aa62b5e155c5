"""One turn: its path, its reasons and its actions, and behind a switch its audit record and checkpoints."""

from functools import partial
from itertools import pairwise

import streamlit as st
from pydantic_core import to_json

from core.proposal import FILE_MESSAGE
from deskhand.reading.views import TurnView
from ui.console.drawing import draw, plain
from ui.console.seat import Seat, remember
from ui.console.teaching import teach


def card(seat: Seat, view: TurnView) -> None:
    turn = view.turn
    with st.container(border=True):
        draw("turn.summary", view)
        for action in view.proposal.actions if view.proposal else ():
            if action.status == "done" and action.undoable:
                label = "Restore to the inbox" if action.tool == FILE_MESSAGE else f"Undo: {action.preview}"
                undo = partial(seat.desk.undo, action.id, reviewer=seat.reviewer)
                done = f"Undone. {turn.ticket} is in Handoffs."
                seat.button(plain(label), undo, done=done, key=f"undo-{action.id}", icon=":material/undo:")
        details = {"Sources": _sources, "Graph": _graph, "Audit": _audit, "Checkpoints": _checkpoints}
        details |= {"Replay": _replay, "Teach": teach} if turn.entry else {"Teach": teach}
        with st.container(horizontal=True, vertical_alignment="center"):
            chosen = st.pills(
                "Details", list(details), key=f"details-{turn.id}", label_visibility="collapsed"
            )
            if view.trace_url:
                st.link_button(
                    "Langfuse trace", view.trace_url, type="tertiary", icon=":material/open_in_new:"
                )
        if chosen:
            details[chosen](seat, view)


def _sources(seat: Seat, view: TurnView) -> None:
    draw("proposal.draft", view)
    draw("turn.retrieved", view)


def _graph(seat: Seat, view: TurnView) -> None:
    path = ["begin", *view.path]
    taken, ink = set(pairwise(path)), 'color="#169b8d" penwidth=2'
    edges = [edge for edge in seat.desk.tickets.edges if not any(end.startswith("__") for end in edge)]
    lines = [
        'bgcolor=transparent ranksep=0.22 nodesep=0.25 edge [color="#88888866" arrowsize=0.6]',
        'node [shape=box style=rounded height=0.28 fontsize=10 fontname=Helvetica color="#888888" fontcolor="#888888"]',
        *(f'{node} [style="rounded,filled" fillcolor="#0f766e" fontcolor=white {ink}]' for node in path),
        *(f"{start} -> {end} [{ink if (start, end) in taken else ''}]" for start, end in edges),
    ]
    st.graphviz_chart("digraph {\n" + "\n".join(lines) + "\n}", alt="The turn's path on the graph")


def _audit(seat: Seat, view: TurnView) -> None:
    draw("turn.audit", view)
    draw("memory.precedents", seat.desk.memory.precedents(view.turn.id))
    draw("turn.raw", "The whole record, as JSON", view.turn.model_dump_json(indent=2))


def _checkpoints(seat: Seat, view: TurnView) -> None:
    checkpoints = seat.desk.runner.checkpoints(view.turn)
    for each in checkpoints:
        title = f"Step {each['step']}, " + (
            f"before {', '.join(each['next'])}" if each["next"] else "at the end"
        )
        draw("turn.raw", title, to_json(each["state"], indent=2, fallback=str).decode())
    if not checkpoints:
        draw("parts.label", "No checkpoint is kept for this turn.")


def _replay(seat: Seat, view: TurnView) -> None:
    name = view.turn.id
    draw("parts.aside", "Runs the same messages through today's desk. Nothing is stored, sent or changed.")
    seat.button("Replay now", lambda: remember(replayed={name: seat.desk.replay(name)}), key=f"replay-{name}")
    if record := st.session_state.get("replayed", {}).get(name):
        draw("turn.replayed", record, view)
