"""What is learned from one version of the examples: what a clause does, and what a request is about."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agent.triage.calibration import Curve, Point
from agent.triage.classifier import Classifier
from agent.triage.clauses import body_and_footer
from agent.triage.examples import Example, load_examples
from agent.triage.roles import ASKS, ASKS_A_QUESTION, FORBIDDING, GENERAL_EXAMPLES, QUESTION, Clause, role_of
from agent.triage.spelling import plain
from agent.triage.training import sample, trained
from core.request import Topics
from retrieval.embed import MAX_CHARACTERS, Embedder, Vectors
from retrieval.rewriting import one_slip_from

MOST_ROLE_EXAMPLES = 3000  # of the workspace's, so that they do not drown the general ones
COMMONER = 20  # examples hold typos too, but far more seldom than the word that was meant
LOWEST_CUTOFF = 0.3  # examples that are all alike and never wrong say nothing of a text unlike them


class Prediction(NamedTuple):
    label: str
    confidence: float
    sure: bool  # at or above the calibrated cut-off
    guesses: tuple[str, ...] = ()  # the likeliest labels, best first


@dataclass(frozen=True)
class Judge:
    """Each classifier is trained, or read from the cache, when it is first needed."""

    examples: tuple[Example, ...]
    measured: Curve | None  # on real messages, by `deskhand calibrate`
    embedder: Embedder
    cache: Path
    topics: Topics
    precision: float

    def classify(self, text: str, meaning: Vectors | None = None) -> Prediction:
        if not self._by_topic:
            return Prediction(QUESTION, 0.0, sure=False)
        model, text = self._by_topic[0], self._read_as(text)
        scores = model.score(text, self._embed(text) if meaning is None else meaning)
        ranked = tuple(model.labels[column] for column in (-scores.fit).argsort()[:3])
        confidence = float(scores.confidence)
        sure = self.cutoff is not None and confidence >= max(self.cutoff.cutoff, LOWEST_CUTOFF)
        return Prediction(ranked[0], confidence, sure, ranked)

    def split(self, text: str) -> tuple[list[str], list[str]]:
        """The clauses of body and footer. A name that runs over lines, as an address does, stays whole."""
        for _, pattern in self._stand_ins:
            text = pattern.sub(lambda name: ", ".join(name[0].splitlines()), text)
        return body_and_footer(text)

    def clause(self, text: str) -> Clause:
        return self.closely(self._unjudged(text))

    def closely(self, clause: Clause) -> Clause:
        """The full judgement of a clause that may only have been skimmed."""
        if clause.meaning is not None:
            return clause
        scores = self._by_role.score(clause.read_as, meaning := self._embed(clause.read_as))
        fit, nearness = self._by_name(scores.fit), self._by_name(scores.nearness)
        return replace(clause, meaning=meaning, fit=fit, nearness=nearness)

    def skim(self, text: str) -> Clause:
        """A rough judgement at a twentieth of the cost."""
        clause = self._unjudged(text)
        return replace(clause, fit=self._by_name(self._by_role.skim(clause.read_as)))

    def together(self, parts: list[Clause]) -> Clause:
        return parts[0] if len(parts) == 1 else self.clause(" ".join(part.text for part in parts))

    @cached_property
    def cutoff(self) -> Point | None:
        return (self.measured or self._by_topic[1]).choose(self.precision) if self._by_topic else None

    @cached_property
    def question_labels(self) -> list[str]:
        return sorted(label for label, role in self._roles.items() if role == ASKS_A_QUESTION)

    @cached_property
    def asked_by_forbidding(self) -> set[str]:
        """The roles whose examples include the like of "don't send it", which asks for something."""
        return {self._roles[label] for text, label in self.examples if FORBIDDING.search(text)}

    @cached_property
    def _by_topic(self) -> tuple[Classifier, Curve] | None:
        requests = [example for example in self._own if self._roles[example.label].startswith(ASKS)]
        return trained(requests, self.embedder, self.cache) if requests else None

    @cached_property
    def _by_role(self) -> Classifier:
        own = sample([Example(text, self._roles[label]) for text, label in self._own], MOST_ROLE_EXAMPLES)
        return trained(load_examples(GENERAL_EXAMPLES) + own, self.embedder, self.cache, skim=True)[0]

    @cached_property
    def _own(self) -> list[Example]:
        return [Example(self._unnamed(text), label) for text, label in self.examples]

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"[a-z]+", " ".join(text for text, _ in self.examples).lower()))

    @cached_property
    def _real_words(self) -> frozenset[str]:
        """What is no typo: the embedding model's words, and those of the general examples."""
        return self.embedder.vocabulary.union(
            re.findall(r"[a-z]+", GENERAL_EXAMPLES.read_text("utf-8").lower())
        )

    @cached_property
    def _roles(self) -> dict[str, str]:
        return {label: role_of(label, self.topics) for label in {example.label for example in self.examples}}

    @cached_property
    def _stand_ins(self) -> list[tuple[str, re.Pattern[str]]]:
        return [(word, re.compile(pattern, re.IGNORECASE)) for word, pattern in self.topics.stand_ins.items()]

    def _embed(self, text: str) -> Vectors:
        meaning: Vectors = self.embedder.embed([plain(text)])[0]
        return meaning

    def _by_name(self, scores: Vectors) -> dict[str, float]:
        return dict(zip(self._by_role.labels, scores.tolist(), strict=True))

    def _unjudged(self, text: str) -> Clause:
        names = {word: {name[0].lower() for name in each.finditer(text)} for word, each in self._stand_ins}
        return Clause(text, self._read_as(text), None, names, {}, {})

    def _read_as(self, text: str) -> str:
        """With stand-ins for names, and each typo put right that is one slip from a word of the examples."""

        def meant(typed: re.Match[str]) -> str:
            word, known = typed[0].lower(), self._words
            if known[word] > 5 or not self._real_words.isdisjoint((word, word.removesuffix("s"))):
                return typed[0]
            near = max(sorted(known.keys() & one_slip_from(word)), key=known.__getitem__, default=word)
            return near if known[near] > COMMONER * known[word] + 1 else typed[0]

        return re.sub(r"(?:\b[a-z]|^[A-Z])[a-z]{4,15}\b", meant, self._unnamed(text))

    def _unnamed(self, text: str) -> str:
        text = text[:MAX_CHARACTERS]
        for word, pattern in self._stand_ins:
            text = pattern.sub(word, text)
        return text
