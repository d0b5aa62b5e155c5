"""Tickets a second through real workers, around a scripted model that takes a second a call."""

import time
from dataclasses import dataclass
from typing import Any

import psycopg
from sqlalchemy import select

from agent.model.scripted import ScriptedModel
from evals.bench.stage import Stage, processes, set_up, work_until_sigterm
from store.tables import proposals, turns

LATENCY = 1  # seconds
_COSTS = """
SELECT active_time, xact_commit, pg_current_wal_lsn() - '0/0', pg_database_size(datid)
FROM pg_stat_database WHERE datname = current_database()
"""


@dataclass(frozen=True)
class Throughput:
    at_once: int
    tickets: int
    per_second: float
    model_calls: float  # this and the rest are for one ticket
    worker_milliseconds: float  # of processor time
    postgres: dict[str, float]


def throughput(
    at_once: int,
    tickets: int,
    server: str | None,
    *,
    workers: int = 1,
) -> Throughput:
    """Timed from the first turn's start to the last one's proposal, with all the mail taken in beforehand."""
    with set_up(tickets + workers, server) as stage:
        context = processes()
        gate, spent = context.Barrier(workers + 1, timeout=300), context.Value("d", 0)
        crew = [
            context.Process(
                target=_work, args=(stage, tickets + n, at_once // workers, gate, spent), daemon=True
            )
            for n in range(workers)
        ]
        for each in crew:
            each.start()
        gate.wait()
        with stage.open() as desk:
            db = desk.parts.store.db
            for n in range(tickets):
                desk.intake.take_mail(stage.mail("vague", n).as_bytes())
            db.close()  # PostgreSQL books a connection's costs when it closes
            before = _costs(stage)
            gate.wait()
            while desk.parts.store.tickets.due(by=None, limit=1) and all(each.is_alive() for each in crew):
                time.sleep(0.5)
            for each in crew:
                each.terminate()
                each.join()
            costs = [(after - first) / tickets for first, after in zip(before, _costs(stage), strict=True)]
            timed = select(turns.c.created_at, proposals.c.created_at.label("planned"), turns.c.findings)
            rows = db.rows(timed.where(proposals.c.turn == turns.c.id).order_by(turns.c.id))[workers:]
    if len(rows) != tickets:
        raise RuntimeError(f"Only {len(rows)} of {tickets} tickets reached a proposal.")
    took = max(row["planned"] for row in rows) - min(row["created_at"] for row in rows)
    return Throughput(
        at_once=at_once,
        tickets=tickets,
        per_second=tickets / took.total_seconds(),
        model_calls=sum(row["findings"]["spent"]["model_calls"] for row in rows) / tickets,
        worker_milliseconds=spent.value * 1000 / tickets,
        postgres=dict(zip(("ms busy", "commits", "bytes of log", "bytes stored"), costs, strict=False)),
    )


def _costs(stage: Stage) -> list[float]:
    if not stage.database_url:
        return []
    with psycopg.connect(stage.database_url) as connection:
        return [float(value) for value in connection.execute(_COSTS).fetchall()[0]]


def _work(stage: Stage, customer: int, at_once: int, gate: Any, spent: Any) -> None:
    move = stage.crowd.move

    def answer(request: dict[str, Any]) -> Any:
        time.sleep(LATENCY)
        model.requests.clear()
        return move(request)

    model = ScriptedModel(answer, concurrency=at_once)
    with stage.open({"small": model}, model_concurrency=at_once) as desk:
        desk.mail(stage.mail("vague", customer).as_bytes())  # loads all that a ticket needs
        desk.parts.store.db.close()
        gate.wait()
        gate.wait()  # the mail is in
        began = time.process_time()
        work_until_sigterm(desk)
        with spent.get_lock():
            spent.value += time.process_time() - began
