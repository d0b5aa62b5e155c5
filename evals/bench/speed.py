"""Each feature timed through the API, the command line and the console. Times are medians unless they say."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from agent.model.scripted import ScriptedModel
from deskhand.desk import Desk
from evals import cases
from evals.bench import browser, filling
from evals.bench.stage import Stage, set_up
from evals.bench.timing import Figure, command, peak_megabytes, seconds
from retrieval.embed import Embedder
from retrieval.knowledge import Knowledge

USUAL = 5_000  # tickets stored, and chunks in the help centre
SAMPLE = 100


def measure(size: int) -> Iterator[Figure]:
    random = Random(size)
    with set_up(10 * SAMPLE, None) as stage:
        (stage.home / "cache").symlink_to(stage.cache)
        mails = _Mails(stage, random)
        with stage.open() as desk:
            yield _stored(desk, mails)
            filling.pile_up(stage.home, size)
            desk.parts.store.marks.set("seeded", "yes")
            yield from _api(desk, mails, random)
        yield _around_a_model(stage, mails)
        yield from _command_line(stage, mails)
        if browser.chromium():
            with stage.open() as desk:
                greetings = (f"Hello {n}" for n in range(8))
                subjects = [each for each in greetings if desk.mail(mails.next("refund", each)).proposal]
            yield from browser.console(stage.home, subjects, stage.crowd.QUESTIONS)
            with TemporaryDirectory() as empty:
                yield from browser.console(Path(empty), [], [])
    yield from _help_centre(size, random)


class _Mails:
    """No two are the same: each has its own customer, order numbers and wording."""

    def __init__(self, stage: Stage, random: Random) -> None:
        self._stage, self._random, self._customers = stage, random, count()

    def next(self, kind: str | None = None, subject: str | None = None) -> bytes:
        crowd, customer = self._stage.crowd, next(self._customers)
        mail = self._stage.mail(kind := kind or crowd.pick(self._random), customer)
        text = self._random.choice(crowd.QUESTIONS) if kind == "question" else mail.get_content()
        mail.set_content(f"Hello,\n\n{text}\n\nThanks,\nKim, desk {customer}")
        if subject:
            mail["Subject"] = subject
        return bytes(mail)


def _clear(desk: Desk) -> list[float]:
    waiting = [record.proposal or "" for record in desk.pending()]
    return seconds(lambda proposal: desk.approve(proposal, reviewer="bench"), waiting)


def _stored(desk: Desk, mails: _Mails) -> Figure:
    def size() -> int:
        total = 0
        for name in ("desk.db", "checkpoints.db"):
            with closing(sqlite3.connect(desk.parts.home / name)) as db:
                total += db.execute(
                    "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
                ).fetchone()[0]
        return total

    before, batch = size(), [mails.next() for _ in range(SAMPLE)]
    for raw in batch:
        desk.mail(raw)
        _clear(desk)
    return Figure(
        "Stored per finished ticket, beyond the mail",
        (size() - before - sum(map(len, batch))) / SAMPLE / 1e3,
        "KB",
        30,
    )


def _api(desk: Desk, mails: _Mails, random: Random) -> Iterator[Figure]:
    for kind in ("question", "refund"):
        taken = seconds(desk.mail, [mails.next(kind) for _ in range(SAMPLE)])
        yield Figure(f"API: a {kind} mail, no model", median(taken) * 1e3, "ms")
    yield Figure("API: approve and carry out", median(_clear(desk)) * 1e3, "ms")
    written = [case.mail(desk.config.address) for case in cases.load_frozen(desk.parts.workspace, None)]
    yield Figure("API: one of the demo's cases, no model", median(seconds(desk.mail, written)) * 1e3, "ms")
    for what, raw in filling.outsized(random).items():
        yield Figure(f"API: {what}", seconds(desk.mail, [raw])[0], "s", 2)
    _clear(desk)


def _around_a_model(stage: Stage, mails: _Mails) -> Figure:
    """The model answers at once, so all the time is ours: the whole turn, shared among its calls."""
    with stage.open({"small": (model := ScriptedModel(stage.crowd.move))}) as desk:
        desk.mail(mails.next("vague"))
        model.requests.clear()
        taken = sum(seconds(desk.mail, [mails.next("vague") for _ in range(20)]))
        calls = len(model.requests)
        _clear(desk)
    return Figure("API: our own time around a model call", taken / calls * 1e3, "ms", 50)


def _command_line(stage: Stage, mails: _Mails) -> Iterator[Figure]:
    def run(args: list[object]) -> None:
        with command(stage.home, *args) as process:
            process.communicate()
        assert process.returncode == 0, f"deskhand {args[0]} failed"

    files = [stage.home / f"{n}.eml" for n in range(4)]
    for file, kind in zip(files, ("question", "refund") * 2, strict=True):
        file.write_bytes(mails.next(kind))
    yield Figure("CLI: run one mail", median(seconds(run, [["run", file] for file in files])), "s", 4)
    for args in (["--help"], ["pending"], ["show", "T-1"]):
        yield Figure(f"CLI: {args[0]}", median(seconds(run, [list[object](args)] * 5)), "s", 0.7)
    with stage.open() as desk:
        waiting: list[list[object]] = [["approve", record.proposal] for record in desk.pending()]
    yield Figure("CLI: approve", median(seconds(run, waiting)), "s", 2.5)
    yield Figure("CLI: peak memory", _peak(stage, mails), "MB", 700)


def _peak(stage: Stage, mails: _Mails) -> float:
    """Of one process that works the outsized mails, and an ordinary one to load the models."""
    (folder := stage.home / "outsized").mkdir()
    for number, raw in enumerate([mails.next("question"), *filling.outsized(Random(1)).values()]):
        (folder / f"{number}.eml").write_bytes(raw)
    # Linux counts the parent's peak as its child's, so the command is started from a small process.
    with get_context("spawn").Pool(1) as pool:
        peak = pool.apply(peak_megabytes, (stage.home, "run", folder, "--json"))
    with stage.open() as desk:
        _clear(desk)
    return peak


def _help_centre(chunks: int, random: Random) -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        folder, cache = Path(scratch, "knowledge"), Path(scratch, "index")
        filling.help_centre(folder, chunks, random)
        with closing(Knowledge(folder, cache, filling.RandomVectors())) as built:
            built.search("build the index")
        with closing(Knowledge(folder, cache, Embedder())) as knowledge:
            knowledge.search("open the index")
            taken = seconds(knowledge.search, random.sample(filling.sentences(), SAMPLE))
            yield Figure("Search, 95th percentile", quantiles(taken, n=20)[-1] * 1e3, "ms", 50)

            def edit(file: Path) -> None:
                file.write_text(f"{file.read_text('utf-8')}\nThis sentence is new in {file.stem}.", "utf-8")
                knowledge.refresh()
                knowledge.search("Which sentence is new?")

            yield Figure(
                "Re-index after one edit", median(seconds(edit, sorted(folder.iterdir())[:3])), "s", 5
            )
