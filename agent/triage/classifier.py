"""A text classifier that trains in seconds: kernel ridge regression on meaning and spelling.

One factorisation fits it, and also gives each example's score as if it had been left out of training.
Calibration therefore needs no second fit and no held-back examples. Prediction needs only numpy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from agent.triage.spelling import Vocabulary
from retrieval.embed import Vectors

MEANING_SHARE = 0.6  # of the similarity of two texts; spelling makes up the rest
SHARPNESS = 2.0
RIDGE = 0.1
SPELLING_RIDGE = 0.5
RIVAL_SHARE = 0.3  # of the second label's fit, which is taken off the first's
CROWDING = 0.17  # also taken off, for each e-fold by which the label has more examples than the median one
HALF_FAMILIAR = 0.35  # the nearness at which confidence is halved
BLOCK = 512  # rows of the kernel worked out at a time


@dataclass(frozen=True)
class Scores:
    """A column for each label, for one text or for a row of them."""

    fit: Vectors  # near 1 for the text's label and near 0 for the others
    nearness: Vectors  # similarity to the label's nearest example, which is low for a text out of scope
    sizes: NDArray[np.intp]  # each label's examples: a large label draws in whatever fits no other

    @property
    def confidence(self) -> Vectors:
        """From 0 to 1, and high only if the best label fits, has no rival, and has examples like the text."""
        ranked = np.sort(self.fit)
        top, second = ranked[..., -1], ranked[..., -2] if ranked.shape[-1] > 1 else 0
        best = self.fit.argmax(-1, keepdims=True)
        nearness = np.take_along_axis(self.nearness, best, -1)[..., 0]
        familiar = 1 / (1 + np.exp((HALF_FAMILIAR - nearness) * 5))
        crowded = np.log(self.sizes[best[..., 0]] / np.median(self.sizes))
        confidence: Vectors = np.clip(top - RIVAL_SHARE * second - CROWDING * crowded, 0, 1) * familiar
        return confidence


@dataclass(frozen=True)
class Classifier:
    labels: tuple[str, ...]
    vocabulary: Vocabulary
    starts: NDArray[np.intp]  # examples are sorted by label; this is where each label's begin
    meaning: Vectors  # a row for each example
    weights: Vectors  # a row for each example
    # An inverted index: the examples that hold run r, and its value in each, lie from ends[r] to ends[r + 1].
    ends: NDArray[np.int32]
    holders: NDArray[np.int32]
    values: Vectors
    spelling_weights: Vectors  # a row for each run, if the classifier was trained to skim

    def score(self, text: str, meaning: Vectors) -> Scores:
        runs, values = self.vocabulary.spell(text)
        starts, ends = self.ends[runs], self.ends[runs + 1]
        spans = [slice(0), *map(slice, starts.tolist(), ends.tolist())]
        holders, held = (
            np.concatenate([each[span] for span in spans]) for each in (self.holders, self.values)
        )
        spelled = np.bincount(holders, held * values.repeat(ends - starts), len(self.meaning))
        similarity = _similarity(self.meaning @ meaning, spelled.astype(np.float32))
        nearness = np.maximum.reduceat(similarity, self.starts)
        return Scores(_kernel(similarity) @ self.weights, nearness, self.sizes)

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.diff(self.starts, append=len(self.meaning))

    def skim(self, text: str) -> Vectors:
        """The fit by spelling alone: rougher, but it needs no embedding, which is nearly all of the cost."""
        runs, values = self.vocabulary.spell(text)
        fit: Vectors = values @ self.spelling_weights[runs]
        return fit


def train(
    texts: Sequence[str], meaning: Vectors, labels: Sequence[str], *, skim: bool
) -> tuple[Classifier, Scores]:
    """Fit examples that are sorted by label. Also returns each one's scores with itself left out."""
    from scipy import sparse
    from scipy.linalg import lapack

    names, starts, columns = np.unique(labels, return_index=True, return_inverse=True)
    targets = np.eye(len(names), dtype=np.float32)[columns]
    vocabulary = Vocabulary.of(texts)
    runs, values = zip(*map(vocabulary.spell, texts), strict=True)
    row_ends = np.cumsum([0, *map(len, runs)], dtype=np.int32)
    spelling = sparse.csr_array((np.concatenate(values), np.concatenate(runs, dtype=np.int32), row_ends))
    index = spelling.T.tocsr()

    # One square matrix, reused in place: it is the only thing that grows with the square of the examples.
    square, nearness = np.empty((len(texts), len(texts)), np.float32), np.empty_like(targets)
    blocks = [slice(start, start + BLOCK) for start in range(0, len(texts), BLOCK)]
    for rows in blocks:
        square[rows] = (spelling[rows] @ index).toarray()
    spelling_weights = index @ _solve(square.copy(), targets, SPELLING_RIDGE)[0] if skim else targets[:0]
    for rows in blocks:
        similarity = _similarity(meaning[rows] @ meaning.T, square[rows])
        square[rows] = _kernel(similarity)
        np.fill_diagonal(similarity[:, rows], 0)
        nearness[rows] = np.maximum.reduceat(similarity, starts, axis=1)
    weights, factor = _solve(square, targets, RIDGE)

    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    left_out = targets - weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
    postings = (index.indptr, index.indices, index.data)
    model = Classifier(
        tuple(names.tolist()), vocabulary, starts, meaning, weights, *postings, spelling_weights
    )
    return model, Scores(left_out, nearness, model.sizes)


def _solve(kernel: Vectors, targets: Vectors, ridge: float) -> tuple[Vectors, Vectors]:
    """Ridge weights, and the Cholesky factor, which takes the kernel's place in memory."""
    from scipy.linalg import lapack

    np.fill_diagonal(kernel, 1 + ridge)
    factor, _ = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)
    return np.ascontiguousarray(lapack.spotrs(factor, targets, lower=True)[0]), factor


def _similarity(meaning: Vectors, spelling: Vectors) -> Vectors:
    both: Vectors = MEANING_SHARE * meaning + (1 - MEANING_SHARE) * spelling
    return both


def _kernel(similarity: Vectors) -> Vectors:
    kernel: Vectors = np.exp(SHARPNESS * (similarity - 1))
    return kernel
