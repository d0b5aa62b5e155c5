"""A turn's tools as they answered at the time, for a replay. No tool here can write."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_type_hints

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from core.errors import Failed, RuleBroken
from core.findings import Step
from core.message import Customer
from core.proposal import Args, Call, Planned
from tools.gate import Gate
from tools.tool import Tool, ToolContext
from tools.toolkit import Toolkit


class NoClient:
    """Stands for a system that cannot be reached without secrets. Only a call with no record fails on it."""

    def __getattr__(self, name: str) -> Any:
        raise Failed("The turn has no record of this call, and a replay cannot reach the system itself")


class RecordedGate(Gate):
    """A write that was planned then is planned the same now: its check read a world that has since changed."""

    def __init__(self, toolkit: Toolkit, planned: Iterable[Planned]) -> None:
        super().__init__(toolkit)
        self._planned = list(planned)

    def plan(self, call: Call, customer: Customer, turn: str, *, edited: bool = False) -> Planned:
        same = (each for each in self._planned if (each.tool, each.args) == (call.tool, call.args))
        return next(same, None) or super().plan(call, customer, turn, edited=edited)


def recorded(tool: Tool, steps: Iterable[Step]) -> Tool:
    """The tool, giving its recorded result or refusal to a call that it had then."""
    own = [step for step in steps if step.call.tool == tool.name and step.evidence]

    def then(args: dict[str, Any]) -> Step | None:
        spelled: Args = tool.arguments.model_construct(**args).model_dump(mode="json")
        step = next((step for step in own if step.call.args == spelled), None)
        if step and step.status == "refused":
            raise RuleBroken(step.result)
        return step

    def check(ctx: ToolContext, **args: Any) -> Any:
        live: Callable[..., Any] | None = tool.hooks.get("check")
        step = then(args)
        return live(ctx, **args) if live and not (step and step.status == "read") else None

    def run(ctx: ToolContext, **args: Any) -> Any:
        if tool.risk != "read":
            raise Failed("A replay writes nothing.")
        if step := then(args):
            # A result that was cut short, or no longer fits the tool's type, is looked up afresh.
            with suppress(ValidationError, PydanticUserError):
                return _typed(step.result, get_type_hints(tool.run).get("return", Any))
        return tool.run(ctx, **args)

    check.__doc__ = tool.hooks["check"].__doc__ if "check" in tool.hooks else None
    return replace(tool, run=run, hooks=tool.hooks | {"check": check})


def _typed(result: str, kind: Any) -> Any:
    """The gate recorded a string as it was, and anything else as JSON."""
    adapter = TypeAdapter[Any](kind)
    try:
        return result if kind is str else adapter.validate_json(result)
    except ValidationError:
        return adapter.validate_python(result)
