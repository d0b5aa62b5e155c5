import json
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta

import psycopg
import pytest
from sqlalchemy import update

from core.tracing import trace_id
from deskhand import Refused, ScriptedModel, SetupError
from store.columns import now
from store.tables import actions, entries, tickets, turns
from tests.demo import CANCEL, PETE, REFUND, VAGUE, YOLANDA, eml

SECRET = "My cat is called Zanzibar."
STATUS = "What is the status of order LO-10880?"


def holding(desk, text, database_url=None):
    """The stores that hold a text: the bytes of each file in the home, and each row in PostgreSQL."""
    files = [path for path in desk.parts.home.rglob("*") if path.is_file() and path.name != "shop.db"]
    found = [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]
    if database_url:
        with psycopg.connect(database_url) as db:
            for (table,) in db.execute(
                "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            ).fetchall():
                if text.lower() in repr(db.execute(f"SELECT * FROM {table}").fetchall()).lower():
                    found.append(table)
    return found


def age(desk, days):
    then = now() - timedelta(days=days)
    for statement in (
        update(tickets).values(changed_at=then),
        update(entries).values(received_at=then),
        update(turns).where(turns.c.finished_at.is_not(None)).values(finished_at=then),
    ):
        desk.parts.store.db.change(statement)


def test_an_erased_customer_is_in_none_of_the_stores_and_others_are_untouched(desk, database_url):
    mailbox = desk.parts.mailbox
    mailbox.deliver(eml(STATUS, f"Pete <{PETE.upper()}>", "Order"))
    mailbox.deliver(eml("Thanks so much, that was really helpful!", PETE, "Thanks"))
    mailbox.deliver(eml(f"My lawyer will sue you. Ask {PETE}.", "friend@example.com", Cc=PETE))
    desk.worker.once()
    desk.approve(desk.pending()[0].proposal, reviewer="ana")
    for _ in range(2):
        desk.reject(desk.chat(CANCEL, customer=PETE).proposal, reviewer="ana", reason=SECRET)
    desk.mail(eml(STATUS, PETE, SECRET))  # left waiting, in a checkpoint
    desk.mail(eml(f"Delivery to {PETE} failed. {SECRET}", "MAILER-DAEMON@example.org", "Undelivered Mail"))
    desk.memory.write_rule("review", reviewer="ana", sender=PETE)
    mailbox.deliver(eml(SECRET, PETE))  # not fetched yet
    desk.parts.store.entries.receive(eml(SECRET, PETE), "unsorted", "file")
    theirs = desk.mail(eml(REFUND, YOLANDA, "Damaged"))
    namesake = desk.chat(STATUS, customer="jo" + YOLANDA)
    desk.memory.write_rule("advise", reviewer="ana", note=f"Do not copy {PETE}.")
    assert ("checkpoint_blobs" if database_url else "checkpoints.db-wal") in holding(desk, PETE, database_url)

    done = desk.privacy.erase(f" {PETE.title()} ")

    assert holding(desk, PETE, database_url) == holding(desk, "Zanzibar", database_url) == []
    assert done.erased["corrections"] == 2 and done.erased["mentions elsewhere"] == 2
    assert any("own systems" in sentence for sentence in done.not_reached)
    assert [rule.effect for rule in desk.memory.rules()] == ["advise"]
    desk.worker.once()
    assert len(json.loads(desk.privacy.export("friend@example.com"))["tickets"]) == 1
    assert {a.status for a in desk.approve(theirs.proposal, reviewer="ana").actions} == {"done"}
    assert desk.privacy.erase(PETE).erased == {}
    desk.privacy.erase(YOLANDA)
    assert desk.record(namesake.turn).customer == "jo" + YOLANDA


def test_erased_mail_is_not_fetched_again_but_new_mail_is(desk):
    desk.parts.mailbox.deliver(raw := eml(CANCEL, PETE))
    desk.worker.once()
    desk.privacy.erase(PETE)
    desk.parts.mailbox.deliver(raw)  # as when a server renumbers its mail
    desk.parts.mailbox.deliver(eml(STATUS, PETE))
    desk.worker.once()
    assert [record.text for record in desk.pending()] == [STATUS]


def test_nothing_is_erased_while_an_action_may_be_half_done(open_desk):
    desk = open_desk()
    first, second = desk.chat(STATUS, customer=PETE), desk.chat(CANCEL, customer=PETE)
    unknown = second.actions[0].id
    desk.parts.store.db.change(update(actions).where(actions.c.id == unknown).values(status="unknown"))
    with pytest.raises(Refused, match=f"{unknown} of {second.ticket} is unknown. Say whether it happened"):
        desk.privacy.erase(PETE)
    assert desk.show(first.ticket)


def test_a_turn_that_is_running_leaves_nothing_behind(open_desk, database_url):
    erasures = []

    def answer_while_being_erased(_):
        erasures.append(pool.submit(desk.privacy.erase, PETE))
        assert not wait(erasures, timeout=0.2).done
        return ScriptedModel.hand_off()

    desk = open_desk(ScriptedModel(answer_while_being_erased), database_url=database_url)
    desk.intake.take_chat(VAGUE, PETE, None)
    with ThreadPoolExecutor(1) as pool:
        desk.runner.advance("T-1")
    assert erasures[0].result().erased["tickets"] == 1
    assert holding(desk, PETE, database_url) == []


def test_another_customers_open_proposal_is_reported_and_not_rewritten(open_desk):
    desk = open_desk()
    record = desk.mail(eml(REFUND, YOLANDA, "Damaged", Cc=PETE))
    assert record.ticket in desk.privacy.erase(PETE).not_reached[0]
    desk.approve(record.proposal, reviewer="ana")
    desk.privacy.erase(PETE)
    assert holding(desk, PETE) == []


def test_traces_are_deleted_and_asked_for_again_if_langfuse_refuses(open_desk, langfuse):
    desk = open_desk(**{name.lower(): value for name, value in langfuse.env.items()})
    thread = desk.parts.store.turns.get(desk.chat(STATUS, customer=PETE).turn).thread
    desk.parts.tracer.close()
    login, langfuse.login = langfuse.login, "changed"
    assert "Langfuse did not answer" in desk.privacy.erase(PETE).not_reached[0]
    langfuse.login = login
    desk.privacy.purge()
    desk.privacy.purge()
    assert langfuse.erased == [trace_id(thread)]


def test_an_export_holds_the_customers_data_and_nobody_elses(desk):
    desk.reject(desk.mail(raw := eml(CANCEL, PETE)).proposal, reviewer="ana", reason="He phoned.")
    other = desk.chat(f"Please cancel my order. {SECRET} My friend is {PETE}.", customer=YOLANDA)
    document = json.loads(text := desk.privacy.export(PETE))
    (ticket,) = document["tickets"]
    assert b64decode(ticket["raw_mail"][0]["content"]) == raw
    assert ticket["actions"][0]["tool"] == "cancel_order" and ticket["corrections"][0]["note"] == "He phoned."
    assert document["also_named_in"] == [other.ticket]
    assert YOLANDA not in text and "Zanzibar" not in text


def test_purging_takes_only_what_is_closed_and_old_and_keeps_the_rules(desk, database_url):
    for _ in range(2):
        record = desk.reject(desk.chat(CANCEL, customer=PETE).proposal, reviewer="ana", reason=SECRET)
        desk.release(record.ticket)
    waiting = desk.mail(eml(REFUND, YOLANDA, "Damaged"))
    handed_off = desk.chat("My lawyer will sue you.", customer=YOLANDA)
    revived = desk.chat("What is the status of order LO-10644?", customer=YOLANDA)
    age(desk, 179)
    assert desk.privacy.purge() == 0
    age(desk, 181)
    desk.chat("What is the status of order LO-10644?", customer=YOLANDA, ticket=revived.ticket)
    desk.worker.once()
    desk.parts.store.db.scrub()
    assert holding(desk, PETE, database_url) == holding(desk, "Zanzibar", database_url) == []
    assert all(desk.show(record.ticket) for record in (waiting, handed_off, revived))
    assert desk.chat(CANCEL, customer=PETE).cause == "learned_rule"


def test_purging_takes_an_old_ticket_that_waits_on_the_customer(desk):
    asked = desk.chat("The pillows arrived damaged.", customer=YOLANDA)
    assert desk.parts.store.tickets.get(asked.ticket).state == "waiting"
    age(desk, 179)
    assert desk.privacy.purge() == 0
    age(desk, 181)
    assert desk.privacy.purge() == 1
    assert json.loads(desk.privacy.export(YOLANDA))["tickets"] == []


def test_a_sender_whose_filing_was_undone_is_not_filed_after_that_ticket_is_purged(desk):
    def away(sender):
        return desk.mail(eml("I am away.", sender, Auto_Submitted="auto-replied"))

    restored, _ = away(PETE), away(YOLANDA)
    desk.undo(restored.actions[0].id, reviewer="ana")
    desk.release(restored.ticket)
    age(desk, 181)
    assert desk.privacy.purge() == 2
    assert "once restored this sender's" in away(PETE).reason
    assert away(YOLANDA).outcome == "file"
    desk.privacy.erase(PETE)
    assert not desk.parts.store.erasure.was_restored(PETE)


@pytest.mark.parametrize("address", ["", "%", "Pete <pete@example.com>", "a@b.example, c@d.example"])
def test_only_one_plain_address_is_accepted(open_desk, address):
    with pytest.raises(SetupError, match="not an email address"):
        open_desk().privacy.erase(address)


def test_the_desks_own_address_cannot_be_erased(open_desk):
    with pytest.raises(Refused, match="own address"):
        open_desk().privacy.erase("Support@larkspur.example")
