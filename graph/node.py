"""What every node shares: a step of the budget, a span in the trace, and one way to hand off."""

import time
from collections.abc import Callable
from dataclasses import replace

from core.handoff import NeedsPerson
from core.tracing import span
from graph.context import Services
from graph.state import State, Update

Node = Callable[[State, Services], Update]


def watched(node: Node, *, budgeted: bool) -> Node:
    """The node may write in `state.findings`, and may raise NeedsPerson from any depth."""

    def run(state: State, services: Services) -> Update:
        started = time.monotonic()
        findings = state.findings.draft()
        findings.path.append(node.__name__)
        before = state.findings.spent
        with span(node.__name__, "chain") as traced:
            try:
                if budgeted:
                    findings.spent.require(findings.budget, "seconds")
                    findings.charge("steps")
                update = node(replace(state, findings=findings), services)
            except NeedsPerson as stop:
                if stop.handoff.cause == "budget":
                    findings.caught("budget", stop.handoff.reason)
                update = {"handoff": stop.handoff, "move": None}
            noted = {
                name: added
                for name in ("signals", "catches", "climbs")
                if (added := getattr(findings, name)[len(getattr(state.findings, name)) :])
            }
            traced.update(output={**update, **noted})
        worked = time.monotonic() - started - (findings.spent.queued - before.queued)
        findings.spent.seconds = before.seconds + worked
        return {**update, "findings": findings}

    return run
