"""The second try: the query again, with its misspellings put right by the help centre's own words."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from retrieval.embed import Embedder
from retrieval.keywords import Keywords, term
from retrieval.ranking import Ranking

MOST_CORRECTIONS = 6


def rewrite(first: Ranking, keywords: Keywords, embedder: Embedder) -> str | None:
    """A better query, or None if there is none to offer."""
    known, text = embedder.vocabulary, first.text
    odd = [word for word in first.unseen if word.isalpha() and 4 <= len(word) <= 20 and word not in known]
    for word in odd[:MOST_CORRECTIONS]:
        guesses = sorted(known.intersection(one_slip_from(word)))
        counts = keywords.counts([term(guess) for guess in guesses])
        if counts.any():
            text = re.sub(rf"\b{word}\b", guesses[int(counts.argmax())], text, flags=re.IGNORECASE)
    return text if text != first.text else None


def one_slip_from(word: str) -> Iterator[str]:
    for cut in range(1, len(word) + 1):  # People seldom miss the first letter.
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
