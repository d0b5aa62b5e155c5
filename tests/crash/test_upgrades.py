"""Paused runs outlive the version that paused them, and a restore from backup."""

import itertools
import shutil

import pytest
from langgraph.graph import StateGraph

from deskhand.running.runner import Runner
from tests.crash import stored, victim
from tests.demo import REFUND, YOLANDA, eml, sent, shop_writes, statuses


def older_version(desk, monkeypatch):
    """A runner whose graph pauses in a node named `approval`."""
    compile_graph = StateGraph.compile

    def compile_renamed(graph, *args, **options):
        graph.nodes["approval"], graph.branches["approval"] = (
            graph.nodes.pop("review"),
            graph.branches.pop("review"),
        )
        for branch in (branch for each in graph.branches.values() for branch in each.values()):
            if "review" in branch.ends:
                branch.ends["review"] = "approval"
        return compile_graph(graph, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(StateGraph, "compile", compile_renamed)
        return Runner(desk.parts)


def paused_by(runner, world):
    world.deliver("refund")
    world.desk.intake.catch_up()
    runner.advance(*world.desk.parts.store.tickets.due(by=None))
    (record,) = world.desk.pending()
    assert runner.checkpoints(world.desk.parts.store.turns.get(record.turn))[-1]["next"] == ("approval",)
    return record


def test_a_run_paused_in_a_node_that_is_renamed_is_planned_again(world, monkeypatch):
    old = paused_by(older_version(world.desk, monkeypatch), world)
    world.desk.worker.once()
    (new,) = world.desk.pending()
    assert (world.statuses(old), new.reply, world.counts()) == (["void", "void"], old.reply, (0, 0))
    world.recover()
    assert (world.counts(), world.broken_promises()) == ((1, 1), {})


def test_what_was_approved_before_the_upgrade_is_done_once_wherever_the_new_version_is_killed(
    world, monkeypatch
):
    older, died_at = older_version(world.desk, monkeypatch), []
    for place in itertools.count(1):
        victim.decide(world.desk, paused_by(older, world).proposal)
        doomed = world.start(victim.advance_due, die_at=place)
        died_at.append(doomed.reached())
        assert doomed.died()
        world.recover()
        assert (world.counts(), world.broken_promises()) == ((place, place), {}), died_at
        if died_at[-1] == "before issue_refund":
            break
    assert "checkpoint delete_thread" in died_at


@pytest.mark.parametrize("folder", sorted(stored.SETS.iterdir()), ids=lambda folder: folder.name)
def test_stored_data_opens_and_its_paused_runs_finish(folder, tmp_path, database_url, open_desk):
    stored.load(folder, tmp_path / "home", database_url)
    desk = open_desk(database_url=database_url)
    assert statuses(desk.approve("P-1", reviewer="ana")) == {"issue_refund": "done", "send_reply": "done"}
    desk.worker.once()  # which plans the other again if the graph has changed
    (waiting,) = desk.pending()
    done = desk.approve(waiting.proposal, reviewer="ana")
    assert statuses(done) == {"cancel_order": "done", "send_reply": "done"}
    assert (len(shop_writes(desk)), len(sent(desk))) == (2, 2)


def test_approving_again_after_a_restore_makes_no_second_refund(
    desk, tmp_path, database_url, open_desk, request
):
    record = desk.mail(eml(REFUND, YOLANDA))
    stored.dump(desk.parts.home, database_url, tmp_path / "backup")
    desk.approve(record.proposal, reviewer="ana")
    empty = database_url and request.getfixturevalue("postgres").new_database()
    (home := tmp_path / "restored").mkdir()
    stored.load(tmp_path / "backup", home, empty)
    shutil.copy(desk.parts.home / "shop.db", home)  # the world is not restored with the desk
    restored = open_desk(home=home, database_url=empty)
    assert restored.pending() == [record]
    assert restored.approve(record.proposal, reviewer="ana").outcome == "handoff"
    assert (len(shop_writes(restored)), sent(restored)) == (1, [])
