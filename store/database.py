"""Connections and transactions. What differs between the databases is in the two subclasses."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import RLock
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Executable, Table, create_engine
from sqlalchemy.exc import DisconnectionError, SQLAlchemyError

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.checkpoint.serde.base import SerializerProtocol

    from store.queue import Queue

Row = dict[str, Any]


def is_store_fault(error: BaseException) -> bool:
    """Whether the database itself failed, through SQLAlchemy, or under a checkpointer or the queue."""
    return type(error).__module__.partition(".")[0] in ("sqlalchemy", "psycopg", "sqlite3", "procrastinate")


@dataclass
class Session:
    """The connection that the current task uses for everything, until its outermost block ends."""

    connection: Connection
    busy: RLock = field(default_factory=RLock)  # a checkpointer may share the connection from its own thread
    writing: bool = False


class Database(ABC):
    BEGIN: str
    queue: "Queue | None" = None  # without one, workers watch the tickets table

    def __init__(self, url: str, **options: Any) -> None:
        self.engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # write() says where a transaction begins, and how
            json_serializer=lambda value: to_json(value).decode(),
            json_deserializer=from_json,
            hide_parameters=True,  # errors are logged, and parameters hold mail
            max_overflow=-1,
            **options,
        )
        self._writer: AbstractContextManager[object] = nullcontext()
        self._session: ContextVar[Session | None] = ContextVar("session", default=None)

    @contextmanager
    def session(self) -> Iterator[Session]:
        if current := self._session.get():
            if current.connection.invalidated:  # reconnecting would carry on without the lock
                raise DisconnectionError("The database connection was lost.")
            yield current
            return
        with self.engine.connect() as connection:
            token = self._session.set(current := Session(connection))
            try:
                yield current
            finally:
                self._session.reset(token)

    @contextmanager
    def write(self, ticket: str | None = None) -> Iterator[None]:
        """One transaction; an inner one joins it. Those that name one ticket run one after another."""
        with self.session() as session, session.busy, self._writer:
            if outermost := not session.writing:
                session.connection.exec_driver_sql(self.BEGIN)
                session.writing = True
            try:
                if ticket:
                    self._queue_behind(ticket)
                yield
                if outermost:
                    session.connection.exec_driver_sql("COMMIT")
            except BaseException:
                if outermost:
                    with suppress(
                        SQLAlchemyError
                    ):  # a lost connection or a full disk has rolled back already
                        session.connection.exec_driver_sql("ROLLBACK")
                raise
            finally:
                session.writing = not outermost

    def rows(self, statement: Executable, values: Mapping[str, Any] | None = None) -> list[Row]:
        with self.session() as session, session.busy, self._writer if statement.is_dml else nullcontext():
            result = session.connection.execute(statement, values)
            names = tuple(result.keys())
            return [dict(zip(names, row, strict=True)) for row in result.all()]

    def row(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Row | None:
        return next(iter(self.rows(statement, values)), None)

    def column(self, statement: Executable, values: Mapping[str, Any] | None = None) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(statement, values)]

    def change(self, statement: Executable, values: Mapping[str, Any] | Sequence[Row] | None = None) -> int:
        """Run a statement and count the rows it touched, which is how a compare-and-set learns that it won."""
        with self.session() as session, session.busy, self._writer:
            return session.connection.execute(statement, values).rowcount

    def scrub(self) -> bool:
        """Overwrite what deleted rows left on disk, where that is ours to do. False if it could not be done now."""
        return True

    def close(self) -> None:
        self.engine.dispose()

    @abstractmethod
    def insert(self, table: Table) -> Any:
        """An INSERT that offers ON CONFLICT."""

    @abstractmethod
    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """A lock that all processes respect, and that its holder's death releases. Gives whether it was got."""

    @abstractmethod
    def checkpointer(self, serde: "SerializerProtocol") -> "BaseCheckpointSaver[str]":
        """A checkpointer to use inside the current lock or session."""

    @abstractmethod
    def _queue_behind(self, ticket: str) -> None: ...
