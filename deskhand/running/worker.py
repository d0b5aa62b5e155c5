"""A worker: fetch mail, and advance each ticket that is due. The store says what is due, so nothing is lost."""

import logging
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import partial
from threading import Event, Lock, Thread
from typing import TYPE_CHECKING

from core.errors import DeskError
from deskhand.health.checks import Health
from deskhand.running.runner import RETRY_AFTER
from store.columns import now
from store.database import is_store_fault
from tools.retry import CRASHES

if TYPE_CHECKING:
    from deskhand.desk import Desk

log = logging.getLogger(__name__)
TICK = 0.2  # seconds between looks at what is due, on SQLite
POLL = 5.0  # seconds between looks at the mailbox and the workspace, and between sweeps


class Worker:
    def __init__(self, desk: "Desk") -> None:
        self._desk, self._store, self._queue = desk, desk.parts.store, desk.parts.store.db.queue
        self._runner, self._health = desk.runner, Health(desk.parts)
        self._last_attempts = Lock()
        # The floor is bound by the processor; model calls wait on a server, and overlap.
        self._threads = desk.parts.settings.model_concurrency if desk.parts.models else 4

    def once(self) -> None:
        """Fetch mail and finish all that is due, crashed and postponed runs included."""
        self._wake_outdated()
        try:
            self._desk.intake.fetch()
        finally:  # what is already stored is worked even if the mailbox is down
            self._desk.intake.sort()
            if due := self._store.tickets.due(by=None):
                self._runner.prepare()
            with ThreadPoolExecutor(self._threads) as pool:
                jobs = [pool.submit(self._advance, ticket) for ticket in due]
            for job in jobs:  # only now, so that one bad ticket does not stop the others
                job.result()
            if self._queue:
                self._queue.sweep()
            self._desk.privacy.purge_daily()

    def run(self, stop: Event) -> None:
        """Work until `stop` is set, then finish the step in hand. Outages are waited out."""
        _survive("the workspace", self._runner.prepare)
        _survive("the upgrade check", self._wake_outdated)
        chores: dict[str, Callable[[], None]] = {
            "the mailbox": self._poll,
            "the workspace": self._desk.parts.refresh,
            "the health check": self._health.watch,
            "retention": self._desk.privacy.purge_daily,
            **({"the sweep": self._queue.sweep} if self._queue else {}),
        }
        # A thread each: a mail server that hangs must not hold up the sweep.
        threads = [Thread(target=_repeat, args=(*chore, stop), name=chore[0]) for chore in chores.items()]
        serve = self._queue.serve if self._queue else self._serve
        log.info("working on up to %d tickets at once", self._threads)
        try:
            for thread in threads:
                thread.start()
            _repeat("the queue", partial(serve, partial(self._work, stop=stop), self._threads, stop), stop)
        finally:
            stop.set()
            for thread in threads:
                thread.join()
        log.info("stopped")

    def _serve(self, work: Callable[[str], None], threads: int, stop: Event) -> None:
        """On one machine the tickets table is queue enough."""
        busy: dict[str, Future[None]] = {}
        with ThreadPoolExecutor(threads, thread_name_prefix="ticket") as pool:
            while not stop.is_set():
                busy = {ticket: job for ticket, job in busy.items() if not job.done()}
                for ticket in self._store.tickets.due(by=now(), limit=threads * 2):
                    if ticket not in busy and len(busy) < threads:
                        busy[ticket] = pool.submit(work, ticket)
                if busy:
                    wait(busy.values(), TICK, FIRST_COMPLETED)
                else:
                    stop.wait(TICK)

    def _work(self, ticket: str, stop: Event) -> None:
        # With a queue, a ticket that another process holds is left to it, and to the sweep.
        if _survive(ticket, lambda: self._advance(ticket, stop, wait=not self._queue)):
            return
        if not _survive(ticket, lambda: self._store.tickets.set(ticket, due_at=now() + RETRY_AFTER)):
            stop.wait(POLL)  # the store takes no writes, so the next ticket would fare no better

    def _advance(self, ticket: str, stop: Event | None = None, *, wait: bool = True) -> None:
        # A message that kills the process takes its neighbours' attempts with it, so last attempts run apart.
        last = any(turn.attempts == CRASHES - 1 for turn in self._store.turns.unfinished(ticket))
        with self._last_attempts if last else nullcontext():
            self._runner.advance(ticket, stop=stop, wait=wait)

    def _poll(self) -> None:
        with self._store.db.lock("poller", wait=False) as ours:
            if ours:
                _survive("the mailbox", self._desk.intake.fetch)
                self._desk.intake.sort()

    def _wake_outdated(self) -> None:
        for ticket in self._store.turns.outdated(self._runner.version):
            self._store.tickets.wake(ticket)


def _repeat(what: str, work: Callable[[], object], stop: Event) -> None:
    while not stop.is_set():
        _survive(what, work)
        stop.wait(POLL)


def _survive(what: str, work: Callable[[], object]) -> bool:
    """One bad ticket or one outage must not stop the rest."""
    try:
        work()
    except Exception as error:
        expected = isinstance(error, DeskError) or is_store_fault(error)
        log.warning("%s failed: %s", what, error, exc_info=not expected)
        return False
    return True
