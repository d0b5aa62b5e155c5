import pytest

from deskhand import Refused, SetupError
from tests.demo import CANCEL, PETE, QUESTION, REFUND, RETURN, YOLANDA, eml, sent, shop_writes, statuses


def test_a_rejection_is_final_and_hands_off(desk):
    record = desk.mail(eml(CANCEL, PETE))
    rejected = desk.reject(record.proposal, reviewer="ana", reason="He rang to keep it.")
    assert (rejected.outcome, rejected.reply) == ("handoff", None) and "rang" in rejected.reason
    assert "I have cancelled" not in rejected.draft
    with pytest.raises(Refused, match="already rejected by ana"):
        desk.approve(record.proposal, reviewer="bo")
    assert (shop_writes(desk), sent(desk)) == ([], [])


def test_an_edited_amount_makes_a_new_proposal_and_the_reply_follows_it(desk):
    record = desk.mail(eml(REFUND, YOLANDA))
    edited = desk.edit(record.proposal, reviewer="ana", args={record.actions[0].id: {"amount_cents": 1400}})
    assert "$14.00" in edited.reply and "$28" not in edited.reply
    with pytest.raises(Refused, match="void"):
        desk.approve(record.proposal, reviewer="bo")
    desk.approve(edited.proposal, reviewer="ana")
    assert [write["amount_cents"] for write in shop_writes(desk)] == [1400]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"args": {"A-1": {"amount_cents": 9900}}}, "breaks a rule"),
        ({"args": {"A-1": {"amount_cents": "lots"}}}, "not valid"),
        ({"args": {"A-1": {"order_id": "LO-10880"}}}, "could not find"),
        ({"args": {"A-1": {"amount_cents": 1400}}, "reply": "We refunded $28.00."}, "does not match"),
        ({"reply": "We refunded $82.00 for order LO-10644."}, "does not match"),
        ({"args": {"A-2": {"to": "other@example.com"}}}, "no action A-2"),
        ({"reply": " "}, "characters"),
    ],
)
def test_an_edit_passes_the_same_gate_or_changes_nothing(open_desk, edit, cause):
    desk = open_desk()
    record = desk.mail(eml(REFUND, YOLANDA))
    with pytest.raises(Refused, match=cause):
        desk.edit(record.proposal, reviewer="ana", **edit)
    assert desk.pending() == [record]


def test_a_dropped_action_leaves_the_reply_too(open_desk):
    desk = open_desk()
    record = desk.mail(eml(f"{REFUND} Also, {RETURN}", YOLANDA))
    edited = desk.edit(record.proposal, reviewer="ana", drop=[record.actions[0].id])
    assert list(statuses(edited)) == ["start_return", "send_reply"] and "$28" not in edited.reply


def test_a_newer_request_voids_the_proposal_and_the_next_turn_takes_up_both(desk):
    first = desk.mail(mail := eml(CANCEL, PETE))
    second = desk.mail(eml(QUESTION, PETE, answering=mail))
    assert second.ticket == first.ticket and "cancel_order" in statuses(second) and "30 days" in second.reply
    assert desk.record(first.turn).reply is None
    with pytest.raises(Refused, match="newer message"):
        desk.approve(first.proposal, reviewer="ana")


def test_a_retraction_leaves_nothing_to_approve(open_desk):
    desk = open_desk()
    desk.mail(mail := eml(CANCEL, PETE))
    assert (
        desk.mail(eml("Actually, never mind. I want to keep it.", PETE, answering=mail)).outcome == "handoff"
    )
    assert desk.pending() == []


def test_a_message_that_no_worker_has_seen_still_stops_an_approval(desk):
    record = desk.mail(mail := eml(CANCEL, PETE))
    desk.parts.mailbox.deliver(eml("Wait, please get me a human.", PETE, answering=mail))
    desk.intake.fetch()
    with pytest.raises(Refused, match="newer message"):
        desk.approve(record.proposal, reviewer="ana")
    assert shop_writes(desk) == []


@pytest.mark.parametrize("headers", [{}, {"Auto_Submitted": "auto-replied"}])
def test_a_thank_you_or_an_automatic_reply_voids_nothing(desk, headers):
    record = desk.mail(mail := eml(CANCEL, PETE))
    assert desk.mail(eml("Thank you so much!", PETE, answering=mail, **headers)).outcome == "file"
    assert set(statuses(desk.approve(record.proposal, reviewer="ana")).values()) == {"done"}


def test_a_stranger_who_quotes_a_message_id_joins_no_ticket(open_desk):
    desk = open_desk()
    record = desk.mail(mail := eml(CANCEL, PETE))
    assert desk.mail(eml(QUESTION, "eve@example.com", answering=mail)).ticket != record.ticket
    assert desk.record(record.turn).proposal == record.proposal


def test_a_chat_cannot_be_carried_on_as_someone_else(open_desk):
    desk = open_desk()
    with pytest.raises(Refused, match="not a chat with"):
        desk.chat(QUESTION, customer=YOLANDA, ticket=desk.chat(QUESTION, customer=PETE).ticket)


def test_the_same_mail_twice_is_one_turn(desk):
    mail = eml(QUESTION)
    first, second = desk.mail(mail, source="a.eml"), desk.mail(mail, source="b.eml")
    assert (second.turn, second.source) == (first.turn, "b.eml")


@pytest.mark.parametrize("name", ["P-99", "nonsense", "P-99999999999999999999", "T-1"])
def test_an_unknown_id_is_named(desk, name):
    with pytest.raises(SetupError, match="no proposal"):
        desk.approve(name, reviewer="ana")
