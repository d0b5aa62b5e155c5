"""The tool loop: show a model what is known, and take its next move through the gate."""

from collections.abc import Callable, Sequence
from functools import cache

from pydantic import BaseModel

from agent.citing import citable, report
from agent.model.ladder import Ladder
from agent.model.moves import HandOff, Move, Resolve, move_schema
from core.evidence import Claim
from core.findings import Findings
from core.handoff import NeedsPerson
from core.proposal import Call
from core.request import Answer, Request
from core.ticket import Entry
from core.voice import Voice
from retrieval.embed import Embedder
from retrieval.knowledge import Knowledge
from tools.gate import Gate
from tools.tool import Tool
from tools.toolkit import search_help_centre

MOST_TOOLS = 8  # of each kind, in one prompt
PASSAGES = 4  # for each request
CONVERSATION = 24_000  # characters, newest first


class Intent(BaseModel, frozen=True):
    """A model's move, on its way to the gate: look-ups, or actions with the answer that they belong to."""

    calls: tuple[Call, ...]
    answer: Answer | None = None


class Thinking:
    def __init__(
        self,
        ladder: Ladder,
        gate: Gate,
        knowledge: Knowledge,
        embedder: Embedder,
        voice: Voice,
        transcript: Callable[[str], list[Entry]],
    ) -> None:
        self._ladder, self._gate, self._knowledge, self._embedder = ladder, gate, knowledge, embedder
        self._voice, self._transcript = voice, transcript
        self._tools = gate.toolkit.tools
        self._schema = cache(
            lambda *kinds, may_pass: move_schema(
                *([self._tools[name] for name in kind] for kind in kinds), may_pass=may_pass
            )
        )

    def prepare(self, requests: Sequence[Request], findings: Findings) -> None:
        """Fetch what any model would ask for first, which saves it the round trips."""
        called = {step.call.tool for step in findings.steps}
        for tool in self._nearest(self._gate.toolkit.lookups, requests[0]):
            if tool.name not in called:
                self._gate.submit(Call(tool=tool.name), findings)
        for request in requests:
            findings.add(*self._knowledge.search(request.text, limit=PASSAGES).hits)

    def next_move(
        self, request: Request, settled: Sequence[Answer], findings: Findings, *, may_look: bool = True
    ) -> Intent | None:
        """None if the model hands off."""
        reads, writes = self._offered(request, findings)
        move: Move = self._ladder.ask(
            findings,
            self._schema(
                tuple(tool.name for tool in reads if may_look),
                tuple(tool.name for tool in writes),
                may_pass=bool(settled),
            ),
            "think",
            voice=self._voice,
            reads=reads,
            writes=writes,
            evidence=citable(findings).values(),
            conversation=self._conversation(findings.ticket),
            settled=settled,
            steps=[step for step in findings.steps if step.by_model and step.status != "planned"],
            notes=[
                *findings.precedents,
                *(f"An earlier try fell short. {c.reason}" for c in findings.climbs[1:]),
                *(
                    f"An earlier draft had a flaw: {c.detail!r}"
                    for c in findings.catches
                    if c.guard == "critic"
                ),
            ],
        )
        if isinstance(move.step, HandOff):
            return None
        if not isinstance(step := move.step, Resolve):
            return Intent(calls=move.calls)
        answer = Answer(
            request=request,
            claims=tuple(
                Claim(text=sentence.text, cites=tuple(sentence.cites)) for sentence in step.sentences
            ),
            question=step.question or None,
            language=None
            if (step.language or "").casefold() in ("", self._voice.language.casefold())
            else step.language,
            by_model=True,
        )
        return Intent(calls=move.calls, answer=answer)

    def carry_out(self, intent: Intent, findings: Findings) -> Answer | None:
        """Put the calls to the gate. There is an answer only if the model gave one and every action passed."""
        calls = {call.model_dump_json(): call for call in intent.calls}.values()
        rulings = [self._gate.submit(call, findings, by_model=True) for call in calls]
        planned = tuple(ruling.planned for ruling in rulings if ruling.planned)
        if intent.answer is None or len(planned) < len(rulings):
            return None
        if intent.answer.question and intent.answer.request.asked:
            raise NeedsPerson(
                "The customer was asked once, and the request is still not clear.", "not_understood"
            )
        reports = tuple(report(ruling, findings, self._knowledge) for ruling in rulings)
        return intent.answer.model_copy(update={"actions": planned, "reports": reports})

    def _offered(self, request: Request, findings: Findings) -> tuple[list[Tool], list[Tool]]:
        """The read and the write tools. Offered a look-up that is already in its evidence, a model loops on it."""
        fetched = {step.call.tool for step in findings.steps if step.evidence and not step.call.args}
        own = [tool for tool in self._tools.values() if tool is not search_help_centre]
        reads = [tool for tool in own if tool.risk == "read" and tool.name not in fetched]
        writes = [tool for tool in own if tool.risk != "read"]
        return [*self._nearest(reads, request), search_help_centre], self._nearest(writes, request)

    def _nearest(self, tools: list[Tool], request: Request) -> list[Tool]:
        """The few tools nearest to the message, in the order of their declaration."""
        if len(tools) <= MOST_TOOLS:
            return tools
        vectors = self._embedder.embed([request.context, *(tool.signature() for tool in tools)])
        return [tools[i] for i in sorted((vectors[1:] @ vectors[0]).argsort()[-MOST_TOOLS:])]

    def _conversation(self, ticket: str) -> list[dict[str, str]]:
        shown: list[dict[str, str]] = []
        room = CONVERSATION
        for entry in reversed(self._transcript(ticket)):
            # Our own mail is marked as an automatic reply, so its kind says nothing.
            written = entry.author == "agent" or entry.message.kind in ("human", "list")
            if written and entry.author != "note" and room > 0:
                text = f"{entry.message.subject}\n{entry.message.text}".strip()[:CONVERSATION]
                shown.insert(0, {"author": "customer" if entry.author == "customer" else "us", "text": text})
                room -= len(text)
        return shown
