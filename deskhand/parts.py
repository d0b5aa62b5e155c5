"""The wiring. Each part is built, and its libraries imported, when something first needs it."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import SetupError
from core.findings import Rung
from core.settings import Settings
from core.tracing import Tracer
from deskhand.review.reviewers import Reviewers
from deskhand.running.switches import Switches
from deskhand.workspace import Workspace
from store.store import Store
from tools.ledger import Ledger

if TYPE_CHECKING:
    from agent.grounding import Grounding
    from agent.memory import Memory
    from agent.model.endpoint import Endpoint
    from agent.triage import Triage
    from core.request import Topics
    from graph.context import Services
    from mail.mailbox import Mailbox
    from mail.sending import Sender
    from retrieval.embed import Embedder
    from retrieval.knowledge import Knowledge
    from tools.executor import Executor
    from tools.gate import Gate
    from tools.journal import Journal
    from tools.toolkit import Toolkit

REHEARSAL_MARK = "rehearsal"  # a file in the home of kept drills, which names their workspace


class Parts:
    def __init__(
        self,
        settings: Settings,
        *,
        models: Mapping[Rung, "Endpoint"] | None = None,
        rehearsal: bool = False,
        cache: Path | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        if settings.home and (kept := settings.home.expanduser() / REHEARSAL_MARK).is_file():
            # Whatever the environment says, real mail and a real database never meet a drill's tickets.
            settings, rehearsal = (
                Settings.isolated(home=settings.home, workspace=kept.read_text("utf-8")),
                True,
            )
        self.settings, self.rehearsal = settings, rehearsal
        self.workspace = Workspace(settings.workspace)
        self.home = self.workspace.home(settings.home)
        self.cache = cache or self.home / "cache"
        self._models, self._progress = models, progress
        self._borrowed: object = None
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.home.stat().st_mode & 0o077:  # it holds customers' mail
                self.home.chmod(0o700)
            if not settings.home:
                self.workspace.claim(self.home)
        except OSError as error:
            raise SetupError(
                f"Cannot keep state in {self.home} ({error.strerror}). Check DESKHAND_HOME."
            ) from None
        url = settings.database_url
        self.store = Store(self.home, url.get_secret_value() if url else None)
        self.ledger = Ledger(self.store.db)
        self.switches = Switches(self.store, shadow=settings.shadow)
        self.tracer = Tracer(settings)
        self.reviewers = Reviewers(settings.reviewers)

    @cached_property
    def embedder(self) -> "Embedder":
        from retrieval.embed import Embedder

        return Embedder()

    @cached_property
    def knowledge(self) -> "Knowledge":
        from retrieval.knowledge import Knowledge

        return Knowledge(
            self.workspace.folder / "knowledge", self.cache / "index", self.embedder, self._progress
        )

    @cached_property
    def topics(self) -> "Topics":
        from agent.procedures import Procedure
        from core.request import Topics

        config = self.workspace.config.triage
        covers = {each.name: each.covers for each in self.workspace.declared(Procedure)}
        return Topics(
            procedures=frozenset(covers),
            person=config.person,
            file=config.file,
            covers=covers,
            stand_ins=self.workspace.hook("STAND_INS") or {},
        )

    @cached_property
    def triage(self) -> "Triage":
        from agent.triage import PRECISION, Triage
        from agent.triage.examples import load_examples

        folder, config = self.workspace.folder, self.workspace.config.triage
        return Triage(
            lambda: load_examples(folder),
            self.embedder,
            self.cache / "triage",
            self.topics,
            config.precision or PRECISION,
            folder / "calibration.json",
        )

    @cached_property
    def memory(self) -> "Memory":
        from agent.memory import Memory
        from agent.memory.recollection import Recollection

        return Memory(Recollection(self.store.lessons), self.embedder, self.topics)

    @cached_property
    def grounding(self) -> "Grounding":
        from agent.grounding import Grounding

        return Grounding(self.embedder)

    @cached_property
    def models(self) -> Mapping[Rung, "Endpoint"]:
        from agent.model.endpoint import Endpoint

        if self._models is not None:
            return self._models
        names: dict[Rung, str | None] = {"small": self.settings.model, "strong": self.settings.strong_model}
        prices = self.workspace.config.prices
        return {
            rung: Endpoint.named(name, self.settings, prices.get(name))
            for rung, name in names.items()
            if name
        }

    @cached_property
    def toolkit(self) -> "Toolkit":
        from tools.tool import Tool
        from tools.toolkit import Toolkit

        self.workspace.check()
        return Toolkit(
            self.workspace.declared(Tool),
            connect=self.connect,
            search=lambda query: self.knowledge.search(query, limit=4).hits,
            identify=self.workspace.hook("identify"),
            rehearsal=self.rehearsal,
        )

    def connect(self, write: bool) -> Any:
        """The workspace's client for its own systems."""
        from dotenv import dotenv_values

        from tools.toolkit import Access

        found = {} if self.rehearsal else {**dotenv_values(".env"), **os.environ}
        access = Access(
            self.home, write, self.rehearsal, {name: value for name, value in found.items() if value}
        )
        return connect(access) if (connect := self.workspace.hook("connect")) else None

    @cached_property
    def gate(self) -> "Gate":
        from tools.gate import Gate

        return Gate(self.toolkit)

    @cached_property
    def mailbox(self) -> "Mailbox":
        from mail.mailbox import open_mailbox

        return open_mailbox(self.settings, self.home)

    @cached_property
    def sender(self) -> "Sender":
        from mail.sending import open_sender

        return open_sender(self.settings, self.mailbox)

    @cached_property
    def journal(self) -> "Journal":
        from tools.journal import Journal

        config = self.workspace.config
        return Journal(
            self.store, self.ledger, self.toolkit, config.budget, config.limits, self.settings.shadow
        )

    @cached_property
    def executor(self) -> "Executor":
        from deskhand.running.own_tools import own_tools
        from tools.executor import Executor

        return Executor(
            self.ledger, self.toolkit, own_tools(self), self.store.entries.overtaken, self.switches.held
        )

    @cached_property
    def services(self) -> "Services":
        from agent.model.ladder import Ladder
        from agent.model.thinking import Thinking
        from agent.model.verifying import Verifier
        from agent.procedures import Procedure, Procedures
        from graph.context import Services

        voice, knowledge, embedder = self.workspace.config.voice, self.knowledge, self.embedder
        ladder = Ladder(self.models, self.store.turns.save)
        thinking = Thinking(ladder, self.gate, knowledge, embedder, voice, self.store.entries.transcript)
        return Services(
            store=self.store,
            journal=self.journal,
            triage=self.triage,
            memory=self.memory,
            procedures=Procedures(self.workspace.declared(Procedure), self.gate, knowledge, ladder),
            knowledge=knowledge,
            ladder=ladder,
            thinking=thinking,
            verifier=Verifier(self.grounding, thinking, ladder, embedder),
            voice=voice,
            executor=self.executor,
        )

    def borrow(self, other: "Parts", *more: str) -> None:
        """Share what is slow to build with another desk on the same workspace, which stays its owner."""
        names = ("embedder", "knowledge", "triage", "grounding", *more)
        vars(self).update({name: getattr(other, name) for name in names})
        self._borrowed = other.knowledge

    def refresh(self) -> None:
        """Pick up edits to the help centre and the examples."""
        self.knowledge.refresh()
        self.triage.refresh()

    def close(self) -> None:
        for name in ("knowledge", "mailbox"):
            if (part := vars(self).get(name)) and part is not self._borrowed:
                part.close()
        self.tracer.close()
        self.store.db.close()
