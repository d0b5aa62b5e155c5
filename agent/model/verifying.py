"""Checking an answer before anyone sees it. The free checks come first; the paid ones can only lower trust."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from agent import confidence
from agent.citing import citable
from agent.grounding import Grounding
from agent.model.ladder import MODELS, Ladder, Reasoned, at_most
from agent.model.thinking import Intent, Thinking
from agent.requests import merge
from core.confidence import Signal
from core.evidence import Claim
from core.findings import Findings
from core.handoff import Handoff, NeedsPerson
from core.proposal import Call
from core.request import Answer
from core.tracing import span
from core.voice import cited
from retrieval.embed import Embedder

SAME_MEANING = 0.75  # cosine above which two replies with the same sources and figures count as one


class Critique(Reasoned):
    flaw: Annotated[str, at_most(240)] | None


@dataclass(frozen=True)
class Verified:
    answers: list[Answer]  # without the claims that were dropped
    signals: list[Signal]  # all of the turn's

    @property
    def doubt(self) -> Handoff | None:
        if confidence.band(self.signals) != "low":
            return None
        ungrounded = any(signal.name == "grounding" and signal.band == "low" for signal in self.signals)
        return Handoff(
            cause="ungrounded" if ungrounded else "unsure", reason=" ".join(confidence.doubts(self.signals))
        )


class Verifier:
    def __init__(self, grounding: Grounding, thinking: Thinking, ladder: Ladder, embedder: Embedder) -> None:
        self._grounding, self._thinking, self._ladder, self._embedder = grounding, thinking, ladder, embedder

    def verify(self, answers: Sequence[Answer], findings: Findings) -> Verified:
        """Check each answer, and then the reply that they make together."""
        kept, signals = list(answers), list(findings.signals)
        for position, answer in enumerate(answers):
            kept[position], found = self._check(answer, kept[:position] + kept[position + 1 :], findings)
            signals += [signal for signal in found if signal not in signals]
        if confidence.band(signals) != "low" and (flaw := self._criticise(kept, signals, findings)):
            findings.caught("critic", flaw)
            signals.append(Signal(name="agreement", band="low", note=f"A second look found a flaw: {flaw}"))
        return Verified(kept, signals)

    def supported(self, answers: Sequence[Answer], findings: Findings) -> list[Answer]:
        """The free check alone, for the draft of a turn that may have stopped before `verify` was through."""
        scrap = findings.draft()
        return [self._ground(answer, scrap)[0] if answer.by_model else answer for answer in answers]

    def _check(
        self, answer: Answer, others: Sequence[Answer], findings: Findings
    ) -> tuple[Answer, list[Signal]]:
        grounded, signals = self._ground(answer, findings)
        if not answer.by_model:
            return grounded, signals
        plausibility = confidence.plausibility(answer, findings)
        if confidence.band([*signals, plausibility]) == "low":
            return grounded, [*signals, plausibility]
        agreement, wordings = self._resample(grounded, others, findings)
        if agreement.band != "sure":
            findings.caught("agreement", agreement.note)
        # Samples that agree may still differ in what they leave out, so the one that says most is used.
        for claims in wordings:
            if len(claims) > len(grounded.claims):
                fuller = self._ground(answer.model_copy(update={"claims": claims}), findings)
                if len(fuller[0].claims) == len(claims):
                    grounded, signals = fuller
                    note = "Asked again, the model added a statement."
                    agreement = agreement.model_copy(update={"band": "middling", "note": note})
        return grounded, [*signals, plausibility, agreement]

    def _ground(self, answer: Answer, findings: Findings) -> tuple[Answer, list[Signal]]:
        if not answer.claims:
            return answer, []
        with span("grounding", "guardrail") as traced:
            checked = self._grounding.check(answer.claims, citable(findings), question=answer.request.text)
            traced.update(metadata={"kept": len(checked.kept), "dropped": len(checked.dropped)})
        for dropped in checked.dropped:
            findings.caught("grounding", f"Dropped “{dropped.claim.text}”: {dropped.why}")
        answer, signal = answer.model_copy(update={"claims": tuple(checked.kept)}), checked.signal
        if not any(claim.cites for claim in checked.kept):
            if not (answer.actions or answer.question):
                signal = Signal(
                    name="grounding", band="low", note="No sentence of the draft had a source to support it."
                )
            elif not checked.dropped:
                return answer, []
        return answer, [signal]

    def _resample(
        self, answer: Answer, others: Sequence[Answer], findings: Findings
    ) -> tuple[Signal, list[tuple[Claim, ...]]]:
        """Ask again, and a third time only if the second answer differs. Also gives the wordings that agree."""
        clusters, wordings = [0], []
        meanings: list[Intent | None] = [Intent(calls=tuple(answer.actions), answer=answer)]
        while len(clusters) < (2 if len(meanings) == 1 else 3):
            sample = self._thinking.next_move(answer.request, others, findings, may_look=False)
            same = next(
                (n for n, meaning in enumerate(meanings) if self._agree(meaning, sample, findings)), None
            )
            clusters.append(len(meanings) if same is None else same)
            if same is None:
                meanings.append(sample)
            elif same == 0 and sample and sample.answer:
                wordings.append(sample.answer.claims)
        return confidence.agreement(clusters), wordings

    def _agree(self, one: Intent | None, other: Intent | None, findings: Findings) -> bool:
        if not (one and one.answer and other and other.answer):
            return not one and not other
        first, second = one.answer, other.answer
        if _work(one.calls) != _work(other.calls) or bool(first.question) != bool(second.question):
            return False
        sources = [
            {
                findings.evidence[c].source or c
                for claim in each.claims
                for c in claim.cites
                if c in findings.evidence
            }
            for each in (first, second)
        ]
        if not any(sources) or (one.calls and not all(sources)):
            return True  # what is said beside the same actions is optional
        texts = [" ".join(claim.text for claim in each.claims) for each in (first, second)]
        ours, theirs = (set(re.findall(r"\d+", text)) for text in texts)
        vectors = self._embedder.embed(texts)
        figures_fit = ours <= theirs or theirs <= ours
        return (
            bool(sources[0] & sources[1]) and figures_fit and float(vectors[0] @ vectors[1]) >= SAME_MEANING
        )

    def _criticise(
        self, answers: Sequence[Answer], signals: Sequence[Signal], findings: Findings
    ) -> str | None:
        """One model call on the whole reply, paid for only where a mistake is likely."""
        # A small model finds flaws in right replies, so only the strong one may overrule the floor.
        critics = MODELS if any(answer.by_model for answer in answers) else MODELS[-1:]
        if not (why := _worth_a_look(answers, signals)) or not self._ladder.engage(findings, why, critics):
            return None
        records = [item for item in citable(findings).values() if item.source is None]
        passages = [item for item in cited(answers, findings.evidence) if item.source]
        whole = merge([answer.request for answer in answers])
        said = [claim.text for answer in answers for claim in (*answer.reports, *answer.claims)]
        try:
            return self._ladder.ask(
                findings,
                Critique,
                "critic",
                # The floor's claims are the passages themselves.
                evidence=records + passages if any(answer.by_model for answer in answers) else records,
                message="\n".join(filter(None, (whole.context, whole.answer))),
                reply=" ".join([*said, *(answer.question or "" for answer in answers)]).strip(),
            ).flaw
        except NeedsPerson as stop:
            if stop.handoff.cause != "model_failure" or any(answer.by_model for answer in answers):
                raise
            return None  # during an outage the floor's reply stands, as it would with no model


def _worth_a_look(answers: Sequence[Answer], signals: Sequence[Signal]) -> str | None:
    if doubts := confidence.doubts(signals):
        return doubts[0]
    if len(answers) > 1 or (
        answers[0].claims and not answers[0].by_model and "\n" in answers[0].request.text
    ):
        return "The message holds several requests, and one may have been missed."
    if answers[0].question and not answers[0].by_model:
        return "The reply asks for a detail that the message may already give."
    doubt = answers[0].request.doubt
    return doubt.reason if doubt and doubt.cause == "not_covered" else None


def _work(calls: Sequence[Call]) -> set[tuple[str, tuple[str, ...]]]:
    """Calls as their words, so that case, punctuation and order do not count as disagreement."""
    return {(call.tool, tuple(sorted(re.findall(r"\w+", str(call.args).casefold())))) for call in calls}
