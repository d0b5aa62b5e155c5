"""What a reviewer decides. Each decision is checked and stored here first; waking the run comes after."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from pydantic import ValidationError

from core.errors import Refused, RuleBroken
from core.handoff import Handoff, NeedsPerson
from core.message import Customer
from core.proposal import OWN_TOOLS, Action, Args, Call, Planned, Proposal
from deskhand.parts import Parts

if TYPE_CHECKING:
    from deskhand.review.corrections import Corrections

LONGEST_REPLY = 20_000  # characters


class Decisions:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._ledger = parts, parts.store, parts.ledger
        self._admit = parts.reviewers.admit

    @cached_property
    def _corrections(self) -> "Corrections":
        from deskhand.review.corrections import Corrections

        return Corrections(self._parts)

    def decide(
        self,
        proposal_id: str,
        status: Literal["approved", "rejected"],
        reviewer: str,
        note: str = "",
        *,
        once: bool = False,
    ) -> Proposal:
        """Only the first decision counts. Repeating it is harmless, or with `once` refused like any other."""
        if status == "approved":
            self._parts.switches.require_live()
            if objection := self._parts.reviewers.objection(reviewer, self._ledger.get(proposal_id)):
                raise Refused(objection)
        reviewer, proposal = self._admit(reviewer), self._ledger.get(proposal_id)
        ticket, corrections = proposal.ticket, self._corrections
        keep = (
            corrections.approval(proposal)
            if status == "approved"
            else corrections.rejection(proposal, reviewer, note)
        )
        with self._store.db.write(ticket):
            if once and (decided := self._ledger.get(proposal_id)).status != "proposed":
                raise already(decided)
            if self._store.entries.overtaken(ticket):
                self._ledger.void(proposal_id)
            elif self._ledger.decide(proposal_id, status, reviewer, note):
                keep()
            self._store.tickets.wake(ticket)
        proposal = self._ledger.get(proposal_id)
        if proposal.status != status:
            raise already(proposal)
        return proposal

    def edit(
        self,
        proposal_id: str,
        reviewer: str,
        *,
        reply: str | None = None,
        args: Mapping[str, Args] | None = None,
        drop: Collection[str] = (),
    ) -> Proposal:
        """Replace a proposal by a new one, which still needs approval. `args` and `drop` go by action ID."""
        old, args = self._ledger.get(proposal_id), args or {}
        if old.status != "proposed":
            raise already(old)
        editable = {action.id for action in old.actions if action.tool not in OWN_TOOLS}
        if unknown := {*args, *drop} - editable:
            raise Refused(
                f"{old.id} has no action {', '.join(sorted(unknown))} that can be edited or dropped."
            )
        text = old.reply if reply is None else reply.replace("\r\n", "\n")
        plan: list[tuple[Planned, str | None]] = []
        reason = self._store.turns.get(old.turn).reason  # it names the actions, so it follows them too
        for action in old.actions:
            if action.id in drop:
                text = _in_step(text or "", action, None)
                reason = reason.replace(f"{action.preview}.", "A reviewer dropped an action.")
                continue
            planned: Planned = action
            if action.args | args.get(action.id, {}) != action.args:
                planned = self._replan(old, Call(tool=action.tool, args=action.args | args[action.id]))
                text = _in_step(text or "", action, planned)
                reason = reason.replace(action.preview, planned.preview)
            _check_amounts(text or "", old.reply or "", planned)
            plan.append((planned, action.gated or "A reviewer edited the proposal."))
        if old.reply is not None:
            check_reply(text or "")
        reviewer = self._admit(reviewer)
        keep = self._corrections.edit(old, reviewer, text, [planned for planned, _ in plan])
        with self._store.db.write(old.ticket):
            if not self._ledger.decide(old.id, "void", reviewer, "An edit replaced it."):
                raise already(self._ledger.get(old.id))
            keep()
            self._store.turns.set(old.turn, reason=reason)
            if editable and editable <= set(drop) and self._store.turns.get(old.turn).outcome == "act":
                self._store.turns.set(old.turn, outcome="answer")
            return self._ledger.get(self._ledger.propose(old.ticket, old.turn, text, plan, old.revision + 1))

    def undo(self, action_id: str, reviewer: str) -> Action:
        """Run a done action's inverse. The ticket goes to a person, as the customer may have been told otherwise."""
        self._parts.switches.require_live()
        reviewer, ticket = self._admit(reviewer), self._ledger.action(action_id).ticket
        with self._store.db.lock(ticket):
            action = self._ledger.action(action_id)
            customer = self._customer(self._ledger.get(action.proposal))
            keep = self._corrections.undo(action, reviewer)
            self._parts.executor.reverse(action, customer)
            with self._store.db.write(ticket):
                if self._ledger.move(action, "undone", note=f"Undone by {reviewer}."):
                    keep()
                reason = f"{reviewer} undid “{action.preview}”."
                self._store.tickets.hand_off(ticket, Handoff(cause="rejected", reason=reason))
                self._store.tickets.restate(ticket)
        return self._ledger.action(action_id)

    def confirm(self, action_id: str, happened: bool, reviewer: str) -> Action:
        """A person's answer to "did this happen?"."""
        action = self._ledger.action(action_id)
        note = f"{self._admit(reviewer)} found that it {'happened' if happened else 'did not happen'}."
        if action.status == "unknown" and (
            moved := self._ledger.move(action, "done" if happened else "failed", note=note)
        ):
            return moved
        raise Refused(
            f"{action.id} is {self._ledger.action(action_id).status}, so there is nothing to confirm."
        )

    def _replan(self, proposal: Proposal, call: Call) -> Planned:
        from tools.gate import explain

        try:
            return self._parts.gate.plan(call, self._customer(proposal), proposal.turn, edited=True)
        except ValidationError as error:
            raise Refused(f"The edit is not valid: {explain(error)}") from None
        except (RuleBroken, NeedsPerson) as error:
            raise Refused(f"The edit breaks a rule: {error}") from None

    def _customer(self, proposal: Proposal) -> Customer:
        return self._parts.journal.load(proposal.turn)[0].customer


def check_reply(text: str) -> None:
    if not text.strip() or len(text) > LONGEST_REPLY:
        raise Refused(f"A reply has 1 to {LONGEST_REPLY:,} characters.")


def _in_step(reply: str, old: Action, new: Planned | None) -> str:
    """The reply, saying what the edited action does and no longer what the old one did."""
    from agent.figures import figures
    from tools.journal import without

    if old.confirmation in reply:
        return reply.replace(old.confirmation, new.confirmation) if new else without(reply, old.confirmation)
    before, after, said = (
        {figure.value for figure in figures(text)}
        for text in (old.confirmation, new.confirmation if new else "", reply)
    )
    if new and (after - before - said or (before - after) & said):
        raise Refused(f"The reply does not match the edited action. It should say: {new.confirmation}")
    if not new and before and before <= said:
        raise Refused(f"The reply still seems to report the dropped action: {old.confirmation}")
    return reply


def _check_amounts(reply: str, before: str, action: Planned) -> None:
    """Typing another amount into the reply does not change the action, so the customer would be misled."""
    from agent.figures import CURRENCIES, figures

    due, said, said_before = (
        {figure.value for figure in figures(text) if figure.unit in CURRENCIES}
        for text in (action.preview, reply, before)
    )
    if due - said and said - said_before:
        raise Refused(f"The reply does not match “{action.preview}”. Edit the action's amount instead.")


def already(proposal: Proposal) -> Refused:
    by = f" by {proposal.reviewer}" if proposal.reviewer and proposal.status != "void" else ""
    return Refused(
        f"{proposal.id} is already {proposal.status}{by}, so nothing was changed. {proposal.note}".strip()
    )
