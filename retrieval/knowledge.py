"""A folder of help articles, searchable."""

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from core.errors import Refused
from core.evidence import Evidence
from core.tracing import span
from retrieval import articles, catalog
from retrieval.catalog import Listing, Problem, Progress
from retrieval.embed import MAX_CHARACTERS, Embedder
from retrieval.index import SOURCES, Index
from retrieval.ranking import Ranking, rank
from retrieval.rewriting import rewrite

FORMAT = 1  # Raise it when reading, chunking or encoding changes: every index is then built anew.
SURE = 0.72


@dataclass(frozen=True)
class Found:
    hits: list[Evidence]  # best first
    confidence: float  # that the first hit's article is the one asked for
    sure: bool
    ranking: Ranking  # the detail behind the hits


class Knowledge:
    """Indexes on first use. Threads may share one, and processes may share its `cache` folder."""

    def __init__(
        self, folder: Path, cache: Path, embedder: Embedder, progress: Progress | None = None
    ) -> None:
        self.folder = folder
        self._embedder, self._progress = embedder, progress
        name = hashlib.sha256(f"{FORMAT} {embedder.name} {folder.resolve()}".encode()).hexdigest()[:12]
        self._home = cache / f"knowledge-{name}"
        self._lock = threading.Lock()
        self._stamps: dict[str, str] | None = None
        self._opened: Index | None = None

    def refresh(self) -> bool:
        """Pick up added, changed and removed files, and say whether there were any."""
        with self._lock:
            if self._stamps == catalog.stamps(self.folder):
                return False
            self._stamps = catalog.update(self._home, self.folder, self._embedder, self._progress)
            self._opened = self._opened or Index(self._home)
            return True

    def search(self, text: str, *, limit: int = 8) -> Found:
        """The best `limit` chunks, and more if it takes more to span three articles."""
        with span("search", "retriever", input=text) as traced:
            ranking = self._rank(text[:MAX_CHARACTERS])
            if ranking.confidence < SURE and (
                again := rewrite(ranking, self._index.keywords, self._embedder)
            ):
                ranking = max(ranking, self._rank(again), key=lambda each: each.confidence)
            hits: list[Evidence] = []
            for match in ranking.matches:
                sources = {hit.source for hit in hits}
                if len(hits) < limit or (
                    len(sources) < SOURCES and match.encoded.chunk.source not in sources
                ):
                    hits.append(match.encoded.chunk.evidence(round(match.score, 2)))
            traced.update(output=[{"id": hit.id, "score": hit.score} for hit in hits])
        confidence = ranking.confidence
        return Found(hits, confidence, confidence >= SURE, ranking)

    def passages(self, source_or_stem: str) -> list[Evidence]:
        """An article's chunks in order; none if it is internal or missing."""
        name = source_or_stem
        sources = [source for source in self._files() if name in source]
        # The whole path first, then the path with no suffix, then the bare name in any folder.
        for form in (str, lambda path: str(path.with_suffix("")), lambda path: path.stem):
            for source in sources:
                if form(PurePosixPath(source)) == name and (chunks := self._index.article(source)):
                    return [each.chunk.evidence() for each in chunks]
        return []

    def articles(self) -> list[Listing]:
        return self._index.listings()

    @property
    def problems(self) -> list[Problem]:
        """The files that could not be read."""
        return self._index.problems()

    def add(self, name: str, data: bytes) -> None:
        """Save an uploaded file, over any of that name, and index it. Refuses one it cannot read."""
        parts = name.replace("\\", "/").split("/")
        if any(
            not part or part.startswith((".", "~$")) or ":" in part or not part.isprintable()
            for part in parts
        ):
            raise Refused(f"{name!r} is not a name inside the knowledge folder. Rename the file.")
        path = self.folder.joinpath(*parts)
        try:
            articles.read("/".join(parts), data)
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".{path.name}")  # Hidden, so that no worker indexes half a file.
            draft.write_bytes(data)
            draft.replace(path)
        except (articles.Unreadable, OSError) as error:
            raise Refused(f"{name} was not added: {error}.") from error
        self.refresh()

    def close(self) -> None:
        with self._lock:
            if self._opened:
                self._opened.close()
            self._opened = self._stamps = None

    @property
    def _index(self) -> Index:
        while self._opened is None:
            self.refresh()
        return self._opened

    def _files(self) -> list[str]:
        return sorted(self._stamps or ()) if self._index else []

    def _rank(self, text: str) -> Ranking:
        index = self._index
        return rank(text, self._embedder.read(text), index)
