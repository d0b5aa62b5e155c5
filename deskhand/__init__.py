"""Deskhand's public API. These names are all that scripts and workspaces need."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agent.model.scripted import ScriptedModel as ScriptedModel
    from agent.procedures import Work as Work
    from agent.procedures import procedure as procedure
    from core.errors import DeskError as DeskError
    from core.errors import Failed as Failed
    from core.errors import Refused as Refused
    from core.errors import RuleBroken as RuleBroken
    from core.errors import SetupError as SetupError
    from core.errors import Transient as Transient
    from core.errors import Uncertain as Uncertain
    from core.handoff import NeedsPerson as NeedsPerson
    from core.message import Customer as Customer
    from core.settings import Settings as Settings
    from deskhand.desk import Desk as Desk
    from deskhand.reading.records import TurnRecord as TurnRecord
    from graph.build import build_graph as build_graph
    from graph.state import serializer as serializer
    from tools.adapters import McpServer as McpServer
    from tools.adapters import from_langchain as from_langchain
    from tools.tool import ToolContext as ToolContext
    from tools.tool import tool as tool
    from tools.toolkit import Access as Access

# Each is imported on first use, so that a command pays only for what it needs.
_PUBLIC = {
    "agent.procedures": ["Work", "procedure"],
    "core.errors": ["DeskError", "Failed", "Refused", "RuleBroken", "SetupError", "Transient", "Uncertain"],
    "core.handoff": ["NeedsPerson"],
    "core.message": ["Customer"],
    "core.settings": ["Settings"],
    "deskhand.desk": ["Desk"],
    "deskhand.reading.records": ["TurnRecord"],
    "agent.model.scripted": ["ScriptedModel"],
    "graph.build": ["build_graph"],
    "graph.state": ["serializer"],
    "tools.adapters": ["McpServer", "from_langchain"],
    "tools.tool": ["ToolContext", "tool"],
    "tools.toolkit": ["Access"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"deskhand has no name {name!r}. Its names are: {', '.join(__all__)}.")
        return getattr(import_module(_MODULE_OF[name]), name)


def _refuse_shadows() -> None:
    """Our packages have common names, so a user's own `agent.py` can be found first."""
    for package in ("agent", "core", "graph", "mail", "retrieval", "store", "tools"):
        spec, ours = find_spec(package), Path(__file__).resolve().parents[1] / package
        if spec and spec.origin and Path(spec.origin).resolve().parent != ours:
            raise ImportError(f"{spec.origin} hides Deskhand's own `{package}` package. Rename or move it.")


_refuse_shadows()
