"""A workspace's tools, and its way to the systems behind them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any

from core.evidence import Evidence
from core.message import Customer
from tools.tool import Tool, ToolContext, tool


@dataclass(frozen=True)
class Access:
    """What a toolkit's `connect` is given. In a rehearsal (an eval, a drill, a replay) there are no secrets."""

    home: Path
    write: bool = False
    rehearsal: bool = False
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)


@tool(risk="read")
def search_help_centre(ctx: ToolContext, query: str) -> list[Evidence]:
    """Search the help centre in other words. Not needed when the passages already answer the question."""
    return ctx.search(query)


class Toolkit:
    def __init__(
        self,
        tools: Iterable[Tool],
        *,
        connect: Callable[[bool], Any],
        search: Callable[[str], list[Evidence]],
        identify: Callable[[ToolContext], Customer | None] | None = None,
        rehearsal: bool = False,
    ) -> None:
        self.tools = {each.name: each for each in (*tools, search_help_centre)}
        self._connect, self._search, self._identify = connect, search, identify
        self._rehearsal = rehearsal
        self._clients: dict[bool, Any] = {}
        self._connecting = Lock()

    @property
    def lookups(self) -> list[Tool]:
        """The read tools that need no arguments: between them, the customer's records."""
        reads = (each for each in self.tools.values() if each.risk == "read")
        return [
            t for t in reads if not any(field.is_required() for field in t.arguments.model_fields.values())
        ]

    def context(self, customer: Customer, *, write: bool = False, **rest: Any) -> ToolContext:
        """Only the executor asks for `write`."""
        with self._connecting:
            if write not in self._clients:
                self._clients[write] = self._connect(write)
        return ToolContext(customer, self._clients[write], self._search, rehearsal=self._rehearsal, **rest)

    def identify(self, address: str, name: str = "") -> Customer:
        """The business's record of a sender, or a stranger by that name."""
        stranger = Customer(address=address, name=name)
        record = self._identify(self.context(stranger)) if self._identify else None
        return record.model_copy(update={"address": address, "known": True}) if record else stranger
