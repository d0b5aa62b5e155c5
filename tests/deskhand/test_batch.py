"""`Desk.run` works many mails at once, with the results of one after another."""

from concurrent.futures import wait
from threading import Event

import pytest

from deskhand.running import batch
from tests.demo import CANCEL, PETE, QUESTION, REFUND, YOLANDA, eml, shop_writes, statuses


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs mails as a batch in the worst order: the first starts only when it is waited for, or after the last."""

    def run(desk, *mails):
        files = [tmp_path / f"{number}.eml" for number in range(len(mails))]
        for file, raw in zip(files, mails, strict=True):
            file.write_bytes(raw)
        may_start, work = Event(), desk._work

        def held_back(entry, source):
            if source == str(files[0]):
                assert may_start.wait(60), "the mails were not worked side by side"
            try:
                return work(entry, source)
            finally:
                if source == str(files[-1]):
                    may_start.set()

        monkeypatch.setattr(desk, "_work", held_back)
        monkeypatch.setattr(batch, "wait", lambda futures: may_start.set() or wait(futures))
        return list(desk.run(files))

    return run


def results(records):
    return [(record.ticket, record.turn, record.outcome, record.reply, record.actions) for record in records]


def test_records_come_in_the_order_of_the_mails_though_the_first_ends_last(desk, run):
    senders = [f"{name}@example.com" for name in ("ann", "bo", "cy", "di")]
    records = run(desk, *(eml(QUESTION, sender) for sender in senders))
    assert [(record.customer, record.outcome) for record in records] == [(s, "answer") for s in senders]


def test_a_mail_and_a_reply_to_it_end_as_they_do_one_after_the_other(desk, run, open_desk, tmp_path):
    mails = [first := eml(CANCEL, PETE), eml(QUESTION, PETE, "Re: Hello", answering=first)]
    alone = open_desk(home=tmp_path / "alone")
    for raw in mails:
        alone.mail(raw)
    run(desk, *mails)
    assert len(alone.show("T-1")) == 2
    assert results(desk.show("T-1")) == results(alone.show("T-1"))


def test_two_mails_asking_for_one_refund_are_worked_in_turn_and_make_one_refund(desk, run):
    records = run(desk, eml(REFUND, YOLANDA), eml(REFUND, YOLANDA))
    assert [record.proposal for record in records] == ["P-1", "P-2"]
    done = [desk.approve(record.proposal, reviewer="ana") for record in records]
    assert [statuses(record)["issue_refund"] for record in done] == ["done", "done"]
    assert len(shop_writes(desk)) == 1


def test_one_path_needs_no_list(open_desk, tmp_path):
    (file := tmp_path / "one.eml").write_bytes(eml(QUESTION))
    assert [record.source for record in open_desk().run(str(file))] == [str(file)]
