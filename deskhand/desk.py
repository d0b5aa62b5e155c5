"""`Desk`: the front that scripts, the command line and the console all call."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from core.errors import SetupError
from core.findings import Rung
from core.proposal import Args
from core.settings import Settings
from deskhand.config import Config
from deskhand.health.checks import Check, Health
from deskhand.parts import Parts
from deskhand.reading import records
from deskhand.reading.insights import Insights, Question, insights, unanswered
from deskhand.reading.records import TurnRecord
from deskhand.reading.tickets import Tickets
from deskhand.review.decisions import Decisions
from deskhand.review.handoffs import Handoffs
from deskhand.running.intake import Intake
from deskhand.workspace import DEMO

if TYPE_CHECKING:
    from agent.model.endpoint import Endpoint
    from agent.quoting import Quote
    from deskhand.privacy import Privacy
    from deskhand.review.memory import ReviewersMemory
    from deskhand.running.runner import OnStep, Runner
    from deskhand.running.worker import Worker
    from graph.context import Services
    from retrieval.knowledge import Knowledge


class Desk:
    """A workspace and its stored state. One may be shared between threads, and many processes may open the same."""

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        models: Mapping[Rung, "Endpoint"] | None = None,
        rehearsal: bool = False,
        cache: Path | None = None,
        progress: Callable[[int, int], None] | None = None,
        **overrides: Any,
    ) -> None:
        """`overrides` are settings, such as `workspace=` and `home=`. `models` replaces those that settings name."""
        if settings and overrides:
            raise SetupError(f"Give `settings` or keywords such as `{next(iter(overrides))}`, not both.")
        settings = settings or Settings.load(**overrides)
        self.parts = Parts(settings, models=models, rehearsal=rehearsal, cache=cache, progress=progress)
        self.intake = Intake(self.parts)
        self.decisions = Decisions(self.parts)
        self.handoffs = Handoffs(self.parts)
        self.tickets = Tickets(self.parts)
        self.switches = self.parts.switches

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.parts.close()

    @cached_property
    def runner(self) -> "Runner":
        from deskhand.running.runner import Runner

        return Runner(self.parts)

    @cached_property
    def worker(self) -> "Worker":
        from deskhand.running.worker import Worker

        return Worker(self)

    @cached_property
    def memory(self) -> "ReviewersMemory":
        from deskhand.review.memory import ReviewersMemory

        return ReviewersMemory(self.parts)

    @cached_property
    def privacy(self) -> "Privacy":
        from deskhand.privacy import Privacy

        return Privacy(self)

    @property
    def config(self) -> Config:
        """The workspace's desk.toml."""
        return self.parts.workspace.config

    @property
    def knowledge(self) -> "Knowledge":
        return self.parts.knowledge

    @property
    def services(self) -> "Services":
        """The `context=` for running `build_graph` yourself."""
        return self.parts.services

    # Messages in.

    def chat(
        self, text: str, *, customer: str, ticket: str | None = None, on_step: "OnStep | None" = None
    ) -> TurnRecord:
        """Work one chat message until it rests. You vouch for who the customer is."""
        return self._work(self.intake.take_chat(text, customer, ticket), None, on_step)

    def chat_as(
        self,
        text: str,
        *,
        customer: str,
        reviewer: str,
        ticket: str | None = None,
        on_step: "OnStep | None" = None,
    ) -> TurnRecord:
        """A reviewer tries the agent in a customer's name. Outside the demo, no action then runs unattended."""
        settings, reviewer = self.parts.settings, self.parts.reviewers.admit(reviewer)
        demo = self.parts.workspace.folder == DEMO.resolve() and not (settings.imap_url or settings.smtp_url)
        entry = self.intake.take_chat(text, customer, ticket, verified=demo)
        if not ticket:
            opened = self.parts.store.entries.get(entry).ticket
            self.handoffs.note(opened, "Typed this chat in the console, in the customer's name.", reviewer)
        return self._work(entry, None, on_step)

    def mail(self, raw: bytes, *, source: str | None = None, on_step: "OnStep | None" = None) -> TurnRecord:
        """Work one mail until it rests. A duplicate gives the first one's record."""
        with self.parts.store.db.session():
            return self._work(self.intake.take_mail(raw, source), source, on_step)

    def run(self, paths: str | Path | Sequence[str | Path]) -> Iterator[TurnRecord]:
        """Work .eml files, mbox files and folders of them, in sorted order."""
        from deskhand.running.batch import AT_ONCE, work_in_order
        from mail.files import read_paths

        mails = read_paths([paths] if isinstance(paths, str | Path) else paths)
        self.runner.prepare()
        threads = min(AT_ONCE, self.parts.settings.model_concurrency)
        yield from work_in_order(mails, self.intake, self._work, threads)

    def seed(self) -> None:
        """Take in the workspace's sample inbox, once, unless a real mailbox is set."""
        from mail.files import read_paths

        settings, inbox = self.parts.settings, self.parts.workspace.folder / "inbox"
        if inbox.is_dir() and not (
            settings.imap_url or settings.smtp_url or self.parts.store.marks.get("seeded")
        ):
            for source, raw in read_paths([inbox]):
                self.intake.take_mail(raw, Path(source).name)
            self.parts.store.marks.set("seeded", "yes")

    # Decisions.

    def approve(self, proposal: str, *, reviewer: str, on_step: "OnStep | None" = None) -> TurnRecord:
        self.intake.catch_up()  # a message that no worker has seen yet may void the proposal
        return self._resume(self.decisions.decide(proposal, "approved", reviewer).turn, on_step)

    def reject(self, proposal: str, *, reviewer: str, reason: str = "") -> TurnRecord:
        return self._resume(self.decisions.decide(proposal, "rejected", reviewer, reason).turn)

    def decide(
        self, proposal: str, status: Literal["approved", "rejected"], *, reviewer: str, reason: str = ""
    ) -> None:
        """Store a decision and leave the rest to a worker. A repeat is refused, with who came first."""
        self.intake.catch_up()
        self.decisions.decide(proposal, status, reviewer, reason, once=True)

    def edit(
        self,
        proposal: str,
        *,
        reviewer: str,
        reply: str | None = None,
        args: Mapping[str, Args] | None = None,
        drop: Collection[str] = (),
    ) -> TurnRecord:
        """The record names the new proposal, which still needs approval."""
        return self.record(self.decisions.edit(proposal, reviewer, reply=reply, args=args, drop=drop).turn)

    def undo(self, action: str, *, reviewer: str) -> TurnRecord:
        return self.record(self.parts.ledger.get(self.decisions.undo(action, reviewer).proposal).turn)

    def reply(self, ticket: str, text: str, *, reviewer: str, seen: int | None = None) -> TurnRecord:
        """Send a person's own reply, through the ledger like any other."""
        self.intake.catch_up()
        return self._resume(self.handoffs.reply(ticket, text, reviewer, seen=seen))

    def release(self, ticket: str, *, retry: bool = False, reviewer: str | None = None) -> None:
        self.handoffs.release(ticket, retry=retry, reviewer=reviewer)
        self.runner.advance(self.parts.store.tickets.get(ticket).id)

    # Reading.

    def pending(self) -> list[TurnRecord]:
        waiting = (records.of_turn(self.parts, turn) for turn in self.parts.store.turns.waiting())
        return [record for record in waiting if record.proposal]

    def show(self, ticket: str) -> list[TurnRecord]:
        store = self.parts.store
        return [
            records.of_turn(self.parts, turn) for turn in store.turns.of_ticket(store.tickets.get(ticket).id)
        ]

    def record(self, turn: str) -> TurnRecord:
        return records.of_turn(self.parts, self.parts.store.turns.get(turn))

    def attachment(self, entry: int, index: int) -> bytes:
        """The content of one of a transcript entry's `message.attachments`."""
        from mail.parse import attachment

        return attachment(self.parts.store.entries.raw(entry), index)

    def insights(self, days: int = 30) -> Insights:
        return insights(self.parts, days)

    def unanswered(self, days: int = 90) -> list[list[Question]]:
        return unanswered(self.parts, days)

    def quote(self, question: str) -> "Quote":
        """What the floor finds in the help centre for a question. Nothing is stored."""
        from agent.quoting import quote

        return quote(question, f"\n\n{question}", self.parts.knowledge)

    def health(self) -> list[Check]:
        """Switches, mailbox, model, queue and stuck tickets, from the store alone."""
        return Health(self.parts).checks()

    def replay(self, turn: str) -> TurnRecord:
        """What today's graph, workspace and memory make of a turn's messages. Nothing is stored, sent or done."""
        from deskhand.running.replay import replay

        return replay(self.parts, turn)

    def _work(self, entry: int, source: str | None, on_step: "OnStep | None" = None) -> TurnRecord:
        entries = self.parts.store.entries
        with self.parts.store.db.session():
            self.runner.advance(entries.get(entry).ticket, on_step)
            return records.of_entry(self.parts, entries.get(entry), source)

    def _resume(self, turn: str, on_step: "OnStep | None" = None) -> TurnRecord:
        self.runner.advance(self.parts.store.turns.get(turn).ticket, on_step)
        return self.record(turn)
