"""Score candidate chunks against a query, and say how far the best one can be trusted."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retrieval.embed import Embedded, Vectors
from retrieval.encoding import Encoded
from retrieval.index import Index
from retrieval.keywords import pairs, stopwords, term, terms, typed_codes, words

# Every measure lies near 0..1 whatever the size of the help centre, so one set of weights serves all.
WEIGHTS = {
    "chunk": 7.8,  # cosine with the chunk
    "article": 4.5,  # with its whole article
    "line": 4.3,  # with its best line
    "words": 5.0,  # how well each word of the query is met by a word of like meaning
    "keywords": 1.1,  # BM25
    "phrases": 2.7,  # BM25 over pairs of words
    "together": 2.2,  # the share of the query's words in one line
    "title": 3.4,  # and in the title
    "codes": 10.0,  # the share of its error codes and part numbers, letter for letter
}
ANY_ARTICLE = 5.0  # what an unrelated article scores, so that a lone article has something to beat


@dataclass(frozen=True, eq=False)
class Match:
    encoded: Encoded
    score: float
    measures: dict[str, float]
    met: Vectors  # for each word of the query, its likeness to the nearest word here
    lines: Vectors  # for each line here, its likeness to the query


@dataclass(frozen=True)
class Ranking:
    text: str
    words: list[str]  # the query's, less the stop words
    emphasis: Vectors  # each word's share of the query's meaning
    unseen: list[str]  # the words that no article has
    matches: list[Match]  # best first

    @cached_property
    def lead(self) -> float:
        """How far the first article is ahead of all the others together."""
        best: dict[str, float] = {}
        for match in self.matches:
            best.setdefault(match.encoded.chunk.source, match.score)
        first, *others = best.values()
        return math.asinh(first - np.logaddexp.reduce([*others, ANY_ARTICLE]))

    @cached_property
    def confidence(self) -> float:
        """The chance that the first article is the one asked for: it leads, and leaves no word unmet."""
        if not self.matches or not self.words:
            return 0.0
        source = self.matches[0].encoded.chunk.source
        met = np.max([match.met for match in self.matches if match.encoded.chunk.source == source], axis=0)
        unmet = self.emphasis * (1 - met)
        length = math.log(len(self.words))
        return chance(1.03 * self.lead - 4.17 * unmet.max() - 2.9 * unmet.sum() + 0.71 * length - 0.83)

    def weights(self, part: str) -> Vectors:
        """Each word's share of the meaning of one part of the query; of the whole, if the part has none."""
        said = set(words(part))
        weights = self.emphasis * np.array([word in said for word in self.words], np.float32)
        return weights / weights.sum() if weights.any() else self.emphasis

    def source_for(self, part: str) -> str | None:
        """The article that best meets the words of one part of the query."""
        weights = self.weights(part)
        best = max(self.matches, key=lambda match: float(match.met @ weights), default=None)
        return best.encoded.chunk.source if best else None


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def rank(text: str, reading: Embedded, index: Index) -> Ranking:
    kept = [n for n, word in enumerate(reading.words) if word not in stopwords()]
    said = [reading.words[n] for n in kept]
    stems, named, typed = [term(word) for word in said], typed_codes(text), terms(text)
    with index.current():
        keywords = index.keywords
        listed = {code for code, count in zip(named, keywords.counts(list(named)), strict=True) if count}
        by_word, by_phrase = keywords.scores(typed), keywords.scores(pairs(typed))
        by_code = keywords.scores(list(listed))
        candidates = index.candidates(reading.vector, by_word + by_phrase + by_code)
    rarity = keywords.rarity(stems)
    shares = rarity / rarity.sum()
    word_vectors = reading.word_vectors[kept].T
    share_of: dict[int, float] = defaultdict(float)
    for stem, share in zip(stems, shares.tolist(), strict=True):
        share_of[stem] += share
    asked = frozenset(share_of)
    matches = []
    for position, encoded in candidates.items():
        likeness = encoded.vectors @ reading.vector
        met = (encoded.word_vectors @ word_vectors).max(axis=0)
        cosines = likeness.tolist()
        measures = {
            "chunk": cosines[0],
            "article": cosines[1],
            "line": max(cosines[2:]),
            "words": float(met @ shares),
            "keywords": float(by_word[position]),
            "phrases": float(by_phrase[position]),
            "together": max(sum(map(share_of.__getitem__, asked & line)) for line in encoded.line_terms),
            "title": sum(map(share_of.__getitem__, asked & encoded.title_terms)),
            "codes": len(listed & encoded.terms) / max(len(listed), 1),
        }
        score = sum(WEIGHTS[name] * value for name, value in measures.items())
        matches.append(Match(encoded, score, measures, met, likeness[2:]))
    matches.sort(key=lambda match: (-match.score, match.encoded.chunk.id))
    unseen = [word for word, count in zip(said, keywords.counts(stems), strict=True) if not count]
    emphasis = np.maximum(reading.emphasis[kept], np.float32(0.01))
    return Ranking(text, said, emphasis / emphasis.sum(), unseen, matches)
