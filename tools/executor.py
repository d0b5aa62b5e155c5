"""Runs approved actions, each at most once. The only code that is handed write clients."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from core.errors import Failed, Refused, RuleBroken, Transient
from core.findings import Findings
from core.handoff import NeedsPerson
from core.message import Customer
from core.proposal import Action, ActionStatus, Proposal
from core.tracing import span
from store.columns import now
from tools.ledger import Ledger
from tools.retry import with_retries
from tools.tool import Tool, ToolContext
from tools.toolkit import Toolkit

log = logging.getLogger(__name__)
PATIENCE = timedelta(hours=1)  # how long an approved action waits out an outage before it goes to a person
LOST = "The outcome of the call was lost."


class Executor:
    def __init__(
        self,
        ledger: Ledger,
        toolkit: Toolkit,
        own_tools: Iterable[Tool],
        overtaken: Callable[[str], bool],
        held: Callable[[], object],
    ) -> None:
        self._ledger, self._toolkit, self._overtaken = ledger, toolkit, overtaken
        self._held = held  # true while the desk is paused or in shadow mode
        self._own = {tool.name: tool for tool in own_tools}  # replying and filing, which no model may call

    def execute(self, proposal: Proposal, findings: Findings) -> Literal["done", "void", "later"]:
        """Run the actions in order, the reply last. Safe to call again after a crash. A failure hands off."""
        if proposal.status != "approved" or (
            any(a.gated for a in proposal.actions) and not proposal.reviewer
        ):
            raise Refused(f"{proposal.id} has not been approved.")
        for position, action in enumerate(proposal.actions):
            if action.status == "void" or (action.status == "approved" and self._overtaken(action.ticket)):
                self._stop(proposal, findings.customer, revert=True)
                if position == 0:
                    return "void"
                raise NeedsPerson(
                    "A newer message came while the actions ran, so the reply is held.", "action_failed"
                )
            with span(action.tool, "tool", input=action.args) as traced:
                action = self._settle(action, proposal, findings)
                traced.update(metadata={"status": action.status})
            if action.status in ("approved", "attempting"):
                return "later"
            if action.status != "done":
                self._stop(proposal, findings.customer, revert=action.status != "unknown")
                verdict = (
                    "may or may not have happened" if action.status == "unknown" else "was not carried out"
                )
                raise NeedsPerson(f"“{action.preview}” {verdict}. {action.note}".strip(), "action_failed")
        return "done"

    def abandon(self, proposal: Proposal) -> None:
        """Give up without touching the world: what was in flight is unknown, and the rest is void."""
        for action in self._ledger.get(proposal.id).actions:
            if action.status == "attempting":
                self._move(action, "unknown", note=LOST)
            elif action.status == "approved":
                self._move(action, "void")

    def undo(self, action: Action, customer: Customer, note: str) -> None:
        self.reverse(action, customer)
        self._move(action, "undone", note=note)

    def reverse(self, action: Action, customer: Customer) -> None:
        """Run a done action's inverse. The caller moves its row."""
        if action.status != "done" or not action.undoable:
            why = f"it is {action.status}" if action.undoable else "it has no inverse"
            raise Refused(f"{action.id} cannot be undone: {why}.")
        if (holder := self._ledger.holder(action.key)) is None or holder.id != action.id:
            raise Refused(f"{action.id} cannot be undone: the work belongs to another action. {action.note}")
        try:
            with_retries(lambda: self._call("undo", action, customer, write=True))
        except Exception as error:
            raise Refused(f"{action.id} could not be undone: {error}") from None

    def _settle(self, action: Action, proposal: Proposal, findings: Findings) -> Action:
        """Take one row as far as it can go now. It stays `approved` or `attempting` if it is to wait."""
        if action.status not in ("approved", "attempting") or self._held():
            return action
        try:
            return with_retries(lambda: self._attempt(self._ledger.action(action.id), proposal, findings))
        except Transient as error:
            action = self._ledger.action(action.id)
            if now() - (proposal.decided_at or proposal.created_at) < PATIENCE:
                return action
            return self._move(
                action, "unknown" if action.status == "attempting" else "failed", note=str(error)
            )

    def _attempt(self, action: Action, proposal: Proposal, findings: Findings) -> Action:
        customer = findings.customer
        if action.status == "attempting":
            return self._reconcile(action, proposal, findings)
        if (holder := self._ledger.holder(action.key)) and (
            done := self._duplicate(action, holder, customer)
        ):
            return done
        try:
            self._call("check", action, customer, edited=self._ledger.was_edited(action, proposal))
            saved = action.saved or to_jsonable_python(self._call("before", action, customer))
        except Transient:
            raise
        except Exception as error:
            if self._ledger.holder(action.key):  # another ticket did the work just now, so the rule refuses
                raise Transient("Another ticket is doing the same work.") from None
            findings.caught("recheck", str(error))
            return self._move(action, "failed", note=str(error))
        if not (started := self._ledger.begin(action, saved)):
            raise Transient("Another ticket is doing the same work.")
        try:
            result = self._call("run", started, customer, write=True)
        except Transient as error:
            self._move(started, "approved", note=str(error))
            raise
        except (Failed, RuleBroken) as error:
            return self._move(started, "failed", note=str(error))
        except Exception as error:
            log.warning("action %s ended in %s", action.id, type(error).__name__)
            return self._reconcile(started, proposal, findings, f"{type(error).__name__}: {error}")
        return self._read_back(started, result, findings)

    def _read_back(self, action: Action, result: Any, findings: Findings) -> Action:
        """A tool's word is not proof."""
        result = to_jsonable_python(result, fallback=str)
        try:
            seen = with_retries(lambda: self._call("verify", action, findings.customer))
        except Transient:
            raise  # the row stays `attempting`, and is read back when the outage ends
        except Exception as error:
            return self._move(action, "unknown", result=result, note=f"It could not be read back: {error}")
        if seen is False:
            findings.caught(
                "read_back", note := "The tool reported success, but reading back shows no change."
            )
            return self._move(action, "failed", note=note)
        return self._move(action, "done", result=result, note="")

    def _reconcile(self, action: Action, proposal: Proposal, findings: Findings, note: str = LOST) -> Action:
        """Settle a call of unknown fate. It is sent again only if the provider would ignore a duplicate.

        The first call may still be on its way, so from here on the row is never said not to have happened.
        """
        customer = findings.customer
        if seen := self._look(action, customer):
            return self._move(action, "done")
        if seen is False and self._tool(action).idempotent and not self._overtaken(action.ticket):
            try:
                self._call("check", action, customer, edited=self._ledger.was_edited(action, proposal))
                result = self._call("run", action, customer, write=True)
            except Transient:
                raise
            except (
                Failed,
                RuleBroken,
                NeedsPerson,
            ) as error:  # perhaps because the first call has just landed
                note = f"{note} {error}"
            except Exception as error:
                raise Transient(f"{type(error).__name__}: {error}") from None
            else:
                return self._read_back(action, result, findings)
        landed = seen is False and self._look(action, customer)
        return self._move(action, "done") if landed else self._move(action, "unknown", note=note)

    def _duplicate(self, action: Action, holder: Action, customer: Customer) -> Action | None:
        """Another row has this work's key. None if its work has since been reversed, and is due again."""
        if holder.status == "attempting":
            raise Transient("Another ticket is doing the same work.")
        seen = self._look(holder, customer) if holder.status == "done" else None
        if seen is False:
            self._ledger.release(holder)
            return None
        where = f"{holder.id} of ticket {holder.ticket}"
        # A key such as "{plan}" is the same for every customer, so another's work counts only if it reads back.
        theirs = seen or self._ledger.same_customer(holder, action)
        if holder.status == "done" and holder.args == action.args and theirs:
            return self._move(action, "done", result=holder.result, note=f"It was already done as {where}.")
        return self._move(
            action, "failed", note=f"The same work is {holder.status} as {where}: {holder.preview}."
        )

    def _stop(self, proposal: Proposal, customer: Customer, *, revert: bool) -> None:
        self.abandon(proposal)
        for action in reversed(self._ledger.get(proposal.id).actions):
            if revert and action.status == "done" and action.undoable:
                try:
                    self.undo(
                        action, customer, "Reverted, because the rest of the proposal could not be done."
                    )
                except Refused:
                    log.warning("action %s could not be reverted, and stays done", action.id)

    def _look(self, action: Action, customer: Customer) -> bool | None:
        try:
            seen: bool | None = self._call("verify", action, customer)
        except Transient:
            raise
        except Exception:
            return None
        return seen

    def _call(
        self, part: str, action: Action, customer: Customer, *, write: bool = False, edited: bool = False
    ) -> Any:
        if action.tool in self._own:  # these need none of the business's systems, which may be down
            ctx = ToolContext(customer, client=None, search=lambda _: [])
        else:
            ctx = self._toolkit.context(customer, write=write)
        ctx = replace(ctx, key=action.provider_key or "", saved=action.saved, edited=edited)
        return self._tool(action).call(part, ctx, action.args)

    def _tool(self, action: Action) -> Tool:
        if tool := self._own.get(action.tool) or self._toolkit.tools.get(action.tool):
            return tool
        raise Failed(f"The workspace no longer has a tool named {action.tool}.")

    def _move(self, action: Action, to: ActionStatus, **values: Any) -> Action:
        return self._ledger.move(action, to, **values) or self._ledger.action(action.id)
