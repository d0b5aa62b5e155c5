"""Mistakes in a workspace, each with its file and cause. They are looked for once, when it is loaded."""

import ast
import inspect
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.procedures import Procedure
from agent.triage.examples import label_key, load_examples
from core.proposal import OWN_TOOLS
from tools.mistakes import cannot_take, mistakes
from tools.tool import Tool
from tools.toolkit import search_help_centre

if TYPE_CHECKING:
    from deskhand.workspace import Workspace

_TAKEN = (*OWN_TOOLS, search_help_centre.name)
_CITING = ("tool", "from_langchain", "RuleBroken", "say")  # the calls that take `article=`


def inspect_workspace(workspace: "Workspace") -> Iterator[str]:
    toolkit = workspace.folder / "toolkit.py"
    for name, argument in (("connect", "access"), ("identify", "ctx")):
        if (hook := workspace.hook(name)) and (why := cannot_take(hook, argument)):
            yield f"{_place(hook, toolkit)}: {name} {why}."
    yield from _tools(workspace.declared(Tool), toolkit)
    labels = {label_key(example.label) for example in load_examples(workspace.folder)}
    yield from _procedures(workspace, labels, toolkit)
    yield from _misspelt_labels(workspace, labels)
    articles = _article_names(workspace.folder / "knowledge")
    for file in workspace.loaded_files:
        tree = ast.parse(file.read_bytes())
        for line, cause in (*_redefined(tree), *_unknown_articles(tree, articles)):
            yield f"{file}, line {line}: {cause}"


def _tools(tools: list[Tool], toolkit: Path) -> Iterator[str]:
    names = [*_TAKEN]
    for tool in tools:
        taken = ["another tool has that name. Rename one."] if tool.name in names else []
        yield from (
            f"{_place(tool.run, toolkit)}: Tool {tool.name}: {why}" for why in (*taken, *mistakes(tool))
        )
        names.append(tool.name)


def _procedures(workspace: "Workspace", labels: set[str], toolkit: Path) -> Iterator[str]:
    procedures = workspace.declared(Procedure)
    triage, names = workspace.config.triage, [label_key(each.name) for each in procedures]
    for position, (each, name) in enumerate(zip(procedures, names, strict=True)):
        about = f"{_place(each.steps, toolkit)}: Procedure {each.name}"
        if why := cannot_take(each.steps, "work"):
            yield f"{about} {why}."
        if name in names[:position]:
            yield f"{about}: another procedure has that label. Give one a `label=` of its own."
        if name not in labels:
            yield f'{about} has no examples, so nothing leads to it. Label some "{each.name}" in examples.jsonl.'
        if name in map(label_key, triage.person | triage.file):
            yield f"{about} can never run: desk.toml lists its label under [triage]. Take it out of one."
        if unknown := sorted(each.covers - {other.name for other in procedures}):
            yield f"{about} covers {', '.join(unknown)}, which is no procedure's label."


def _misspelt_labels(workspace: "Workspace", labels: set[str]) -> Iterator[str]:
    """The examples of a misspelt label would pass for questions, and be answered."""
    listed = set(map(label_key, workspace.config.triage.person | workspace.config.triage.file))
    loose = labels - listed - {label_key(each.name) for each in workspace.declared(Procedure)}
    for name in sorted(listed - labels):
        for meant in get_close_matches(name, loose, n=1, cutoff=0.85):
            yield f'{workspace.folder / "desk.toml"}: no example is labelled "{name}". Did you mean "{meant}"?'


def _redefined(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Python lets a later function replace an earlier one of its name, so a tool would vanish without a word."""
    first: dict[str, int] = {}
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            first |= {alias.asname or alias.name: node.lineno for alias in node.names}
        elif isinstance(node, ast.FunctionDef) and node.name != "_":
            if node.name in first:
                yield node.lineno, f"{node.name} replaces the one of line {first[node.name]}. Rename one."
            if not any(ast.unparse(each).endswith("overload") for each in node.decorator_list):
                first[node.name] = node.lineno


def _unknown_articles(tree: ast.Module, articles: set[str]) -> Iterator[tuple[int, str]]:
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and getattr(call.func, "attr", getattr(call.func, "id", "")) in _CITING:
            for keyword in call.keywords:
                match keyword:
                    case ast.keyword("article", ast.Constant(str(name))) if name not in articles:
                        yield keyword.lineno, f"knowledge/ has no article {name!r}. Add it, or mend the name."


def _article_names(folder: Path) -> set[str]:
    paths = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
    return {name for path in paths for name in (path.as_posix(), path.with_suffix("").as_posix(), path.stem)}


def _place(function: Any, toolkit: Path) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code and Path(code.co_filename).is_relative_to(toolkit.parent):
        return f"{code.co_filename}, line {code.co_firstlineno}"
    return str(toolkit)
