"""Where a benchmark runs: the demo workspace, a throwaway home and database, and real worker processes."""

import multiprocessing
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import EmailMessage
from multiprocessing.context import ForkServerContext
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg

from agent.model.endpoint import Endpoint
from core.errors import SetupError
from core.findings import Rung
from core.settings import Settings
from deskhand.desk import Desk
from deskhand.workspace import Workspace
from evals.rehearsal import home_of

SLOW_IMPORTS = [
    "evals.bench.stage", "deskhand.running.worker", "agent.model.scripted", "deskhand.privacy", "store.postgres",
    "store.sqlite", "mail.parse", "mail.compose", "mail.sending", "chromadb", "onnxruntime", "tokenizers",
    "huggingface_hub.file_download", "procrastinate", "sqlalchemy.dialects.postgresql.psycopg",
    "langgraph.checkpoint.postgres", "langgraph.checkpoint.sqlite", "instructor", "openai.resources.chat",
]  # fmt: skip


@dataclass(frozen=True)
class Stage:
    """Enough to open the same desk in any process."""

    home: Path
    cache: Path
    database_url: str | None = None
    smtp_url: str | None = None

    def open(self, models: Mapping[Rung, Endpoint] | None = None, **more: Any) -> Desk:
        places = {"home": self.home, "database_url": self.database_url, "smtp_url": self.smtp_url}
        return Desk(Settings.isolated(**places | more), models=models, rehearsal=True, cache=self.cache)

    @property
    def crowd(self) -> ModuleType:
        """The workspace's made-up customers."""
        return Workspace(None).module("crowd")

    def mail(self, kind: str, customer: int, answering: str | None = None) -> EmailMessage:
        mail = EmailMessage()
        mail.set_content(self.crowd.text(kind, customer))
        mail["From"], mail["Message-ID"] = self.crowd.address(customer), f"<{uuid4().hex}@crowd.example>"
        if answering:
            mail["In-Reply-To"] = answering
        return mail


@contextmanager
def set_up(customers: int, server: str | None, *, smtp_url: str | None = None) -> Iterator[Stage]:
    """`server` is a PostgreSQL URL. The database that it names is left alone: a new one is made beside it."""
    with TemporaryDirectory(prefix="deskhand-bench-") as home, _database(server) as url:
        stage = Stage(Path(home), home_of(Settings.load(workspace=None)) / "cache", url, smtp_url)
        if customers > stage.crowd.MOST:
            raise SetupError(f"A benchmark has room for {stage.crowd.MOST:,} mails.")
        stage.crowd.populate(stage.home, customers)
        with stage.open() as desk:
            desk.parts.refresh()  # once, and not in each worker
        yield stage


def processes() -> ForkServerContext:
    """Starts processes from one that has done the imports, which take longer than all the rest."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    return context


def work_until_sigterm(desk: Desk) -> None:
    stop = Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    desk.worker.run(stop)


@contextmanager
def _database(server: str | None) -> Iterator[str | None]:
    if not server:
        yield None
        return
    name = f"deskhand_bench_{uuid4().hex[:12]}"
    try:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0] if "://" in server else "that is not a postgresql:// URL"
        raise SetupError(f"Cannot create a database for the benchmark ({cause}). Check --postgres.") from None
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
