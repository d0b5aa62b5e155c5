"""What has been indexed, in one SQLite file that any number of processes read and one at a time writes."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import astuple, dataclass
from pathlib import Path

from filelock import FileLock

from retrieval import articles
from retrieval.chunks import Chunk, cut
from retrieval.embed import Embedder
from retrieval.encoding import Encoded, encode, index_terms

Progress = Callable[[int, int], None]

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (
    source TEXT PRIMARY KEY, stamp TEXT, digest TEXT, title TEXT, internal INT, url TEXT, problem TEXT);
CREATE TABLE IF NOT EXISTS chunks (
    key TEXT UNIQUE, terms BLOB, id TEXT, source TEXT, title TEXT, heading TEXT, body TEXT, url TEXT,
    vectors BLOB, words BLOB);
CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source);
"""
ENCODED = "SELECT id, source, title, heading, body, url, vectors, words FROM chunks"
# What sits beside articles and is no article: naming each as unreadable would bury the real problems.
IGNORED = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".svg",
    ".webp",
    ".ico",
    ".css",
    ".js",
    ".db",
    ".ini",
    ".tmp",
    "~",
)


@dataclass(frozen=True)
class Listing:
    """An article as the console lists it. An internal one has no chunks."""

    source: str
    title: str
    internal: bool
    url: str | None
    chunks: int


@dataclass(frozen=True)
class Problem:
    source: str
    cause: str

    def __str__(self) -> str:
        return f"{self.source} is not indexed: {self.cause}."


def connect(home: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(home / "catalog.db", timeout=30, check_same_thread=False)
    connection.execute("PRAGMA synchronous = NORMAL")  # Derived data: a lost write is made again.
    return connection


def decoded(row: tuple[str, str, str, str, str, str | None, bytes, bytes]) -> Encoded:
    return Encoded(Chunk(*row[:6]), *row[6:])


def stamps(folder: Path) -> dict[str, str]:
    """Each file's path, and a stamp that changes when the file does. Opens no file."""
    return dict(_walk(str(folder), ""))


def update(home: Path, folder: Path, embedder: Embedder, progress: Progress | None) -> dict[str, str]:
    """Bring the catalog in line with the folder, an article at a time, and return the stamps it now has."""
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "catalog.lock"), closing(connect(home)) as db:
        db.executescript(SCHEMA)
        now, before = stamps(folder), dict(db.execute("SELECT source, stamp FROM files"))
        with db:
            for source in before.keys() - now.keys():
                _forget(db, source)
        changed = sorted(source for source, stamp in now.items() if before.get(source) != stamp)
        for done, source in enumerate(changed):
            if progress:
                progress(done, len(changed))
            with db:
                _index(db, folder, source, now[source], embedder)
        if progress and changed:
            progress(len(changed), len(changed))
    return now


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, str]]:
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return
    except OSError:
        yield prefix, ""  # Embedded it fails again in `_index`, which records why.
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower().endswith(IGNORED):
            continue
        # A name that is not valid text cannot be stored. Its stand-in is reported as missing.
        source = prefix + entry.name.encode(errors="replace").decode()
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{source}/")
            continue
        try:
            status = entry.stat()
            yield source, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        except OSError:
            yield source, ""


def _forget(db: sqlite3.Connection, source: str) -> None:
    db.execute("DELETE FROM files WHERE source = ?", [source])
    db.execute("DELETE FROM chunks WHERE source = ?", [source])


def _index(db: sqlite3.Connection, folder: Path, source: str, stamp: str, embedder: Embedder) -> None:
    try:
        data = _content(folder, source)
        digest = hashlib.sha256(data).hexdigest()
        if db.execute(
            "UPDATE files SET stamp = ? WHERE source = ? AND digest = ?", [stamp, source, digest]
        ).rowcount:
            return
        article = articles.read(source, data)
    except articles.Unreadable as error:
        _forget(db, source)
        db.execute("INSERT INTO files (source, stamp, problem) VALUES (?, ?, ?)", [source, stamp, str(error)])
        return
    chunks = cut(article)
    title = chunks[0].title if chunks else source
    known = {old.chunk: old for old in map(decoded, db.execute(f"{ENCODED} WHERE source = ?", [source]))}
    # An internal article's text is never stored, so no query can reach it.
    encoded = [] if article.internal else encode(chunks, embedder, known)
    _forget(db, source)
    db.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, NULL)",
        [source, stamp, digest, title, article.internal, article.url],
    )
    for each in encoded:
        # The key covers all that the row holds, so whatever is remembered under it never goes stale.
        key = hashlib.sha256(repr(each.chunk).encode() + each.packed_vectors).hexdigest()[:24]
        row = [
            key,
            index_terms(each.chunk).tobytes(),
            *astuple(each.chunk),
            each.packed_vectors,
            each.packed_words,
        ]
        db.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _content(folder: Path, source: str) -> bytes:
    path = folder / source
    try:
        if path.is_dir():
            raise articles.Unreadable(
                "it is a link to a folder, or a folder that may not be read; copy its files in"
            )
        articles.check(source, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise articles.Unreadable(
            f"it cannot be read ({error.strerror}); check its name and rights"
        ) from error
