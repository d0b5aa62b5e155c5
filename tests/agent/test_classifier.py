import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from agent.triage import classifier
from agent.triage.examples import Example
from agent.triage.training import sample, trained
from retrieval.embed import Embedder

EXAMPLES = [
    *(Example(t, "bill") for t in ["My invoice is wrong", "Why was I charged twice?", "Send me the invoice"]),
    *(Example(t, "login") for t in ["I forgot my password", "I cannot sign in", "My account is locked"]),
]


class Counting(Embedder):
    def __init__(self):
        super().__init__()
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        return super().embed(texts)


def test_a_text_out_of_scope_gets_little_confidence(tmp_path):
    model, _ = trained(EXAMPLES, embedder := Embedder(), tmp_path)
    known, strange = (
        model.score(t, embedder.embed([t])[0]) for t in ["I forgot my pasword", "Do llamas spit?"]
    )
    assert model.labels[known.fit.argmax()] == "login"
    assert known.confidence > 0.3 > 0.05 > strange.confidence


def test_a_large_label_gets_less_confidence_than_a_small_one_that_fits_as_well():
    scores = classifier.Scores(
        fit=0.7 * np.eye(3), nearness=np.full((3, 3), 0.8), sizes=np.array([10, 30, 300])
    )
    small, middling, large = scores.confidence
    assert small > middling > large > 0


def test_left_out_scores_are_those_of_really_leaving_each_example_out():
    texts, labels = zip(*EXAMPLES, strict=True)
    meaning = Embedder().embed(texts)
    model, left_out = classifier.train(texts, meaning, labels, skim=False)
    spelled = np.zeros((len(texts), len(model.vocabulary.hashes)))
    for row, text in zip(spelled, texts, strict=True):
        runs, values = model.vocabulary.spell(text)
        row[runs] = values
    kernel = classifier._kernel(classifier._similarity(meaning @ meaning.T, spelled @ spelled.T))
    targets = np.repeat(np.eye(2), 3, axis=0)
    weights = np.linalg.solve(kernel[1:, 1:] + classifier.RIDGE * np.eye(5), targets[1:])
    assert left_out.fit[0] == pytest.approx(kernel[0, 1:] @ weights, abs=1e-4)


def test_each_example_is_embedded_once_whoever_trains_and_whatever_is_added(tmp_path):
    embedder = Counting()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: trained(EXAMPLES, embedder, tmp_path), range(4)))
    trained([*EXAMPLES, Example("Is there a zebra plan?", "plans")], embedder, tmp_path)
    assert len(embedder.texts) == len(set(embedder.texts))
    assert "is there a zebra plan?" in embedder.texts


def test_a_damaged_cache_is_built_again(tmp_path):
    trained(EXAMPLES, Embedder(), tmp_path)
    (file,) = tmp_path.glob("*.npz")
    file.write_bytes(file.read_bytes()[:100])
    assert trained(EXAMPLES, Embedder(), tmp_path)[0].labels == ("bill", "login")


def test_a_cached_classifier_needs_no_scipy(tmp_path):
    trained(EXAMPLES, Embedder(), tmp_path)
    script = f"""
import pathlib, sys
from agent.triage.examples import Example
from agent.triage.training import trained
from retrieval.embed import Embedder
model, _ = trained({EXAMPLES!r}, Embedder(), pathlib.Path({str(tmp_path)!r}))
model.score("hello", model.meaning[0])
sys.exit("scipy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_sample_drops_copies_and_spares_small_labels():
    many = [Example(f"text {'a' * n}", "big") for n in range(50)]
    chosen = sample([*many, Example("Rare 123", "small"), Example("rare  456", "small")], 10)
    assert [example.label for example in chosen] == ["big"] * 9 + ["small"]


def test_the_shipped_vectors_spare_a_first_start_the_shipped_examples(open_desk, tmp_path):
    parts = open_desk().parts
    parts.cache, parts.embedder = tmp_path / "empty", Counting()
    parts.triage.read("", "Hello")
    assert len(parts.embedder.texts) < 200, "Run: python -m evals.example_vectors"
