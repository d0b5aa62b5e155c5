"""Split text into sentences as people type them, in time linear in its length."""

import re

_ABBREVIATION = re.compile(r"mrs?|ms|dr|prof|jr|sr|st|mt|apt|ste|dept|vs|approx|e\.g|i\.e|p\.s|u\.[sk]")
# These end a sentence unless a figure follows: "no. 4", "Jan. 12".
_BEFORE_A_FIGURE = re.compile(r"no|nr|ref|ext|fig|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec")
# These end a sentence only if a capital follows: "2 lb. each", "9 a.m. on Monday".
_BEFORE_LOWER_CASE = re.compile(r"etc|[ap]\.m|oz|lbs?|ft|min|max|hrs?|inc|ltd|ave|blvd|rd|ln|ct")
_LIST_MARKER = re.compile(r"(?:[-*•]|\d{1,2}[.)]|\(?[a-h]\))\s+")
_CLOSERS = "\"')]”’*_"
_WRAPPED_AT = 55  # mail programs wrap near 72 columns, so a much shorter line was ended by its writer


def split(text: str) -> list[str]:
    """The sentences of `text` in order, with white space tidied and list markers dropped."""
    return [sentence for block in _blocks(text) for sentence in _sentences(block)]


def _blocks(text: str) -> list[list[str]]:
    """Runs of words that no sentence crosses: a paragraph, list item, heading, table row or short line."""
    blocks: list[list[str]] = []
    previous = ""
    for line in map(str.strip, text.splitlines()):
        marker = _LIST_MARKER.match(line)
        runs_on = len(previous) >= _WRAPPED_AT or (previous and line[:1].islower() and previous[-1] != ",")
        if marker or not runs_on or line.startswith(("|", "#")) or previous.startswith(("|", "#")):
            blocks.append([])
        blocks[-1].extend(line[marker.end() if marker else 0 :].split())
        previous = line
    return blocks


def _sentences(words: list[str]) -> list[str]:
    sentences, start = [], 0
    for end, word in enumerate(words, 1):
        if end == len(words) or _ends_sentence(word, words[end]):
            sentences.append(" ".join(words[start:end]))
            start = end
    return sentences


def _ends_sentence(word: str, following: str) -> bool:
    word = word.rstrip(_CLOSERS)
    if word.endswith(("?", "!", "。")):
        return True
    if not word.endswith("."):
        return False
    stem = word[:-1].lstrip("(\"'").lower()
    if _ABBREVIATION.fullmatch(stem):
        # "Main St. Please hurry" is two sentences and "St. Paul" one; joining is the smaller harm.
        return False
    if _BEFORE_A_FIGURE.fullmatch(stem):
        return not following.lstrip("#")[:1].isdigit()
    if _BEFORE_LOWER_CASE.fullmatch(stem) or word.endswith(".."):
        return following[:1].isupper()
    return True
