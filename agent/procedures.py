"""A procedure is a known request as slots plus steps. It needs no model, and every call passes the gate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, overload

from agent.citing import cite, report
from agent.model import slots
from agent.model.ladder import Ladder
from core.errors import DeskError
from core.evidence import Claim
from core.findings import Findings
from core.handoff import Handoff, NeedsPerson
from core.message import Customer
from core.proposal import Call, Planned
from core.request import Answer, Request
from retrieval.knowledge import Knowledge
from tools.gate import Gate, Ruling
from tools.tool import Tool


@dataclass(frozen=True)
class Procedure:
    name: str  # the label in examples.jsonl that leads here
    steps: Callable[["Work"], None]
    covers: frozenset[str] = frozenset()


Steps = Callable[["Work"], None]


@overload
def procedure(steps: Steps, /) -> Procedure: ...
@overload
def procedure(*, label: str | None = None, covers: Sequence[str] = ()) -> Callable[[Steps], Procedure]: ...
def procedure(steps: Steps | None = None, /, *, label: str | None = None, covers: Sequence[str] = ()) -> Any:
    """Declare a function of `work` as the procedure for a label: by default, the function's own name.

    `covers` names procedures that this one makes needless when a message asks for both about one thing.
    """

    def declare(steps: Steps) -> Procedure:
        return Procedure(label or steps.__name__, steps, frozenset(covers))

    return declare(steps) if steps else declare


class Procedures:
    def __init__(
        self, declared: Sequence[Procedure], gate: Gate, knowledge: Knowledge, ladder: Ladder
    ) -> None:
        self.by_name = {each.name: each for each in declared}
        self.gate, self.knowledge, self.ladder = gate, knowledge, ladder

    def run(self, request: Request, findings: Findings) -> Answer | Handoff:
        """The answer, or why the floor cannot give one."""
        work = Work(request, findings, self)
        try:
            if request.topic not in self.by_name:
                work.unsure(f"The workspace no longer has the procedure {request.topic}.")
            self.by_name[request.topic].steps(work)
        except _Stop as stop:
            if stop.doubt:
                return stop.doubt
        return work.result()


class _Stop(DeskError):
    """Ends a procedure early: it has asked, met a refusal, or is in doubt."""

    def __init__(self, doubt: Handoff | None = None) -> None:
        self.doubt = doubt


class Work:
    """What a procedure works with: the request, the customer, the tools, and the reply so far."""

    def __init__(self, request: Request, findings: Findings, procedures: Procedures) -> None:
        self.request, self._findings, self._procedures = request, findings, procedures
        self._reports: list[Claim] = []
        self._actions: list[Planned] = []
        self._question: str | None = None
        self._record: str | None = None

    @property
    def customer(self) -> Customer:
        return self._findings.customer

    @property
    def texts(self) -> list[str]:
        """Where to look for a slot, nearest first: the answer to our question, the request, the rest."""
        request = self.request
        return [text for text in (request.answer, request.text, *request.around) if text]

    def read(self, tool: Tool, **args: Any) -> Any:
        """A read tool's result. If its rule refuses, the refusal is the reply and the procedure ends."""
        ruling = self._submit(tool, args)
        self._record = ruling.step.evidence
        return ruling.value

    def propose(self, tool: Tool, **args: Any) -> None:
        """Plan a write, and report it in the reply. If its rule refuses, the refusal is the reply instead."""
        ruling = self._submit(tool, args)
        if not ruling.planned:
            raise NeedsPerson(f"The procedure proposed {tool.name}, which is a read tool.", "tool_failure")
        self._actions.append(ruling.planned)
        self._reports.append(report(ruling, self._findings, self._procedures.knowledge))

    def say(self, text: str, *, article: str | None = None) -> None:
        """Add to the reply, citing the last record read and, if named, a help-centre article."""
        self._reports.append(cite(text, self._record, article, self._findings, self._procedures.knowledge))

    def choose(self, slot: str, options: Mapping[str, str], *, ask: str) -> str:
        """One key of `options`, which describe them: the only one, the model's choice, or ask the customer."""
        if len(options) == 1:
            return self._fill(slot, next(iter(options)))
        known = self.request.slots.get(slot)
        chosen = known if isinstance(known, str) and known in options else self._by_model(ask, options)
        return self._fill(slot, chosen) if chosen else self.ask(slot, "\n- ".join([ask, *options.values()]))

    def find(self, slot: str, shape: Callable[[str], str | None], *, ask: str) -> str:
        """A value that `shape` finds in the message, or in the model's excerpt of it; or ask the customer."""
        found = self.request.slots.get(slot) or next(filter(None, map(shape, self.texts)), None)
        found = found or shape(self._by_model(ask, {}) or "")
        return self._fill(slot, str(found)) if found else self.ask(slot, ask)

    def ask(self, slot: str, question: str) -> NoReturn:
        """End with a question. The customer's answer runs the procedure again; asked once in vain, it hands off."""
        if self.request.asked == slot:
            self.unsure(f"The customer was asked once for the {slot}, and it is still not clear.")
        self.request = self.request.model_copy(update={"asked": slot})
        self._question = question
        raise _Stop

    def unsure(self, why: str) -> NoReturn:
        """This is not the request that the procedure knows: leave it to a model or a person."""
        raise _Stop(Handoff(cause="not_understood", reason=why))

    def result(self) -> Answer | Handoff:
        if not (self._reports or self._question):
            return Handoff(
                cause="not_understood", reason=f"The procedure {self.request.topic} had nothing to say."
            )
        reports, actions = tuple(self._reports), tuple(self._actions)
        return Answer(request=self.request, reports=reports, actions=actions, question=self._question)

    def _submit(self, tool: Tool, args: dict[str, Any]) -> Ruling:
        ruling = self._procedures.gate.submit(Call(tool=tool.name, args=args), self._findings)
        if ruling.step.status != "refused":
            return ruling
        if not ruling.step.evidence:  # not a business rule: the procedure itself made a bad call
            self.unsure(ruling.step.result)
        self._reports.append(report(ruling, self._findings, self._procedures.knowledge))
        raise _Stop

    def _fill(self, slot: str, value: str) -> str:
        self.request = self.request.model_copy(update={"slots": self.request.slots | {slot: value}})
        return value

    def _by_model(self, question: str, options: Mapping[str, str]) -> str | None:
        message = "\n".join(filter(None, (self.request.context, self.request.answer)))
        return slots.by_model(message, question, options, self._procedures.ladder, self._findings)
