"""Whether passages answer a question, and not merely share its topic.

A question on a covered topic finds its article with ease. What gives away a missing detail is a word that
matters to the question and meets nothing like it in the passages.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retrieval.keywords import codes, term, typed_codes, words
from retrieval.ranking import Match, Ranking, chance

# A logistic regression; docs/knowledge.md says on what.
BASE = -1.25
WEIGHTS = {
    "unmet": -4.1,
    "line": 7.4,  # cosine with the best line
    "words": 7.0,
    "codes": 3.5,
    "no figure": -2.6,
    # A shared topic or wording lifts the measures above without saying that the detail is there.
    "article": -4.0,
    "together": -4.55,
}
MET = 0.4  # the likeness at which a word is as likely met as not
BACKGROUND = 0.55  # what a word counts for when it is said beside the question and not in it
UNSEEN = 1.9  # and when it is in the question and in no article

# What a question asks for, and what a passage that answers it cannot lack.
FIGURES = {
    "a price": (
        re.compile(
            r"(?i)\bhow much (is|are|for|to|would|will|extra)\b|\bcosts?\b|\bwhat (do|would) you charge"
        ),
        re.compile(r"(?i)[$€£¥%]|\b(free|fees?|charge[ds]?|costs?|pays?|prices?|usd|eur|gbp)\b"),
    ),
    "a length of time": (
        re.compile(
            r"(?i)\bhow (long|soon|quickly|fast|often|many (\w+ )?(day|week|month|year)s)\b|turnaround"
        ),
        re.compile(
            r"(?i)\b(second|minute|hour|day|week|month|year|mile)s?\b|\b(never|immediate|instant|lifetime)"
        ),
    ),
}
# Words that frame a question and name no detail.
_FRAMING = frozenset(
    """advice come comes couple enquiry general go goes help idea info information inquiry issue make new
    normally offer option options policy problem query take takes trouble use usually way work works""".split()
)
_ANNOUNCED = re.compile(
    r"(?i)\b(?:error|fault|part)(?:\W{1,5}(?:code|number|no|message|id|is|was)){0,4}\W{1,5}([\w-]{0,30}\d\w*)"
)


@dataclass(frozen=True)
class Coverage:
    chance: float
    missing: str | None  # the word or figure that the passages most plainly lack


def judge(ranking: Ranking, passages: Sequence[Match], question: str) -> Coverage:
    """Judge passages of one article, best first. The ranking's query may say more than `question`."""
    if not passages or not ranking.words:
        return Coverage(0.0, None)
    figure = lacking_figure(question, passages)
    unmet = _unmet(ranking, passages, question)
    measures = ranking.matches[0].measures | {
        "unmet": math.sqrt(sum(unmet.values())),
        "line": max(match.measures["line"] for match in passages),
        "no figure": figure is not None,
    }
    odds = BASE + sum(weight * measures[name] for name, weight in WEIGHTS.items())
    worst = max(unmet, key=unmet.__getitem__, default=None)
    return Coverage(chance(odds), f"“{worst}”" if worst and unmet[worst] > 0.03 else figure)


def lacking_figure(question: str, passages: Sequence[Match]) -> str | None:
    """The kind of figure that the question asks for and none of the passages gives."""
    for name, (asks, answers) in FIGURES.items():
        if asks.search(question) and not any(answers.search(match.encoded.chunk.body) for match in passages):
            return name
    return None


def share_met(ranking: Ranking, passages: Sequence[Match], part: str) -> float:
    """How well the passages meet the words of one part of the query."""
    return float(ranking.weights(part) @ np.max([match.met for match in passages], axis=0))


def _unmet(ranking: Ranking, passages: Sequence[Match], question: str) -> dict[str, float]:
    """The query's words that the passages lack, each by how much it matters and how far off the nearest is."""
    aside = set(words(ranking.text)) - set(words(question))
    met = np.max([match.met for match in passages], axis=0)
    unmet: dict[str, float] = {}
    for word, emphasis, likeness in zip(ranking.words, ranking.emphasis.tolist(), met.tolist(), strict=True):
        if word not in _FRAMING and not any(term(word) in match.encoded.terms for match in passages):
            weight = BACKGROUND if word in aside else UNSEEN if word in ranking.unseen else 1
            unmet[word] = unmet.get(word, 0) + emphasis * weight * chance(10 * (MET - likeness))
    return unmet


def unquoted_code(message: str, quoted: str, nearby: str) -> str | None:
    """An error code or part number in the message that `quoted` lacks: its neighbour is no answer.

    A name counts as such if the customer calls it one, or the help centre's text `nearby` has its like.
    """
    shapes, given = set(map(_shape, codes(nearby).values())), codes(quoted)
    announced = _ANNOUNCED.findall(message.upper())
    for key, code in typed_codes(message).items():
        if key not in given and (code in announced or _shape(code) in shapes):
            return code
    return next((code for code in announced if code.isdigit() and code not in words(quoted)), None)


def _shape(code: str) -> str:
    return re.sub(r"[^a-z]", "", code.lower())
