"""One machine: SQLite in the desk's home, and file locks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock, RLock
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from sqlalchemy import Table
from sqlalchemy.dialects.sqlite import insert

from store.database import Database

if TYPE_CHECKING:
    from langgraph.checkpoint.serde.base import SerializerProtocol
    from langgraph.checkpoint.sqlite import SqliteSaver

TICKET_LOCKS = 1000  # tickets share lock files, so that these do not pile up


class Sqlite(Database):
    BEGIN = "BEGIN IMMEDIATE"  # a transaction that reads first and then writes fails without waiting

    def __init__(self, home: Path) -> None:
        self._home = home
        self._saver: SqliteSaver | None = None
        self._opening = Lock()
        (home / "locks").mkdir(exist_ok=True)
        super().__init__(f"sqlite:///{home / 'desk.db'}", creator=lambda: self._connect("desk.db"))
        self._writer = RLock()  # SQLite's own wait is a series of sleeps, so our threads queue here

    def _connect(self, name: str) -> sqlite3.Connection:
        with self.lock("connect"):  # switching to WAL does not wait for the busy timeout
            connection = sqlite3.connect(self._home / name, timeout=30, check_same_thread=False)
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON;")
        return connection

    def insert(self, table: Table) -> Any:
        return insert(table)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        if name.startswith("T-"):
            name = str(int(name[2:]) % TICKET_LOCKS)
        try:
            held = FileLock(self._home / "locks" / name).acquire(blocking=wait, poll_interval=0.01)
        except Timeout:
            yield False
            return
        with held:
            yield True

    def checkpointer(self, serde: "SerializerProtocol") -> "SqliteSaver":
        from langgraph.checkpoint.sqlite import SqliteSaver

        with self._opening:
            if self._saver is None:
                self._saver = SqliteSaver(self._connect("checkpoints.db"), serde=serde)
        return self._saver

    def _queue_behind(self, ticket: str) -> None:
        """SQLite has one writer at a time already."""

    def scrub(self) -> bool:
        """`secure_delete` reaches neither the write-ahead log nor the copies that moving a row left behind."""
        done = True
        for name in ("desk.db", "checkpoints.db"):
            with closing(self._connect(name)) as connection:
                connection.execute("VACUUM")
                done &= not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        return done

    def close(self) -> None:
        super().close()
        if self._saver:
            self._saver.conn.close()
            self._saver = None
