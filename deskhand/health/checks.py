"""Whether the desk is keeping up, judged from the store alone: cheap enough for every page and every poll."""

import logging
from datetime import datetime, timedelta

from pydantic import BaseModel

from deskhand.parts import Parts
from store.columns import now

log = logging.getLogger(__name__)
OVERDUE = timedelta(minutes=5)
STUCK = timedelta(minutes=15)
MODEL_FAILURES = 3  # turns in a row


class Check(BaseModel, frozen=True):
    name: str
    ok: bool
    detail: str  # when not ok: the cause, and the next step


class Poll(BaseModel, frozen=True):
    """How the last look at the mailbox went."""

    at: datetime
    fault: str | None = None


class Health:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store = parts, parts.store
        self._failing: set[str] = set()

    def checks(self) -> list[Check]:
        return [self.switches(), self.mailbox(), self.model(), self.queue(), self.tickets()]

    def watch(self) -> None:
        """Log each fault once, when it begins."""
        failing = [check for check in self.checks() if not check.ok]
        for check in failing:
            if check.name not in self._failing:
                log.warning("%s: %s", check.name, check.detail)
        self._failing = {check.name for check in failing}

    def switches(self) -> Check:
        switches = self._parts.switches
        return Check(name="switches", ok=not switches.paused_by(), detail=switches.held() or "live")

    def mailbox(self) -> Check:
        if not (stored := self._store.marks.get("poll")):
            return Check(name="mailbox", ok=True, detail="not read yet")
        poll = Poll.model_validate_json(stored)
        detail = f"last read {_ago(poll.at)}"
        if poll.fault:
            return Check(name="mailbox", ok=False, detail=f"{poll.fault} Run `deskhand doctor`.")
        if self._parts.settings.imap_url and now() - poll.at > OVERDUE:
            return Check(name="mailbox", ok=False, detail=f"It was {detail}. Start `deskhand worker`.")
        return Check(name="mailbox", ok=True, detail=detail)

    def model(self) -> Check:
        causes = self._store.turns.latest_with_a_model(MODEL_FAILURES)
        if causes == ["model_failure"] * MODEL_FAILURES:
            detail = (
                f"The last {MODEL_FAILURES} turns that needed it went to a person. Run `deskhand doctor`."
            )
            return Check(name="model", ok=False, detail=detail)
        return Check(name="model", ok=True, detail="answering" if causes else "not used lately")

    def queue(self) -> Check:
        due, oldest = self._store.tickets.backlog()
        if oldest and now() - oldest > OVERDUE:
            detail = f"{due} due, the oldest since {_ago(oldest)}. Start `deskhand worker`, or add another."
            return Check(name="queue", ok=False, detail=detail)
        return Check(name="queue", ok=True, detail=f"{due} due")

    def tickets(self) -> Check:
        faults = []
        if unknown := [action.ticket for action in self._parts.ledger.in_status("unknown")]:
            faults.append(
                f"An action may or may not have happened on {_few(unknown)}: say which in the console."
            )
        if stuck := self._store.tickets.working_since(now() - STUCK):
            faults.append(
                f"Work has not finished on {_few(stuck)}: `deskhand show` gives each action's last error."
            )
        return Check(name="tickets", ok=not faults, detail=" ".join(faults) or "none stuck")


def _ago(moment: datetime) -> str:
    return f"{(now() - moment) // timedelta(minutes=1)} min ago"


def _few(tickets: list[str]) -> str:
    return ", ".join(tickets[:5]) + (" and more" if tickets[5:] else "")
