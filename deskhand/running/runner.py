"""`advance`, the only production caller of the graph. It does whatever is due, and is safe to call twice."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from threading import Event
from typing import Any, Literal

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphDrained
from langgraph.runtime import RunControl
from langgraph.types import Command

from core.errors import SetupError
from core.handoff import Handoff
from core.ticket import STANDALONE, Turn
from deskhand.parts import Parts
from deskhand.running.traces import traced
from graph.build import Graph, build_graph, version
from graph.state import serializer
from store.columns import now
from store.database import is_store_fault
from tools.retry import CRASHES

log = logging.getLogger(__name__)
RETRY_AFTER = timedelta(seconds=30)
OnStep = Callable[[str], None]


class Runner:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._ledger = parts, parts.store, parts.ledger
        self._graph, self._serializer = build_graph(), serializer()

    @cached_property
    def version(self) -> str:
        return version(self._graph)

    def prepare(self) -> None:
        """Call this before threads advance tickets: parts are built on first use, which they would race."""
        _ = self._parts.services, self._parts.mailbox

    def advance(
        self, ticket: str, on_step: OnStep | None = None, *, stop: Event | None = None, wait: bool = True
    ) -> None:
        """Start, resume or continue the ticket's turns until it rests. `on_step` hears each node's name.

        Once `stop` is set, the node in hand is the last, and the ticket stays due.
        Without `wait`, a ticket that someone else is advancing is left to them.
        """
        self._parts.services  # noqa: B018  # a broken workspace is reported before any attempt is counted
        stop = stop or Event()
        with self._store.db.lock(ticket, wait=wait) as ours, self._store.db.session():
            ran: Turn | None = None
            while ours and not stop.is_set() and (due := self._next(ticket, ran)):
                turn, new = due
                ran = turn if self._run(turn, new, on_step, stop) else None

    def checkpoints(self, turn: Turn) -> list[dict[str, Any]]:
        """What LangGraph holds for a turn, oldest first."""
        with self._store.db.session():
            history = list(self._bound().get_state_history(_config(turn)))
        return [
            {
                "step": (each.metadata or {}).get("step"),
                "next": each.next,
                "at": each.created_at,
                "state": each.values,
            }
            for each in reversed(history)
        ]

    def forget(self, turn: Turn) -> None:
        with self._store.db.session():
            self._saver().delete_thread(turn.thread)

    def _next(self, ticket: str, ran: Turn | None) -> tuple[Turn, bool] | None:
        """The turn to run now, its attempt already counted, and whether it is new. With none, the ticket rests."""
        store = self._store
        with store.db.write(ticket):
            if self._parts.switches.paused_by():
                store.tickets.set(ticket, due_at=now() + RETRY_AFTER)
                return None
            uncovered = store.entries.uncovered(ticket)
            voiding = [entry for entry in uncovered if entry.disturbs]
            for turn in store.turns.unfinished(ticket):
                attempt = self._attempt(turn, ran if ran and ran.id == turn.id else None, bool(voiding))
                if attempt == "later":
                    store.turns.set(turn.id, attempts=0)
                    store.tickets.rest(ticket, until=now() + RETRY_AFTER)
                    return None
                if attempt != "waits":
                    store.turns.set(turn.id, attempts=attempt)
                    return turn.model_copy(update={"attempts": attempt}), False
            if not uncovered:
                store.tickets.rest(ticket)
                return None
            # A message that changes nothing gets a turn of its own, after the others, which would void it.
            covered = voiding or uncovered[:1]
            turn = store.turns.open(ticket, covered, self.version, attempts=1)
            store.entries.cover(covered, turn.id)
            return turn, True

    def _attempt(self, turn: Turn, ran: Turn | None, overtaken: bool) -> int | Literal["waits", "later"]:
        """Which attempt an unfinished turn is due for, if any. `ran` is the turn as it was, if it has just run."""
        proposal = self._ledger.latest(turn.id)
        if not proposal and turn.graph_version == STANDALONE:
            return "waits"  # someone is running the graph themselves
        if proposal and proposal.status == "proposed":
            if overtaken:
                self._ledger.void(proposal.id)
            elif turn.graph_version not in (self.version, STANDALONE):
                self._ledger.void(proposal.id, "Deskhand was upgraded, so it is planned again.")
            else:
                if turn.attempts:  # crashes on the way here do not count against what is approved
                    self._store.turns.set(turn.id, attempts=0)
                return "waits"
            return 1
        if ran and turn.status == "running" and proposal and proposal.status == "approved":
            return "later"  # an outside system is down
        decided_at_once = ran and turn.status != ran.status
        return 1 if decided_at_once else turn.attempts + 1

    def _run(self, turn: Turn, new: bool, on_step: OnStep | None, stop: Event) -> bool:
        """False if the run broke off. Whether the work is finished is for the store to say."""
        parts = self._parts
        if turn.attempts > CRASHES:
            self._give_up(turn)
            return True
        # Without a model a turn is quicker to run again than to checkpoint step by step.
        durability: Any = "sync" if parts.models else "exit"
        graph, control, began = self._bound(), RunControl(), time.monotonic()
        about = {"ticket": turn.ticket, "turn": turn.id, "attempt": turn.attempts}
        try:
            with traced(parts, turn):
                for step in graph.stream(
                    {"turn": turn.id} if new else self._input(graph, turn),
                    _config(turn),
                    context=parts.services,
                    durability=durability,
                    stream_mode="updates",
                    control=control,
                ):
                    if stop.is_set():
                        control.request_drain()
                    for node in step:
                        if on_step and node not in ("begin", "__interrupt__"):
                            on_step(node)
        except Exception as error:
            if isinstance(error, SetupError | GraphDrained):  # not this message's fault
                self._store.turns.set(turn.id, attempts=turn.attempts - 1)
            if isinstance(error, SetupError) or is_store_fault(error):
                raise
            if not isinstance(error, GraphDrained):
                log.error("turn %s broke off", turn.id, exc_info=error, extra=about)
            return False
        log.info("turn %s ran", turn.id, extra=about | {"seconds": round(time.monotonic() - began, 3)})
        if durability == "sync" and self._store.turns.get(turn.id).status == "finished":
            self._keep_last_checkpoint(turn)
        return True

    def _input(self, graph: Graph, turn: Turn) -> Any:
        """How a turn that has run before carries on: from its checkpoint, or failing that from the store."""
        if turn.graph_version == self.version:
            snapshot = graph.get_state(_config(turn))
            if snapshot.interrupts:
                return Command(resume={interrupt.id: True for interrupt in snapshot.interrupts})
            if snapshot.next and "findings" in snapshot.values and not turn.outcome:
                # The store has counted model requests that the checkpoint has not.
                spent = self._parts.journal.load(turn.id)[0].spent
                findings = snapshot.values["findings"]
                if spent.model_calls <= findings.spent.model_calls:
                    return None
                return Command(update={"findings": findings.model_copy(update={"spent": spent})})
        self._saver().delete_thread(turn.thread)
        # Only now: stamped first, a crash would pass another version's checkpoint off as this one's.
        self._store.turns.set(turn.id, graph_version=self.version)
        return {"turn": turn.id}

    def _give_up(self, turn: Turn) -> None:
        log.error("turn %s is given up", turn.id, extra={"ticket": turn.ticket, "turn": turn.id})
        if proposal := self._ledger.latest(turn.id):
            self._parts.executor.abandon(proposal)
        reason = f"Working on this message failed {CRASHES} times. The worker's log has the cause."
        self._parts.journal.hand_off(
            self._parts.journal.load(turn.id)[0], Handoff(cause="crashed", reason=reason)
        )

    def _keep_last_checkpoint(self, turn: Turn) -> None:
        """The audit record tells the rest. SqliteSaver has no `prune`."""
        saver = self._saver()
        if last := saver.get_tuple(_config(turn)):
            saver.delete_thread(turn.thread)
            root: RunnableConfig = {"configurable": {"thread_id": turn.thread, "checkpoint_ns": ""}}
            saver.put(root, last.checkpoint, last.metadata, last.checkpoint["channel_versions"])

    def _saver(self) -> BaseCheckpointSaver[str]:
        return self._store.db.checkpointer(self._serializer)

    def _bound(self) -> Graph:
        """On PostgreSQL each job has a checkpointer of its own, on the connection that holds its lock."""
        graph, saver = self._graph, self._saver()
        if graph.checkpointer is not saver:
            self._graph = graph = graph.copy({"checkpointer": saver})
        return graph


def _config(turn: Turn) -> RunnableConfig:
    return {"configurable": {"thread_id": turn.thread}}
