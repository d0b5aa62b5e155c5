"""Workers that keep running, side by side."""

import json
import subprocess
import time
from contextlib import contextmanager
from threading import Barrier, Event, Thread

import httpx2
import psycopg
import pytest

from deskhand import ScriptedModel
from deskhand.running import worker
from tests.crash import victim
from tests.demo import CANCEL, PETE, VAGUE, eml

on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


@contextmanager
def working(desk):
    stop = Event()
    (thread := Thread(target=desk.worker.run, args=[stop])).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(worker, "POLL", 0.2)


def never_sweep(desk):
    desk.parts.store.db.queue.sweep = lambda: None


def test_a_worker_leaves_a_ticket_to_its_holder_and_takes_it_over_when_that_dies(world):
    _, record = world.proposed()
    victim.decide(world.desk, record.proposal)
    first = world.paused("after issue_refund", victim.serve)
    world.start(victim.serve)
    world.deliver("question")
    world.until(lambda: len(world.desk.pending()) == 1)
    assert world.statuses(record) == ["attempting", "approved"]
    first.kill()
    world.until(lambda: world.statuses(record) == ["done", "done"])
    assert world.counts() == (1, 1)


@on_postgres
def test_a_dead_workers_job_is_taken_over_without_the_sweep(world):
    _, record = world.proposed()
    victim.decide(world.desk, record.proposal)
    assert world.start(victim.serve, die_at="after issue_refund", prepare=never_sweep).died()
    world.start(victim.serve, prepare=never_sweep)
    world.until(lambda: world.statuses(record) == ["done", "done"])
    assert world.counts() == (1, 1)


@on_postgres
def test_the_sweep_replaces_lost_jobs_and_drops_idle_ones(world):
    with psycopg.connect(world.stage.database_url, autocommit=True) as connection:

        def jobs():
            return [args["ticket"] for (args,) in connection.execute("SELECT args FROM procrastinate_jobs")]

        world.desk.mail(world.stage.mail("refund", 1).as_bytes())
        world.desk.intake.take_mail(world.stage.mail("refund", 2).as_bytes())
        assert jobs() == ["T-1", "T-2"]
        connection.execute("DELETE FROM procrastinate_jobs WHERE args->>'ticket' = 'T-2'")
        for _ in range(2):
            world.desk.parts.store.db.queue.sweep()
            assert jobs() == ["T-2"]


def test_sigterm_finishes_the_step_in_hand_and_the_next_worker_goes_on_from_it(world):
    world.deliver("vague")
    first = world.paused("model request", victim.serve, model=True)
    first.process.terminate()
    time.sleep(0.5)  # for the signal to be handled before the model answers
    first.resume()
    assert first.status() == 0
    (turn,) = world.desk.parts.store.turns.unfinished("T-1")
    assert (turn.attempts, turn.outcome, len(world.noted("model"))) == (0, None, 1)
    desk = world.open(model=True)
    desk.worker.once()
    undisturbed = desk.mail(world.stage.mail("vague", 9).as_bytes())
    resumed = desk.record(turn.id)
    assert (resumed.path, resumed.model_calls) == (undisturbed.path, undisturbed.model_calls)


def test_one_worker_at_a_time_reads_the_mailbox(world):
    world.deliver("refund")
    reader = world.paused("commit entries marks raw_mail", victim.serve)
    polls = []
    world.desk.intake.fetch = lambda: polls.append(1)
    with working(world.desk):
        time.sleep(1)
        assert polls == []
        reader.kill()
        world.until(lambda: polls and world.desk.pending())


def test_model_calls_overlap_up_to_the_limit(world):
    together, in_flight, most = Barrier(6, timeout=60), [], []

    def answer(request):
        in_flight.append(1)
        together.wait()
        most.append(len(in_flight))
        together.wait()
        in_flight.pop()
        return ScriptedModel.hand_off()

    desk = world.open(model=True, model_concurrency=6)
    desk.parts.models["small"] = ScriptedModel(answer)
    for _ in range(12):
        world.deliver("vague")
    with working(desk):
        world.until(lambda: len(most) == 12)
    assert set(most) == {6}


def test_a_bad_ticket_holds_up_no_other(world, monkeypatch):
    advance = world.desk.runner.advance
    monkeypatch.setattr(
        world.desk.runner,
        "advance",
        lambda ticket, **more: advance(ticket, **more) if ticket != "T-1" else 1 / 0,
    )
    for _ in range(8):
        world.deliver("refund")
    with pytest.raises(ZeroDivisionError):
        world.desk.worker.once()
    assert len(world.desk.pending()) == 7
    world.deliver("refund")
    with working(world.desk):
        world.until(lambda: len(world.desk.pending()) == 8)


@on_postgres
def test_a_server_with_too_few_connections_slows_a_worker_and_costs_no_attempt(world, monkeypatch):
    role = world.stage.database_url.rpartition("/")[2]
    world.proposed()
    with psycopg.connect(world.stage.database_url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN CONNECTION LIMIT 8 IN ROLE desk")
    monkeypatch.setattr(worker, "RETRY_AFTER", worker.RETRY_AFTER / 100)
    desk = world.open(model=True, database_url=world.stage.database_url.replace("desk@", f"{role}@"))
    for _ in range(16):
        world.deliver("refund")
    world.desk.intake.catch_up()
    with working(desk):
        world.until(lambda: len(world.desk.pending()) == 17)


def test_the_worker_command_logs_json_without_mail_text_and_stops_on_sigterm(deskhand, tmp_path):
    inbox = tmp_path / "home/mail/new"
    inbox.mkdir(parents=True)
    (inbox / "first").write_bytes(eml(CANCEL, PETE))
    with deskhand.start("worker", stderr=subprocess.PIPE) as process:
        try:
            lines = [json.loads(process.stderr.readline())]
            while "ticket" not in lines[-1]:
                lines.append(json.loads(process.stderr.readline()))
        finally:
            process.terminate()
        lines += map(json.loads, process.stderr)
    assert (process.returncode, lines[-1]["message"]) == (0, "stopped")
    assert not any(secret in json.dumps(lines) for secret in ("pete", "LO-10880"))


def test_one_tickets_retry_after_keeps_all_of_them_from_the_model(open_desk):
    model = ScriptedModel(ScriptedModel.hand_off())
    asked = []

    def refuse(request):
        asked.append(request)
        return httpx2.Response(429, headers={"Retry-After": "600"}, json={"error": {"message": "Slow down."}})

    model.client = model.client.with_options(
        http_client=httpx2.Client(transport=httpx2.MockTransport(refuse))
    )
    desk = open_desk(model)
    assert [desk.mail(eml(VAGUE, PETE)).cause for _ in range(3)] == ["model_failure"] * 3
    assert len(asked) == 1
