"""The graph. Each node is a file in `nodes/`, and each router a function in `routing.py`."""

import hashlib
from collections.abc import Callable
from dataclasses import fields
from typing import Any, get_args, get_type_hints

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from core.errors import SetupError
from graph import routing
from graph.context import Services
from graph.node import Node, watched
from graph.nodes.begin import begin
from graph.nodes.call_tool import call_tool
from graph.nodes.compose import compose
from graph.nodes.execute import execute
from graph.nodes.ground import ground
from graph.nodes.handoff import handoff
from graph.nodes.next_request import next_request
from graph.nodes.plan import plan
from graph.nodes.procedure import procedure
from graph.nodes.retrieve import retrieve
from graph.nodes.review import review
from graph.nodes.screen import screen
from graph.nodes.think import think
from graph.nodes.triage import triage
from graph.standalone import knowing_our_types, locked
from graph.state import Input, State, Update

Graph = CompiledStateGraph[State, Services, Any, Any]


def build_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None, services: Services | None = None
) -> Graph:
    """Pass the services as `context=` on each run or, where a run cannot carry them, once here."""
    graph = StateGraph(State, input_schema=Input, context_schema=None if services else Services)

    def bound(node: Node) -> Any:
        def run(state: State, runtime: Runtime[Services]) -> Update:
            if not (context := services or runtime.context):
                raise SetupError("Pass `context=desk.services` on every run of the graph, a resume too.")
            return node(state, context)

        return run

    def add(node: Node, then: str | Callable[[State], str], *, budgeted: bool = True) -> None:
        """`then` is the next node, or a router whose return type lists them. Any node can hand off instead."""

        def route(state: State) -> str:
            return "handoff" if state.handoff else then if isinstance(then, str) else then(state)

        ends = [then] if isinstance(then, str) else get_args(get_type_hints(then)["return"])
        graph.add_node(node.__name__, bound(watched(node, budgeted=budgeted)))
        graph.add_conditional_edges(node.__name__, route, [*ends, "handoff"])

    graph.add_node("begin", bound(begin)).add_edge(START, "begin")
    graph.add_conditional_edges("begin", routing.after_begin)

    # Understand, and work each request.
    add(screen, routing.after_screen)
    add(triage, routing.after_triage)
    add(next_request, routing.after_next_request)
    add(procedure, routing.after_floor)
    add(retrieve, routing.after_floor)
    add(think, routing.after_think)
    add(call_tool, routing.after_call_tool)

    # Check, and write the reply.
    add(ground, routing.after_ground)
    add(compose, "plan")

    # Decide and act. A spent budget must not stop approved work, or the handoff itself.
    # `locked` matters only when the graph runs without a desk.
    add(plan, routing.after_plan, budgeted=False)
    add(locked(review), routing.after_review, budgeted=False)
    add(locked(execute), END, budgeted=False)
    graph.add_node("handoff", bound(watched(locked(handoff), budgeted=False))).add_edge("handoff", END)

    return graph.compile(checkpointer and knowing_our_types(checkpointer), name="deskhand")


def version(graph: Graph) -> str:
    """Changes with the nodes, the edges or the state: a checkpoint of another version cannot be trusted."""
    edges = {name: [branch.ends for branch in each.values()] for name, each in graph.builder.branches.items()}
    shape = (sorted(graph.nodes), edges, [field.name for field in fields(State)])
    return hashlib.sha256(repr(shape).encode()).hexdigest()[:12]
