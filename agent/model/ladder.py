"""The model ladder. Every model call goes through `Ladder.ask`, which pays for it and climbs when it fails."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from agent.model import prompts
from agent.model.endpoint import Endpoint
from core.errors import DeskError, Failed, Transient
from core.findings import Climb, Findings, Rung
from core.handoff import NeedsPerson
from core.request import Answer
from core.tracing import span
from tools.gate import explain
from tools.retry import REPAIRS, with_retries

MODELS: tuple[Rung, ...] = ("small", "strong")
RUNGS: tuple[Rung, ...] = ("floor", *MODELS)
logging.getLogger("instructor").setLevel(logging.CRITICAL)  # its errors are ours to report, once


def at_most(characters: int) -> Any:
    """Constrained decoding holds a model to this length, so it cannot ramble. No answer is refused for it."""
    return Field(json_schema_extra={"maxLength": characters})


class Reasoned(BaseModel):
    """What every model output begins with, so that the model thinks before it chooses."""

    reasoning: Annotated[str, at_most(240)]


Output = TypeVar("Output", bound=Reasoned)


class Ladder:
    def __init__(
        self, models: Mapping[Rung, Endpoint], save: Callable[[Findings], None] = lambda _: None
    ) -> None:
        """`save` stores what a turn has spent before each request, so that its budget survives a crash."""
        self.models, self._save = models, save

    def climb(self, findings: Findings, reason: str, among: Sequence[Rung] = MODELS) -> bool:
        """Move the turn to the next model up. False if only a person is left."""
        higher = RUNGS[RUNGS.index(findings.rung) + 1 :]
        above = [rung for rung in higher if rung in self.models and rung in among]
        if above:
            findings.rung = above[0]
            findings.climbs.append(Climb(to=above[0], reason=reason, dollars_before=findings.spent.dollars))
        return bool(above)

    def engage(self, findings: Findings, reason: str, among: Sequence[Rung] = MODELS) -> bool:
        """Climb to one of these rungs, unless the turn is on one. False if none has a model."""
        return findings.rung in among or self.climb(findings, reason, among)

    def take_over(self, answers: Sequence[Answer], findings: Findings, reason: str) -> bool:
        """Whether a model gets the whole message afresh, after these answers fell short. Each gets it once."""
        by_floor = [not answer.by_model for answer in answers]
        if all(by_floor):
            return self.engage(findings, reason)
        return self.climb(findings, reason) or any(by_floor)

    def ask(self, findings: Findings, schema: type[Output], prompt: str, **values: object) -> Output:
        messages = prompts.render(prompt, **values)
        while True:
            try:
                output = self._ask(self.models[findings.rung], findings, schema, prompt, messages)
            except (Transient, Failed) as fault:
                if not self.climb(findings, reason := f"The model gave no usable answer: {fault}."):
                    raise NeedsPerson(reason, "model_failure") from None
            else:
                findings.reasoning.append(output.reasoning[:500])
                return output

    def _ask(
        self,
        model: Endpoint,
        findings: Findings,
        schema: type[Output],
        name: str,
        messages: list[dict[str, str]],
    ) -> Output:
        import instructor
        from instructor.core.exceptions import IncompleteOutputException, InstructorRetryException
        from instructor.core.hooks import Hooks

        def create(**request: Any) -> Any:
            if len(request["messages"]) > len(messages):  # instructor is feeding an error back
                findings.charge("retries")
            return with_retries(
                lambda: self._request(model, findings, name, request), lambda: findings.charge("retries")
            )

        hooks = Hooks()
        hooks.on("parse:error", lambda error, **_: _note_invalid(error, findings))
        ask: Any = instructor.patch(create=create, mode=instructor.Mode.JSON_SCHEMA)
        try:
            # No `context=`: instructor would render the customer's text as a template.
            output: Output = ask(
                response_model=_prepared(schema), messages=messages, max_retries=REPAIRS, hooks=hooks
            )
        except IncompleteOutputException:
            raise Failed(f"{model.name} was cut off") from None
        except InstructorRetryException as error:
            if isinstance(error.__cause__, DeskError):
                raise error.__cause__ from None
            raise Failed(f"{model.name} kept giving invalid output") from None
        return output

    def _request(self, model: Endpoint, findings: Findings, name: str, request: dict[str, Any]) -> Any:
        spent = findings.spent
        spent.require(findings.budget, "tokens", "dollars", "seconds")
        model.hold_off()
        findings.charge("model_calls")
        self._save(findings)
        with span(name, "generation", input=request["messages"]) as traced:
            traced.update(model=model.name)
            asked = time.monotonic()
            with model.places:
                spent.queued += (started := time.monotonic()) - asked
                try:
                    completion = model.complete(**request)
                finally:
                    spent.seconds += time.monotonic() - started
            usage = getattr(completion, "usage", None)
            sent, received = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
            spent.prompt_tokens += sent
            spent.completion_tokens += received
            spent.dollars += (cost := model.cost(sent, received))
            said = [choice.message.content for choice in getattr(completion, "choices", None) or []]
            traced.update(output=said, prompt_tokens=sent, completion_tokens=received, cost=cost)
        return completion


@lru_cache(maxsize=64)
def _prepared(schema: type[Reasoned]) -> type:
    """A front for the schema. Given the class itself, instructor walks and derives it anew: 20 ms a call."""
    from instructor import ResponseSchema

    derived = schema.model_json_schema()
    members = {
        "model_json_schema": staticmethod(lambda: derived),
        "model_validate_json": staticmethod(schema.model_validate_json),
        "__module__": __name__,
    }
    return type(schema.__name__, (ResponseSchema,), members)


def _note_invalid(error: Exception, findings: Findings) -> None:
    if not isinstance(error, ValidationError):
        findings.caught("schema", "The model's output could not be read.")
    else:
        invented = any(each["type"] == "known_tool" for each in error.errors())
        findings.caught("known_tool" if invented else "schema", explain(error))
