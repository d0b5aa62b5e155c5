"""The demo shop's procedures, with no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.workspace import Workspace
from tests.demo import YOLANDA

spotting = Workspace(None).module("spotting")

# Processing: LO-10783 (filter, sandals, footprint) two days ago, LO-10952 (tent, gloves) today.
VERA = "vpruitt@mailbox.example"
# Delivered: LO-10602 (pad, pants, base layer) 12 days ago, and a duffel.
LUIS = "lnavarro@mailbox.example"
# Delivered: LO-10528 (lantern, footprint, final-sale bear spray).
COLLEEN = "colleenc64@mailbox.example"
# Lost: LO-10414.
MARISOL = "vogel.marisol@example.net"
NEW = "14 Cedar Lane, Ames, IA 50010"


def planned(record):
    return [(action.tool, *action.args.values()) for action in record.actions if "order_id" in action.args]


@pytest.mark.parametrize(
    ("customer", "text", "actions"),
    [
        (VERA, "Please cancel my tent order.", [("cancel_order", "LO-10952")]),
        (VERA, "Please cancel the order I placed today.", [("cancel_order", "LO-10952")]),
        (VERA, "Please cancel 10783.", [("cancel_order", "LO-10783")]),
        (VERA, "Please cancel both orders.", [("cancel_order", "LO-10952"), ("cancel_order", "LO-10783")]),
        (VERA, f"Please send the sandals to {NEW} instead.", [("change_address", "LO-10783", NEW)]),
        (
            LUIS,
            "I want to return the trousers and the mat.",
            [("start_return", "LO-10602", ["SLP-210", "CLO-405"])],
        ),
        (
            LUIS,
            "I want to return all of LO-10602 except the pad.",
            [("start_return", "LO-10602", ["CLO-405", "CLO-404"])],
        ),
        (
            LUIS,
            "I'd like to send the trousers back, keeping the mat.",
            [("start_return", "LO-10602", ["CLO-405"])],
        ),
        (
            COLLEEN,
            "I want to return the lantern and the bear spray.",
            [("start_return", "LO-10528", ["GER-702"])],
        ),
        (
            YOLANDA,
            "Two of the three pillows arrived torn.",
            [("issue_refund", "LO-10644", 5600, ["SLP-215"] * 2)],
        ),
        (MARISOL, "I would like a refund for LO-10414.", [("issue_refund", "LO-10414", 17800, [])]),
    ],
)
def test_slots_come_from_the_message_and_the_records(open_desk, customer, text, actions):
    assert planned(open_desk().chat(text, customer=customer)) == actions


@pytest.mark.parametrize(
    ("customer", "text", "outcome"),
    [
        (VERA, "Please cancel my order.", "clarify"),
        (YOLANDA, "The pillows arrived damaged.", "clarify"),
        (VERA, "Please cancel my hammock order.", "handoff"),
        (VERA, "Please cancel the tent order LO-10783.", "handoff"),
        (VERA, "Please cancel only the gloves from LO-10952.", "handoff"),
        (VERA, "Please cancel LO-10880.", "answer"),  # someone else's
    ],
)
def test_nothing_is_planned_on_a_guess(open_desk, customer, text, outcome):
    record = open_desk().chat(text, customer=customer)
    assert (record.outcome, planned(record)) == (outcome, [])


@pytest.mark.parametrize(
    ("answer", "outcome", "actions"),
    [
        ("The one with the sandals, please", "act", [("cancel_order", "LO-10783")]),
        ("10952", "act", [("cancel_order", "LO-10952")]),
        ("Never mind, leave it as it is.", "handoff", []),
        ("Don't cancel LO-10952.", "handoff", []),
        (f"Please send LO-10952 to {NEW} instead.", "handoff", []),
        ("No idea", "handoff", []),
    ],
)
def test_the_answer_to_our_question_carries_on_the_request_unless_it_changes_it(
    open_desk, answer, outcome, actions
):
    desk = open_desk()
    ticket = desk.chat("Please cancel my order.", customer=VERA).ticket
    record = desk.chat(answer, customer=VERA, ticket=ticket)
    assert (record.outcome, planned(record)) == (outcome, actions)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("one of the three is cracked", 1),
        ("I bought 3 and two are dented", 2),
        ("One is chipped and the other two are fine", 1),
        ("all of them leak", 3),
        ("it came two days ago with a two inch tear", None),
        ("one is cracked and one is dented", None),
    ],
)
def test_a_count_is_taken_only_when_it_is_plain(text, count):
    assert spotting.count(text, 3) == count


@given(
    st.sampled_from(["Send 10952 to ", "I ordered 2 of them, to ", ""]),
    st.sampled_from(["9 Elm St.", "120 N 3rd Ave, Apt #4", "PO Box 77", "10400 Alder Way"]),
    st.sampled_from([", ", "\n"]),
    st.sampled_from(["St. Paul, MN 55101", "new york ny 10001-2345"]),
)
def test_an_address_is_found_whole_and_is_neither_order_nor_product(before, street, separator, town):
    text = f"{before}{street}{separator}{town} thanks"
    assert spotting.addresses(text) == [f"{street}, {town}"]
    assert set(spotting.order_numbers(text)) <= {"LO-10952"}
    assert not spotting.products(text)


@pytest.mark.parametrize("which", ["the duplicate", "the one my husband put in by mistake"])
def test_an_order_that_is_only_asked_about_is_not_cancelled_in_anothers_place(open_desk, which):
    text = f"Where is my order LO-10783? We go camping every summer. Please cancel {which}."
    record = open_desk().chat(text, customer="vpruitt@mailbox.example")
    assert record.outcome in ("clarify", "handoff")


def test_what_is_kept_is_left_out_of_a_whole_order(open_desk):
    text = "I want to return the whole order LO-10644, keeping the pillows."
    assert open_desk().chat(text, customer=YOLANDA).actions[0].args["skus"] == ["FTW-502"]
