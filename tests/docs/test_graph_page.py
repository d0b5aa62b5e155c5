import inspect

from deskhand import build_graph
from graph import build
from tests.demo import PETE


def picture(graph):
    lines = graph.get_graph().draw_mermaid(with_styles=False).replace("-.->", "-->").splitlines()
    kept = [line.replace("\t", "  ").rstrip(";") for line in lines if "handoff" not in line]
    return "\n".join(kept).replace("__start__", "START").replace("__end__", "END")


def test_the_picture_and_the_tour_are_those_of_the_compiled_graph(page):
    graph, tour = build_graph(), page("graph.md")
    assert f"```mermaid\n{picture(graph)}\n```" in tour.text, f"Put this in docs/graph.md:\n{picture(graph)}"
    nodes = set(graph.nodes) - {"__start__"}
    assert set(tour.rows("A tour")) == nodes
    handing_off = {edge.source for edge in graph.get_graph().edges if edge.target == "handoff"}
    assert handing_off == nodes - {"begin", "handoff"}


def test_the_graph_runs_alone_as_shown(page, run):
    assert "I have cancelled order LO-10880" in run(page("graph.md").example("alone.py"))


def test_a_node_is_added_as_shown(page, open_desk):
    tour, names = page("graph.md"), {}
    exec(tour.example("graph/nodes/vet.py"), names)
    diff = tour.example("graph/build.py").splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in diff if line[0] == sign) for sign in "-+")
    exec(inspect.getsource(build).replace(old, new), names)

    graph = names["build_graph"](services=open_desk().services)
    result = graph.invoke(
        {"messages": [("user", "How long is the warranty on a backpack?")], "customer": PETE}
    )
    assert result["handoff"].reason == "The reply mentions the warranty."
    assert build.version(graph) != build.version(build_graph())
