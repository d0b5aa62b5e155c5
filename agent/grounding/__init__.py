"""Keep the claims that their citations support."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from agent import sentences
from agent.grounding import support
from agent.grounding.contradictions import Fault, faults
from agent.grounding.promises import is_courtesy, unbacked_promise
from agent.grounding.source import Statement, read
from agent.grounding.wording import plain
from core.confidence import Band, Signal
from core.evidence import Claim, Evidence
from retrieval.embed import Embedder

__all__ = ["Checked", "Dropped", "Grounding", "Verdict"]

# Conformal cut-offs on risk; docs/grounding.md says what each promises.
DROP_ABOVE = 0.244  # for one sentence
DOUBT_ABOVE = 0.25  # for a whole answer

_LONGEST_SENTENCE = 1200  # characters; the exact checks compare every clause with every other
_STEP = re.compile(r"^\W*(?:step|option|method) \d+\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Verdict:
    supported: bool  # nothing would be dropped, and nobody would need to look
    risk: float


@dataclass(frozen=True)
class Dropped:
    claim: Claim
    why: str


@dataclass(frozen=True)
class Checked:
    kept: list[Claim]
    dropped: list[Dropped]
    signal: Signal


@dataclass(frozen=True)
class SentenceCheck:
    """What the check made of one sentence that is neither a quotation nor a courtesy."""

    novelty: float
    fault: Fault | None

    @property
    def broken(self) -> bool:
        return bool(self.fault and self.fault.certain)

    @property
    def risk(self) -> float:
        return support.risk(self.novelty, self.broken)

    @property
    def fails(self) -> bool:
        return self.broken or self.risk > DROP_ABOVE

    @property
    def why(self) -> str:
        return self.fault.why if self.fault else "It says more than the cited text does."


class Grounding:
    def __init__(self, embedder: Embedder) -> None:
        self._vocabulary = support.Vocabulary(embedder)

    def check(self, claims: Sequence[Claim], evidence: Mapping[str, Evidence], *, question: str) -> Checked:
        """Sort a draft's claims. A claim goes whole if any sentence of it fails."""
        kept, dropped, remaining = [], [], []
        for claim in claims:
            checks = self.examine(claim, evidence, question)
            if failed := [check for check in checks if check.fails]:
                dropped.append(Dropped(claim, failed[0].why))
            else:
                kept.append(claim)
                remaining += checks
        risk = together(check.risk for check in remaining)
        doubtful = risk > DOUBT_ABOVE or any(check.fault for check in remaining)
        note = "Each statement is supported by what it cites."
        if dropped:
            note = f"Dropped {len(dropped)} of {len(claims)} statements. {dropped[0].why}"
        elif doubtful:
            worst = max(remaining, key=lambda check: (bool(check.fault), check.risk))
            note = f"A statement is in doubt. {worst.why}"
        hollow = bool(dropped) and not any(claim.cites for claim in kept)
        band: Band = "low" if hollow else "middling" if dropped or doubtful else "sure"
        signal = Signal(name="grounding", band=band, note=note, value=0 if hollow else 1 - risk)
        return Checked(kept, dropped, signal)

    def judge(self, question: str, context: str, answer: str) -> Verdict:
        """The same check, of an answer that cites one text throughout."""
        cited = Evidence(id="context", source="context", text=context)
        checks = self.examine(Claim(text=answer, cites=(cited.id,)), {cited.id: cited}, question)
        risk = together(check.risk for check in checks)
        return Verdict(risk <= DOUBT_ABOVE and not any(each.fault or each.fails for each in checks), risk)

    def examine(self, claim: Claim, evidence: Mapping[str, Evidence], question: str) -> list[SentenceCheck]:
        if unknown := [cite for cite in claim.cites if cite not in evidence]:
            return [SentenceCheck(1, Fault(f"It cites {unknown[0]}, which was not retrieved in this turn."))]
        cited = [evidence[cite] for cite in claim.cites]
        sources = [read(each.text, each.title, each.source is None) for each in cited]
        if any(source.quotes(claim.text) for source in sources):
            return []
        statements = [statement for source in sources for statement in source.statements]
        found = (
            self._weigh(_STEP.sub("", plain(sentence)), statements, plain(question))
            for sentence in sentences.split(claim.text)
            if not any(source.quotes(sentence) for source in sources)
        )
        return [check for check in found if check]

    def _weigh(self, sentence: str, cited: Sequence[Statement], question: str) -> SentenceCheck | None:
        if len(sentence) > _LONGEST_SENTENCE:
            return SentenceCheck(1, Fault("It is too long a sentence to check."))
        new = self._vocabulary.new_words(sentence, cited, question) if cited else {}
        if why := unbacked_promise(sentence, cited, new):
            return SentenceCheck(support.novelty(sentence, new), Fault(why))
        if is_courtesy(sentence, question):
            return None
        if not cited:
            return SentenceCheck(1, Fault("It states something and cites nothing."))
        worst = max(faults(sentence, cited, question, new), key=lambda fault: fault.certain, default=None)
        return SentenceCheck(support.novelty(sentence, new), worst)


def together(risks: Iterable[float]) -> float:
    """The risk of an answer. Its worst sentence counts most, yet several weak ones add up."""
    return float((1 - math.prod(1 - risk**1.5 for risk in risks)) ** (1 / 1.5))
