"""Inputs for the speed benchmark: a store full of tickets, a large help centre, and outsized mail."""

import re
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path
from random import Random

import numpy as np

from deskhand.workspace import DEMO
from retrieval.embed import DIMENSIONS, Embedded, Embedder, Vectors, unit

TABLE_OF = {"ticket": "tickets", "turn": "turns", "proposal": "proposals", "entry": "entries"}
UNIQUE = ("fingerprint", "held_key", "key", "thread", "message_id", "customer")
CHUNKS_PER_ARTICLE = 10


def pile_up(home: Path, tickets: int) -> None:
    """Copy the tickets in a SQLite home until it has this many: working them all would take half an hour."""
    with closing(sqlite3.connect(home / "desk.db", timeout=30)) as db, db:
        tables = [*TABLE_OF.values(), "actions"]
        last = {table: db.execute(f"SELECT max(id) FROM {table}").fetchone()[0] for table in tables}
        copies = [{"n": n} for n in range(1, tickets // last["tickets"])]
        for table in tables:
            columns = []
            for _, name, *_ in db.execute(f"PRAGMA table_info({table})").fetchall():
                if name == "id" or name in TABLE_OF:
                    columns.append(f"{name} + :n * {last[TABLE_OF.get(name, table)]}")
                else:
                    columns.append(f":n || '.' || {name}" if name in UNIQUE else name)
            select = f"SELECT {', '.join(columns)} FROM {table} WHERE id <= {last[table]}"
            db.executemany(f"INSERT INTO {table} {select}", copies)


def sentences() -> list[str]:
    text = " ".join(path.read_text("utf-8") for path in sorted((DEMO / "knowledge").glob("*.md")))
    return re.findall(r"[A-Z][^.#|\n]{30,150}\.", text)


def help_centre(folder: Path, chunks: int, random: Random) -> None:
    """The demo's sentences, shuffled so that no two chunks are the same."""
    folder.mkdir()
    pool = sentences()
    for article in range(chunks // CHUNKS_PER_ARTICLE):
        parts = (f"## Part {n}\n\n{' '.join(random.sample(pool, 3))}\n" for n in range(CHUNKS_PER_ARTICLE))
        (folder / f"{article}.md").write_text(f"# Article {article}\n\n" + "\n".join(parts), "utf-8")


class RandomVectors(Embedder):
    """Builds a large index in a minute. Searching it costs the same as with real vectors, and means nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._table = np.random.default_rng(0).normal(size=(50_021, DIMENSIONS)).astype(np.float32)

    def read(self, text: str) -> Embedded:
        words = re.findall(r"\w+", text.lower()) or [""]
        rows = self._table[[zlib.crc32(word.encode()) % len(self._table) for word in words]]
        return Embedded(unit(rows.sum(axis=0)), words, unit(rows), np.ones(len(words), np.float32))

    def embed(self, texts: Sequence[str]) -> Vectors:
        return np.array([self.read(text).vector for text in texts])


def outsized(random: Random) -> dict[str, bytes]:
    def mail(text: str) -> EmailMessage:
        message = EmailMessage()
        message["From"] = f"large{random.random()}@crowd.example"
        message.set_content(text)
        return message

    pool = sentences()
    heavy = mail("The photos are attached.")
    heavy.add_attachment(random.randbytes(18_500_000), maintype="image", subtype="jpeg", filename="photo.jpg")
    thread = ""
    for number in range(200):
        quoted = "".join(f">{line}\n" for line in thread.splitlines())
        thread = f"{random.choice(pool)}\n\nOn 4 Jan 2027, Kim {number} <kim@crowd.example> wrote:\n{quoted}"
    line = " ".join(random.choices(pool, k=20_000))[:1_000_000]
    return {
        "a 25 MB mail": bytes(heavy),
        "a 200-message thread": bytes(mail(thread)),
        "a 1 MB line": bytes(mail(line)),
    }
