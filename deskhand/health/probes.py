"""One stage of the floor, run on JSON lines by the code and defaults that the graph uses."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from core.errors import SetupError
from deskhand.parts import Parts


class _Text(BaseModel):
    text: str


class _Answered(BaseModel):
    question: str
    context: str
    answer: str


def probe_lines(parts: Parts, stage: str, lines: Iterable[bytes]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield json.dumps(_probe(parts, stage, line))
            except ValidationError as error:
                problem = error.errors()[0]
                raise SetupError(
                    f"Line {number}: {' '.join(map(str, problem['loc']))} {problem['msg']}."
                ) from None


def _probe(parts: Parts, stage: str, line: bytes) -> dict[str, Any]:
    if stage == "ground":
        given = _Answered.model_validate_json(line)
        verdict = parts.grounding.judge(given.question, given.context, given.answer)
        return {"supported": verdict.supported, "risk": verdict.risk}
    text = _Text.model_validate_json(line).text
    if stage == "triage":
        guess = parts.triage.classify(text)
        return {"label": guess.label, "confidence": guess.confidence, "sure": guess.sure}
    found = parts.knowledge.search(text)
    hits = [hit.model_dump(include={"id", "source", "text"}) for hit in found.hits]
    return {"hits": hits, "confidence": found.confidence, "sure": found.sure}
