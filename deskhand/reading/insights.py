"""How the desk has done over the last days."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from deskhand.parts import Parts
from store.columns import now
from store.statistics import Statistics

WAITS = {"under a minute": 60, "under 15 minutes": 900, "under an hour": 3600, "under a day": 86_400}
MOST_QUESTIONS = 300
ALIKE = 0.55  # the cosine from which two questions are shown as one group


@dataclass(frozen=True)
class Insights:
    outcomes: Counter[str]
    by_topic: dict[str, Counter[str]]  # the busiest first
    by_day: dict[str, Counter[str]]  # every day of the period, in UTC
    causes: Counter[str]  # of handoffs
    rungs: Counter[str]
    dollars: dict[str, float]  # by rung
    decisions: Counter[str]  # unedited, edited, rejected
    reopened: int
    settled: int
    waits: dict[str, int]  # for the first reply
    median_wait: float | None  # seconds

    @property
    def busiest_day(self) -> int:
        return max(counts.total() for counts in self.by_day.values())


@dataclass(frozen=True)
class Question:
    ticket: str
    text: str


def insights(parts: Parts, days: int) -> Insights:
    since = _start(days)
    figures = Statistics(parts.store.db, since)
    by_day: dict[str, Counter[str]] = {str(since.date() + timedelta(n)): Counter() for n in range(days)}
    by_topic: dict[str, Counter[str]] = defaultdict(Counter)
    causes, rungs = Counter[str](), Counter[str]()
    for row in figures.turns():
        by_day.setdefault(str(row["day"]), Counter())[row["outcome"]] += row["count"]
        by_topic[row["topic"] or "no topic"][row["outcome"]] += row["count"]
        rungs[row["rung"]] += row["count"]
        if row["outcome"] == "handoff":
            causes[row["cause"]] += row["count"]
    bands, median = figures.first_replies(list(WAITS.values()))
    reopened, settled = figures.reopened()
    return Insights(
        outcomes=sum(by_topic.values(), Counter()),
        by_topic=dict(sorted(by_topic.items(), key=lambda item: -item[1].total())),
        by_day=by_day,
        causes=causes,
        rungs=rungs,
        dollars=figures.dollars(),
        decisions=Counter(figures.decisions()),
        reopened=reopened,
        settled=settled,
        waits={name: bands.get(band, 0) for band, name in enumerate([*WAITS, "a day or more"])},
        median_wait=median,
    )


def unanswered(parts: Parts, days: int) -> list[list[Question]]:
    """The questions that the help centre did not cover, grouped by meaning, the largest group first."""
    rows = Statistics(parts.store.db, _start(days)).unanswered(MOST_QUESTIONS)
    if not (questions := [Question(**row) for row in rows]):
        return []
    vectors = parts.embedder.embed([question.text for question in questions])
    alike = vectors @ vectors.T >= ALIKE
    left, groups = list(range(len(questions))), []
    while left:
        centre = left[int(alike[left][:, left].sum(axis=1).argmax())]
        members = [centre, *(n for n in left if n != centre and alike[centre, n])]
        groups.append([questions[n] for n in members])
        left = [n for n in left if n not in members]
    return groups


def _start(days: int) -> datetime:
    return now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days - 1)
