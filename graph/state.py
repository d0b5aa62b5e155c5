"""The working set of one turn. The transcript stays in the store, so checkpoints do not grow with it."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, cast

from langchain_core.messages import AnyMessage
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph.message import add_messages
from pydantic import TypeAdapter

from agent.model.thinking import Intent
from core.findings import Findings
from core.handoff import Handoff
from core.request import Answer, Request

Update = dict[str, Any]
STORED_TYPES = (Answer, Findings, Handoff, Intent, Request)  # all that a checkpointer may rebuild


@dataclass
class Input:
    """A desk gives `turn`. Whoever runs the graph alone gives `messages`."""

    turn: str | None = None  # its ID in the store
    messages: Annotated[list[AnyMessage], add_messages] = field(default_factory=list)
    customer: str | None = None  # the address of who wrote `messages`, as the caller has verified


@dataclass
class State(Input):
    heard: str | None = None  # the ID of the last of `messages` that a turn took up
    findings: Findings = None  # type: ignore[assignment]  # `begin` loads it
    requests: list[Request] = field(default_factory=list)  # still open, in order
    answers: list[Answer] = field(default_factory=list)
    guess: Answer | None = None  # the best try, with no model, at a question that it could not answer
    move: Intent | None = None  # the model's, between `think` and `call_tool`
    reply: str | None = None
    filing_reason: str | None = None  # why the message needs no reply
    handoff: Handoff | None = None
    decision: Literal["waiting", "approved", "void"] | None = None  # where the turn's proposal stands

    def __post_init__(self) -> None:
        """A checkpointer that does not know our types, such as a parent graph's, returns them as plain dicts."""
        for each in fields(self):
            value = getattr(self, each.name)
            if any(isinstance(item, dict) for item in (value if isinstance(value, list) else [value])):
                setattr(self, each.name, TypeAdapter(cast(Any, each.type)).validate_python(value))

    def settle(self, result: Answer | Handoff) -> Update:
        """Take the first request off the list with its answer, or leave it open with the floor's doubt."""
        request, *rest = self.requests
        if isinstance(result, Answer):
            return {"requests": rest, "answers": [*self.answers, result]}
        return {"requests": [*rest, request.model_copy(update={"route": "open", "doubt": result})]}


def serializer() -> JsonPlusSerializer:
    """For a checkpointer: it rebuilds the state's types and no others."""
    return JsonPlusSerializer(allowed_msgpack_modules=STORED_TYPES)
