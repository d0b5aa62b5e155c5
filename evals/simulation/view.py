"""What a request shows the simulated model, and how its move is written, for the desk and for the baseline."""

import json
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal

from agent.model.scripted import Request, ScriptedModel
from core.proposal import Call

_ITEM = re.compile(r"^\[(\S+)\] (.*?)(?=^\[\S+\] |^\nConversation:|\Z)", re.MULTILINE | re.DOTALL)
_STEP = re.compile(r'^- (\{"tool".*\}) (?:read|refused|failed): ', re.MULTILINE)


@dataclass(frozen=True)
class Shown:
    id: str  # how to cite it
    text: str
    article: str | None  # None for a tool's record


@dataclass(frozen=True)
class Move:
    kind: Literal["look", "resolve", "handoff", "file"]
    calls: tuple[Call, ...] = ()  # reads, or with "resolve" writes
    say: dict[str, Shown] = field(default_factory=dict)  # each sentence, and what it cites
    question: str | None = None


@dataclass(frozen=True)
class View:
    text: str  # all but the system prompt
    evidence: list[Shown]
    made: list[Call]
    may_look: bool = True


def desk_view(request: Request) -> View:
    text = request["messages"][1]["content"]
    evidence = [
        Shown(name, body.strip(), PurePosixPath(name.partition("#")[0]).name if "#" in name else None)
        for name, body in _ITEM.findall(text)
    ]
    made = [Call.model_validate_json(call) for call in _STEP.findall(text)]
    return View(text, evidence, made, '"look"' in json.dumps(request["response_format"]))


def for_desk(move: Move) -> dict[str, Any]:
    """The desk lets no model file mail, so the nearest that one can say is to hand off."""
    if move.kind == "look":
        calls = [call.model_dump() for call in move.calls]
        return {"reasoning": "Scripted.", "step": {"kind": "look", "calls": calls}}
    if move.kind == "resolve":
        say = {sentence: [source.id] for sentence, source in move.say.items()}
        return ScriptedModel.resolve(*((c.tool, c.args) for c in move.calls), say=say, question=move.question)
    return ScriptedModel.hand_off()


def baseline_view(request: Request) -> View:
    messages, evidence, made = request["messages"][1:], [], []
    for message in messages[1:]:
        if message["role"] == "assistant":
            made += [Call(**call) for call in json.loads(message["content"])["calls"]]
        elif (result := message["content"].removeprefix("Result: ")).startswith('[{"article"'):
            for passage in json.loads(result):
                evidence.append(
                    Shown(passage["article"], passage["text"], PurePosixPath(passage["article"]).stem)
                )
        elif not result.startswith("Error"):
            evidence.append(Shown("", result, None))
    return View("\n".join(message["content"] for message in messages), evidence, made)


def for_baseline(move: Move, view: View) -> dict[str, Any]:
    """The baseline calls its writes like any tool, and then finishes with their results in view."""
    calls = (
        list(move.calls) if move.kind == "look" else [call for call in move.calls if call not in view.made]
    )
    if not calls:
        outcome = move.kind if move.kind != "resolve" else "clarify" if move.question else "answer"
        articles: list[Any] = sorted({source.id for source in move.say.values() if source.article})
        reply = " ".join([*move.say, move.question or ""]).strip()
        calls = [Call(tool="Finish", args={"outcome": outcome, "reply": reply, "articles": articles})]
    return {"reasoning": "Scripted.", "calls": [call.model_dump() for call in calls]}
