"""What runs in the processes that the tests kill: an ordinary desk, with its boundaries wrapped from outside.

A boundary is a moment at which something has just become durable, or is about to leave the process.
"""

import itertools
import os
import resource
import signal
import sys

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import event

from core.errors import Refused
from deskhand import ScriptedModel
from deskhand.running import worker
from evals.bench.stage import work_until_sigterm
from mail.maildir import Maildir
from mail.sending import SmtpSender
from store import queue
from store.database import is_store_fault
from tools.tool import Tool

STORE_FAULT = 3  # an exit status


def main(stage, pipe, script, args, *, die_at=None, pause_at=None, model=False, prepare=None, **settings):
    """`die_at` and `pause_at` give a boundary by name, or by its place in the order."""
    from tests.crash.warm import PARTS

    places, paused = itertools.count(), itertools.count()

    def boundary(name):
        place = next(places)
        if die_at in (name, place):
            pipe.send(name)
            os.kill(os.getpid(), signal.SIGKILL)
        if pause_at in (name, place) and not next(paused):
            pipe.send(name)
            if pipe.recv() == "fill the disk":
                resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # every write to a file now fails

    def answer(request):
        note(stage, "model", "request")
        boundary("model request")
        return stage.crowd.move(request)

    worker.POLL, queue.HEARTBEAT, queue.SILENCE = 0.2, 0.2, 3
    desk = stage.open({"small": ScriptedModel(answer)} if model else None, **settings)
    vars(desk.parts).update(PARTS)
    _watch(desk, boundary)
    if prepare:
        prepare(desk)
    try:
        boundary("start")
        script(desk, *args)
    except Refused:
        sys.exit(1)
    except Exception as error:
        if is_store_fault(error) or isinstance(error, OSError):
            os._exit(STORE_FAULT)
        raise


def _watch(desk, boundary):
    def after(owner, method, name):
        real = getattr(owner, method)
        setattr(owner, method, lambda *args, **more: (real(*args, **more), boundary(name))[0])

    for saver in (SqliteSaver, PostgresSaver):
        for method in ("put", "put_writes", "delete_thread"):
            after(saver, method, f"checkpoint {method}")
    after(SmtpSender, "send", "mail accepted")
    after(Maildir, "record_sent", "copied to Sent")
    call, db = Tool.call, desk.parts.store.db

    def watched_call(tool, part, ctx, args):
        if tool.risk == "read" or part not in ("run", "verify"):
            return call(tool, part, ctx, args)
        if part == "run":
            boundary(f"before {tool.name}")
        result = call(tool, part, ctx, args)
        boundary(f"after {tool.name}" if part == "run" else f"read back {tool.name}")
        return result

    Tool.call = watched_call

    @event.listens_for(db.engine, "after_cursor_execute")
    def committed(connection, cursor, statement, parameters, context, many):
        written = connection.info.setdefault("written", [])
        if changes := context.isinsert or context.isupdate or context.isdelete:
            written.append(context.compiled.statement.table.name)
        if written and (statement == "COMMIT" or (changes and not db._session.get().writing)):
            tables = " ".join(sorted(set(written)))
            written.clear()
            boundary(f"commit {tables}")


def note(stage_or_parts, what, line):
    """Leave a line in a file that outlives the process."""
    with (stage_or_parts.home / what).open("a") as file:
        print(line, file=file)


# Scripts.


def once(desk):
    desk.worker.once()


def serve(desk):
    work_until_sigterm(desk)


def decide(desk, proposal):
    note(desk.parts, "approved", proposal)
    desk.decisions.decide(proposal, "approved", f"reviewer {os.getpid()}", once=True)


def approve(desk, proposal):
    decide(desk, proposal)
    desk.runner.advance(desk.parts.ledger.get(proposal).ticket)


def edit(desk, proposal, args):
    desk.edit(proposal, reviewer="bo", args=args)


def work_and_approve(desk):
    desk.worker.once()
    for record in desk.pending():
        approve(desk, record.proposal)


def advance_due(desk):
    for ticket in desk.parts.store.tickets.due(by=None):
        desk.runner.advance(ticket)
