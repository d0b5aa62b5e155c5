"""The queues, search, a turn as people read it, and insights."""

from datetime import timedelta

from core.handoff import Handoff
from core.message import Message
from deskhand.reading.tickets import PAGE, Search
from store.columns import now
from tests.demo import CANCEL, PETE, QUESTION, REFUND, YOLANDA, eml

HUMAN = "I want to speak to a human being."


def names(rows):
    return [row.id for row in rows]


def test_the_queue_puts_a_chat_first_and_an_edit_keeps_its_place(desk):
    older, newer = desk.mail(eml(CANCEL, PETE)), desk.mail(eml(REFUND, YOLANDA))
    chat = desk.chat(REFUND, customer=YOLANDA)
    edited = desk.edit(older.proposal, reviewer="ana", reply=f"{older.reply} Bye.")
    assert [row.proposal for row in desk.tickets.review_queue()] == [
        chat.proposal,
        edited.proposal,
        newer.proposal,
    ]
    desk.decide(chat.proposal, "approved", reviewer="ana")
    assert desk.tickets.pulse().waiting == len(desk.tickets.review_queue()) == 2


def test_handoffs_come_urgent_first_and_every_list_is_paged_without_loss(desk):
    tickets = desk.parts.store.tickets
    opened = [tickets.open(Message(sender=PETE)) for _ in range(PAGE + 2)]
    for name in opened:
        tickets.hand_off(name, Handoff(cause="unsure", reason="Unsure.", urgent=name == opened[-1]))
        tickets.rest(name)
    assert names(desk.tickets.handoffs() + desk.tickets.handoffs(1)) == opened[-1:] + opened[:-1]
    first = desk.tickets.search(Search())
    assert names(first + desk.tickets.search(Search(), first[-1].id)) == opened[::-1]
    desk.handoffs.claim(opened[3], "ana")
    assert names(desk.tickets.handoffs(owner="ana")) == [opened[3]]


def test_search_goes_by_text_customer_topic_outcome_and_date(desk):
    cancel = desk.mail(eml(CANCEL, PETE, "Trip")).ticket
    human = desk.mail(eml(f"{HUMAN} Émile is 100% sure.", YOLANDA)).ticket
    for wanted, found in [
        (Search(text="TRIP lo-10880"), [cancel]),
        (Search(text="trip human"), []),
        (Search(text="émile"), [human]),
        (Search(text="%"), [human]),
        (Search(text="' OR 1=1 --\0"), []),
        (Search(text=cancel.lower()), [cancel]),
        (Search(customer=" Pete_O "), [cancel]),
        (Search(customer="_"), [cancel]),
        (Search(topic="cancel"), [cancel]),
        (Search(outcome="handoff"), [human]),
        (Search(since=now() - timedelta(hours=1)), [human, cancel]),
        (Search(until=now() - timedelta(hours=1)), []),
    ]:
        assert names(desk.tickets.search(wanted)) == found, wanted


def test_a_draft_is_shown_whole_with_a_source_beside_its_claim_until_that_is_reworded(open_desk):
    desk = open_desk()
    record = desk.mail(eml(REFUND, YOLANDA))
    view = desk.tickets.review(record.proposal, "ana").turn
    assert " ".join(passage.text for passage in view.passages).split() == record.reply.split()
    (claim,) = [passage for passage in view.passages if passage.sources]
    assert "$28.00" in claim.text and [item.source for item in claim.sources] == ["damaged-or-wrong-items.md"]
    assert [record.value["id"] for record in view.records if record.named] == ["LO-10644"]

    edited = desk.edit(record.proposal, reviewer="ana", reply="Sorry! Your $28.00 is on its way.")
    view = desk.tickets.review(edited.proposal, "ana").turn
    assert [passage.sources for passage in view.passages] == [()] and view.unplaced == list(claim.sources)


def test_insights_count_each_message_once_and_only_peoples_verdicts_on_the_agent(desk):
    assert desk.insights().median_wait is None
    asked = eml(QUESTION, PETE, "Returns")
    answered = desk.approve(desk.mail(asked).proposal, reviewer="ana")
    desk.parts.store.tickets.set(answered.ticket, created_at=now() - timedelta(hours=4))
    again = desk.mail(eml(HUMAN, PETE, answering=asked))
    desk.reply(again.ticket, "Here I am.", reviewer="ana")
    refund = desk.mail(eml(REFUND, YOLANDA))
    desk.approve(
        desk.edit(refund.proposal, reviewer="ana", reply=f"{refund.reply} Bye.").proposal, reviewer="ana"
    )
    desk.mail(voided := eml(CANCEL, PETE))
    desk.mail(eml(HUMAN, PETE, answering=voided))

    found = desk.insights(7)
    assert found.outcomes == {"answer": 1, "act": 1, "handoff": 2}
    assert (found.by_topic["damaged"], found.causes) == ({"act": 1}, {"sensitive": 2})
    assert (found.decisions, found.reopened, found.settled) == ({"unedited": 1, "edited": 1}, 1, 2)
    assert found.waits["under a day"] == 1 and sum(found.waits.values()) == 2
    assert round(found.median_wait / 3600) == 2
    assert (
        len(found.by_day) == 7
        and sum(day.total() for day in found.by_day.values()) == found.rungs["floor"] == 4
    )
