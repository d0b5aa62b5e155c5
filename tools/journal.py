"""A turn's story in the store: opened, planned, and finished or handed off. Each step is one transaction."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import timedelta
from functools import reduce
from typing import Literal

from core.budget import Budget, Limits
from core.errors import Refused, SetupError
from core.findings import Findings
from core.handoff import Handoff, NeedsPerson
from core.message import Customer, Message
from core.proposal import FILE_MESSAGE, SEND_REPLY, SHOW_REPLY, Planned, Proposal
from core.request import Answer
from core.ticket import STANDALONE, Outcome, Turn
from store.columns import now
from store.store import Store
from tools.ledger import HOLDS_KEY, Ledger
from tools.policy import approval_reason
from tools.retry import with_retries
from tools.toolkit import Toolkit

Decision = Literal["waiting", "approved"]


class Journal:
    def __init__(
        self, store: Store, ledger: Ledger, toolkit: Toolkit, budget: Budget, limits: Limits, shadow: bool
    ) -> None:
        self._store, self._ledger, self._toolkit = store, ledger, toolkit
        self._budget, self._limits, self._shadow = budget, limits, shadow

    def receive_chat(self, message: Message, ticket: str | None, *, disturbs: bool = True) -> tuple[str, int]:
        store = self._store
        with store.db.write(ticket):
            if ticket:
                joined = store.tickets.get(ticket)
                if (joined.channel, joined.customer) != ("chat", message.sender):
                    raise Refused(f"{ticket} is not a chat with {message.sender}. Leave it out to start one.")
            ticket = joined.id if ticket else store.tickets.open(message)
            return ticket, store.entries.add(ticket, message, "customer", disturbs=disturbs)

    def open_chat(self, message: Message, ticket: str | None) -> str:
        """A turn for a graph that runs without a desk. It takes up all that the chat's earlier turns left open."""
        store = self._store
        with store.db.lock(ticket) if ticket else nullcontext(), store.db.write(ticket):
            ticket, _ = self.receive_chat(message, ticket)
            for earlier in store.turns.unfinished(ticket):
                self._overtake(earlier)
            uncovered = store.entries.uncovered(ticket)
            turn = store.turns.open(ticket, uncovered, graph_version=STANDALONE)
            store.entries.cover(uncovered, turn.id)
            return turn.id

    def _overtake(self, turn: Turn) -> None:
        """Nothing that has not begun may still run: the newer message may take it back."""
        if proposal := self._ledger.latest(turn.id):
            self._ledger.void(proposal.id)
            for action in proposal.actions:
                if action.status == "approved":
                    self._ledger.move(action, "void")
            if any(action.status in HOLDS_KEY for action in proposal.actions):
                self._store.tickets.wake(turn.ticket)  # it stopped halfway, which a worker must settle
                return
        self.reopen(self.load(turn.id)[0])

    def load(self, turn: str) -> tuple[Findings, bool]:
        """The turn's findings, and whether it has been planned. One that starts again keeps what it spent."""
        stored = self._store.turns.get(turn)
        if stored.findings and stored.outcome:
            return stored.findings, True
        ticket = self._store.tickets.get(stored.ticket)
        name = self._store.entries.get(stored.entry).message.name if stored.entry else ""
        customer = Customer(address=ticket.customer, name=name)
        findings = Findings(
            ticket=ticket.id, turn=turn, customer=customer, channel=ticket.channel, budget=self._budget
        )
        if stored.findings:
            findings.spent = stored.findings.spent
        return findings, False

    def identify(self, sender: Customer) -> Customer:
        try:
            return with_retries(lambda: self._toolkit.identify(sender.address, sender.name))
        except SetupError:
            raise
        except Exception as error:
            raise NeedsPerson(f"The customer's record could not be read ({error}).", "tool_failure") from None

    def proposal(self, turn: str) -> Proposal:
        proposal = self._ledger.latest(turn)
        assert proposal, "only a planned turn is reviewed or executed"
        return proposal

    def propose(
        self, findings: Findings, answers: Sequence[Answer], reply: str, doubts: Sequence[str]
    ) -> Decision:
        drafted = self._ledger.count(findings.customer.address, SEND_REPLY, since=now() - timedelta(days=1))
        if findings.channel == "mail" and drafted >= self._limits.drafts_per_sender:
            raise NeedsPerson(
                f"This sender has had {drafted} drafts in a day, which may be a mail loop.", "loop"
            )
        writes: dict[str, Planned] = {}
        for planned in (planned for answer in answers for planned in answer.actions):
            if writes.setdefault(planned.key, planned).args != planned.args:
                raise NeedsPerson(
                    f"Two requests ask for different things: {planned.preview}.", "not_understood"
                )
        outcome: Outcome = "clarify" if any(a.question for a in answers) else "act" if writes else "answer"
        reason = " ".join(dict.fromkeys(map(_account, answers)))
        plan = [*writes.values(), replying(findings)]
        return self._store_plan(
            findings, plan, reply, doubts, outcome=outcome, reason=reason, answers=answers
        )

    def propose_filing(self, findings: Findings, reason: str, doubts: Sequence[str]) -> Decision:
        sender = findings.customer.address
        if self._ledger.count(sender, FILE_MESSAGE, status="undone") or self._store.erasure.was_restored(
            sender
        ):
            raise NeedsPerson(
                "A person once restored this sender's filed mail, so it is not filed.", "learned_rule"
            )
        plan = [
            Planned(
                tool=FILE_MESSAGE,
                args={"entry": entry.id},
                key=f"{FILE_MESSAGE}:{entry.id}",
                preview="File the message without a reply",
                undoable=True,
            )
            for entry in self._store.entries.covered(findings.ticket, findings.turn)
        ]
        return self._store_plan(findings, plan, None, doubts, outcome="file", reason=reason, answers=())

    def _store_plan(
        self,
        findings: Findings,
        plan: Sequence[Planned],
        reply: str | None,
        doubts: Sequence[str],
        *,
        outcome: Outcome,
        reason: str,
        answers: Sequence[Answer],
    ) -> Decision:
        with self._store.db.write(findings.ticket):
            if self._ledger.latest(findings.turn):  # a replayed node writes nothing twice
                return "waiting"
            messages = self._messages(findings)
            if reply and not all(message.answerable for message in messages):
                raise NeedsPerson("The mail needs an answer, but its sender takes no automatic one.", "loop")
            if not reply and any(message.kind == "human" and message.enclosures for message in messages):
                raise NeedsPerson(
                    "The text needs no reply, but the agent does not read attachments.", "unsure"
                )
            verified = all(message.verified for message in messages)
            doubts = [*doubts, "The desk is in shadow mode."] if self._shadow else doubts
            limit = self._limits.unattended_stakes
            why = [
                approval_reason(each, verified=verified, doubts=doubts, stakes_limit=limit) for each in plan
            ]
            proposal = self._ledger.propose(
                findings.ticket, findings.turn, reply, list(zip(plan, why, strict=True))
            )
            if not any(why):
                self._ledger.decide(proposal, "approved", None)
            topic = answers[0].request.topic if answers else None
            status = "waiting" if any(why) else "running"
            self._store.turns.save(
                findings, status=status, outcome=outcome, reason=reason, answers=answers, topic=topic
            )
            return "waiting" if any(why) else "approved"

    def _messages(self, findings: Findings) -> list[Message]:
        return [entry.message for entry in self._store.entries.covered(findings.ticket, findings.turn)]

    def finish(self, findings: Findings) -> None:
        with self._store.db.write(findings.ticket):
            turn = self._store.turns.get(findings.turn)
            self._store.turns.finish(findings)
            if turn.outcome != "file":
                doubt = next(
                    (s for s in findings.signals if s.name == "understanding" and s.band != "sure"), None
                )
                kept = {"understanding": doubt}
                asked = [answer.request.model_copy(update=kept) for answer in turn.answers if answer.question]
                self._store.tickets.set(findings.ticket, open_requests=asked)

    def postpone(self, findings: Findings) -> None:
        """An outside system is down. The approved rows wait, and the turn runs again soon."""
        self._store.turns.save(findings, status="running")

    def reopen(self, findings: Findings) -> None:
        """The proposal is void: its messages are due again, for a turn that takes up all that is still open."""
        with self._store.db.write(findings.ticket):
            self._store.entries.cover(self._store.entries.covered(findings.ticket, findings.turn), None)
            self._store.turns.finish(findings)

    def hand_off(
        self,
        findings: Findings,
        handoff: Handoff,
        *,
        answers: Sequence[Answer] = (),
        draft: str | None = None,
        topic: str | None = None,
    ) -> None:
        with self._store.db.write(findings.ticket):
            if files := [
                name for m in self._messages(findings) if m.kind == "human" for name in m.enclosures
            ]:
                named = ", ".join(files[:5]) + (f" and {len(files) - 5} more" if files[5:] else "")
                handoff = handoff.model_copy(update={"reason": f"{handoff.reason} Attached: {named}."})
            if proposal := self._ledger.latest(findings.turn):
                found: dict[str, object] = {"draft": _still_true(proposal)}
            else:
                found = {
                    "answers": answers,
                    "draft": draft,
                    "topic": answers[0].request.topic if answers else topic,
                }
            self._store.turns.finish(
                findings, outcome="handoff", cause=handoff.cause, reason=handoff.reason, **found
            )
            self._store.tickets.hand_off(findings.ticket, handoff)


def replying(findings: Findings) -> Planned:
    """The last action of a plan. It goes to the ticket's customer, whatever Reply-To or Cc say."""
    to, by_mail = findings.customer.address, findings.channel == "mail"
    tool = SEND_REPLY if by_mail else SHOW_REPLY
    preview = f"Send the reply to {to}" if by_mail else "Show the reply in the chat"
    return Planned(
        tool=tool, args={"to": to, "turn": findings.turn}, key=f"{tool}:{findings.turn}", preview=preview
    )


def without(reply: str, paragraph: str) -> str:
    return reply.replace(f"{paragraph}\n\n", "").replace(paragraph, "").strip()


def _still_true(proposal: Proposal) -> str | None:
    """The reply without its reports of what was not done. None if one was reworded, and cannot be found."""
    untrue = {action.confirmation for action in proposal.actions if action.status != "done"} - {""}
    reply = proposal.reply or ""
    return (reduce(without, untrue, reply) or None) if all(report in reply for report in untrue) else None


def _account(answer: Answer) -> str:
    """How a request was settled, in a sentence."""
    topic = answer.request.topic.replace("_", " ")
    if answer.question:
        return f"The {topic} request lacks a detail, so the reply asks for it."
    if answer.actions:
        return " ".join(f"{action.preview}." for action in answer.actions)
    if answer.by_model:
        return "The model answered from the evidence that it cites."
    return (
        "The help centre answers it."
        if answer.claims
        else f"The {topic} procedure answered from the records."
    )
