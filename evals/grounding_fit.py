"""Refit the grounding constants: `python evals/grounding_fit.py FILE`.

FILE holds JSON lines of `source_id`, `question`, `context`, `answer`, `supported` and `spans`, where each
span has the `start` and `end` of unsupported text in the answer.
"""

import json
import math
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from agent import sentences
from agent.grounding import Grounding, SentenceCheck, together
from core.evidence import Claim, Evidence
from retrieval.embed import Embedder

MOST_DROPPED = 0.05  # of supported sentences, by their score
MOST_MISSED = 0.15  # of unsupported answers

Labelled = list[tuple[SentenceCheck, bool]]  # one answer's sentences, and whether each is unsupported


def labelled(row: dict[str, Any], grounding: Grounding) -> Iterator[tuple[SentenceCheck, bool]]:
    evidence, end = {"c": Evidence(id="c", source="c", text=row["context"])}, 0
    for sentence in sentences.split(row["answer"]):
        place = re.compile(r"\s+".join(map(re.escape, sentence.split()))).search(row["answer"], end)
        start, end = place.span() if place else (end, end)
        for check in grounding.examine(Claim(text=sentence, cites=("c",)), evidence, row["question"]):
            yield check, any(span["start"] < end and span["end"] > start for span in row["spans"])


def conformal(scores: Sequence[float], rate: float) -> float:
    """A cut-off that a new score of the same kind exceeds with a chance of at most `rate`."""
    return [*sorted(scores), math.inf][math.ceil((len(scores) + 1) * (1 - rate)) - 1]


class Fit:
    def __init__(self, answers: Sequence[Labelled], unsupported: Sequence[bool]) -> None:
        pairs = [pair for answer in answers for pair in answer]
        model = LogisticRegression(C=10).fit([(f.novelty, f.broken) for f, _ in pairs], [y for _, y in pairs])
        self.weights = [*model.intercept_, *model.coef_[0]]
        self.drop = conformal([self.risk(f) for f, y in pairs if not y and not f.broken], MOST_DROPPED)
        bad = [self.judge(answer) for answer, y in zip(answers, unsupported, strict=True) if y]
        self.doubt = -conformal([-1 if failed else -risk for risk, failed in bad], MOST_MISSED)

    def risk(self, check: SentenceCheck) -> float:
        return 1 / (1 + math.exp(-np.dot(self.weights, (1, check.novelty, check.broken))))

    def judge(self, answer: Labelled) -> tuple[float, bool]:
        """The answer's risk, and whether one sentence is enough to refuse it."""
        failed = any(check.fault or self.risk(check) > self.drop for check, _ in answer)
        return together(self.risk(check) for check, _ in answer), failed


def report(rows: Sequence[dict[str, Any]], grounding: Grounding) -> str:
    answers = [list(labelled(row, grounding)) for row in rows]
    bad = np.array([not row["supported"] for row in rows])
    risks, refused = np.zeros(len(rows)), np.zeros(len(rows), bool)
    for train, test in GroupKFold(5).split(rows, groups=[row["source_id"] for row in rows]):
        fit = Fit([answers[i] for i in train], list(bad[train]))
        for i in test:
            risks[i], failed = fit.judge(answers[i])
            refused[i] = failed or risks[i] >= fit.doubt
    fit = Fit(answers, list(bad))
    return (
        f"held out by source: auroc {roc_auc_score(bad, risks):.3f}, "
        f"caught {refused[bad].mean():.3f}, kept {1 - refused[~bad].mean():.3f}\n"
        f"BASE, PER_NOVELTY, PER_FAULT = {', '.join(f'{weight:.2f}' for weight in fit.weights)}\n"
        f"DROP_ABOVE = {fit.drop:.3f}\nDOUBT_ABOVE = {fit.doubt:.3f}"
    )


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text("utf-8").splitlines()
    print(report([json.loads(line) for line in lines], Grounding(Embedder())))
