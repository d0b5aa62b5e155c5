"""Text to vectors, with a small model that runs on the CPU."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import SetupError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MAX_TOKENS = 256
MAX_CHARACTERS = 16 * MAX_TOKENS  # Cut first, so a huge text costs no more to tokenize than a long one.


class Embedded(NamedTuple):
    """A text as the model read it: a unit vector for the whole, and one for each word in its context."""

    vector: Vectors
    words: list[str]
    word_vectors: Vectors
    emphasis: Vectors  # how much each word pulls the whole text's vector its way


class Embedder:
    """Loads its model on first use, and may be shared between threads."""

    name = MODEL

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._model: tuple[CompiledTokenizer, InferenceSession] | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit row for each text."""
        rows = np.empty((len(texts), DIMENSIONS), np.float32)
        # One text at a time: the quantized model scales by the range of the whole batch, so a batch would
        # make a vector depend on its neighbours. With no padding to compute, this is as fast.
        for row, text in zip(rows, texts, strict=True):
            row[:] = self._run(text)[1].mean(axis=0)
        return unit(rows)

    def read(self, text: str) -> Embedded:
        """The text's vector and its words' vectors, for the price of one `embed`."""
        pieces, states = self._run(text)
        vector = unit(states.mean(axis=0))
        pieces, states = pieces[1:-1], states[1:-1]  # without the start and end marks
        starts = [n for n, piece in enumerate(pieces) if not piece.startswith("##")]
        spelled = " ".join(pieces).replace(" ##", "").split()
        kept = [n for n, word in enumerate(spelled) if word.isalnum()]
        sums = np.add.reduceat(states, starts)[kept] if kept else states[:0]
        return Embedded(vector, [spelled[n] for n in kept], unit(sums), sums @ vector)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words and pieces that the model knows: common words, and no misspellings."""
        return frozenset(self._loaded()[0].get_vocab())

    def _loaded(self) -> "tuple[CompiledTokenizer, InferenceSession]":
        with self._lock:
            self._model = self._model or _load()
            return self._model

    def _run(self, text: str) -> tuple[list[str], Vectors]:
        tokenizer, session = self._loaded()
        # Mail can hold lone surrogates, which the tokenizer refuses.
        encoding = tokenizer.encode(text[:MAX_CHARACTERS].encode(errors="replace").decode())
        ids = np.array([encoding.ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return tokenizer.decode_tokens(encoding), session.run(None, feed)[0][0]


def unit(rows: Vectors) -> Vectors:
    """Scale each row to length one."""
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled


def _load() -> "tuple[CompiledTokenizer, InferenceSession]":
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # The caller's thread does the work. A pool of the runtime's own would spin between calls.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    weights = _fetch("onnx/model_quantized.onnx")
    return tokenizer.compile(), onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])


def _fetch(filename: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, filename)
    if isinstance(cached, str):
        return cached
    try:
        return hf_hub_download(MODEL, filename)
    except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
        raise SetupError(
            f"Could not download the embedding model {MODEL} (23 MB, needed once): {error}\n"
            "Check the connection to huggingface.co and run again. On a machine with no internet, run once "
            "elsewhere and copy ~/.cache/huggingface here, or point HF_HOME at the copy."
        ) from error
