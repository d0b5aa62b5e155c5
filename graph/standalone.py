"""Running the graph yourself, on LangChain `messages` and your own checkpointer. A desk needs none of this."""

from collections.abc import Sequence
from copy import copy
from dataclasses import fields
from functools import wraps
from itertools import takewhile
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.checkpoint.base import BaseCheckpointSaver

from core.errors import SetupError
from core.message import chat_message
from graph.context import Services
from graph.node import Node
from graph.state import STORED_TYPES, State, Update, serializer

GUEST = "guest@chat.invalid"


def open_turn(state: State, services: Services) -> Update:
    """A turn for the customer's new messages. One LangGraph thread is one chat ticket."""
    if not (new := _unheard(state.messages, state.heard)):
        raise SetupError("There is no new human message. To go on after a review, send Command(resume=True).")
    text = "\n\n".join(message.text for message in new)
    message = chat_message(text, state.customer or GUEST, verified=bool(state.customer))
    turn = services.journal.open_chat(message, state.findings.ticket if state.findings else None)
    # The thread still holds the working set of its last turn.
    cleared = {
        f.name: getattr(State(), f.name) for f in fields(State) if f.name not in ("messages", "customer")
    }
    return cleared | {"turn": turn, "heard": new[-1].id}


def locked(node: Node) -> Node:
    """Once a turn has a proposal, a desk on the same home may finish it too. Whoever is second only reports."""

    @wraps(node)
    def run(state: State, services: Services) -> Update:
        if not state.messages:  # the desk's own run, which holds the lock already
            return node(state, services)
        store, ticket, turn = services.store, state.findings.ticket, state.findings.turn
        with store.db.lock(ticket):
            try:
                update = {} if store.turns.get(turn).status == "finished" else node(state, services)
            finally:  # an interrupt leaves this way
                with store.db.write(ticket):
                    store.tickets.restate(ticket)
            if store.turns.get(turn).status == "finished":
                return update | {"messages": _closing_words(turn, services)}
            if not update:  # an outside system is down, and this run ends: a worker tries again
                store.tickets.wake(ticket)
            return update

    return run


def knowing_our_types(saver: BaseCheckpointSaver[Any]) -> BaseCheckpointSaver[Any]:
    """The same storage, allowed to rebuild the state's types. The caller's own object is not changed."""
    if saver.serde is BaseCheckpointSaver.serde:  # LangGraph's default rebuilds any type, and warns of each
        saver = copy(saver)
        saver.serde = serializer()
    return saver.with_allowlist([(kind.__module__, kind.__name__) for kind in STORED_TYPES])


def _unheard(messages: Sequence[AnyMessage], heard: str | None) -> list[AnyMessage]:
    return list(takewhile(lambda each: each.type == "human" and each.id != heard, reversed(messages)))[::-1]


def _closing_words(turn: str, services: Services) -> list[AIMessage]:
    """The reply once it is out, or the handoff notice. A filed or void turn says nothing."""
    if services.store.turns.get(turn).outcome == "handoff":
        return [AIMessage(services.voice.handoff_notice)]
    proposal = services.journal.proposal(turn)
    return [AIMessage(proposal.reply)] if proposal.reply and proposal.actions[-1].status == "done" else []
