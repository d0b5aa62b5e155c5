"""Whole turns around a scripted model, through the real OpenAI client and instructor."""

import json
import re
import time
from contextlib import nullcontext

import pytest

from core.budget import Budget
from deskhand import ScriptedModel
from deskhand.workspace import TEMPLATES
from tests.demo import PETE, QUESTION, VAGUE, YOLANDA, eml, shop_writes, statuses

look, resolve, hand_off = ScriptedModel.look, ScriptedModel.resolve, ScriptedModel.hand_off
CANCELS = resolve(("cancel_order", {"order_id": "LO-10880"}))


def prompt(request):
    return "\n".join(message["content"] for message in request["messages"])


def findings(desk, record):
    return desk.parts.store.turns.get(record.turn).findings


def guards(desk, record):
    return [catch.guard for catch in findings(desk, record).catches]


def says(sentence):
    """Cites the passage about the return window, once a search has found it."""

    def line(request):
        if "flaw" in json.dumps(request["response_format"]):
            return {"reasoning": "Fine.", "flaw": None}
        found = re.search(r"\[(returns-policy#the-return-window\S*)\]", prompt(request))
        return (
            resolve(say={sentence: [found[1]]})
            if found
            else look("search_help_centre", query="return window")
        )

    return line


def test_what_the_floor_settles_costs_no_model_call(open_desk):
    model = ScriptedModel(hand_off())
    assert open_desk(model).chat(QUESTION, customer=PETE).outcome == "answer"
    assert model.requests == []


def test_the_loop_looks_then_plans_and_nothing_runs_before_approval(open_desk, database_url):
    model = ScriptedModel(look("get_order", order_id="LO-10880"), CANCELS)
    desk = open_desk(model, database_url=database_url)
    record = desk.chat(VAGUE, customer=PETE)
    assert (record.outcome, record.rung, record.model_calls) == ("act", "small", len(model.requests))
    assert record.path.count("call_tool") == 2 and shop_writes(desk) == []
    assert statuses(desk.approve(record.proposal, reviewer="ana"))["cancel_order"] == "done"
    assert len(desk.runner.checkpoints(desk.parts.store.turns.get(record.turn))) == 1


def test_requests_follow_what_hosted_models_accept(open_desk):
    model = ScriptedModel(CANCELS)
    open_desk(model).chat(VAGUE, customer=PETE)
    request = model.requests[0]
    assert set(request) == {"model", "messages", "response_format", "max_completion_tokens", "store"}
    schema = request["response_format"]["json_schema"]
    assert schema["strict"] and next(iter(schema["schema"]["properties"])) == "reasoning"
    assert "oneOf" not in json.dumps(schema)


def test_a_grounded_answer_is_kept_with_its_citation(open_desk):
    sentence = "You can return an item within 30 days of delivery."
    record = open_desk(ScriptedModel(says(sentence))).chat(VAGUE, customer=PETE)
    assert (record.reply, [citation.source for citation in record.citations]) == (
        sentence,
        ["returns-policy.md"],
    )


def test_an_invented_figure_reaches_neither_reply_nor_draft(open_desk):
    record = open_desk(ScriptedModel(says("You can return an item within 90 days."))).chat(
        VAGUE, customer=PETE
    )
    assert (record.cause, record.reply) == ("ungrounded", None) and "90" not in (record.draft or "")


def test_a_citation_that_was_not_retrieved_in_this_turn_counts_for_nothing(open_desk):
    model = ScriptedModel(resolve(say={"Gift cards never expire.": ["gift-cards#made-up"]}))
    assert open_desk(model).chat(VAGUE, customer=PETE).cause == "ungrounded"


@pytest.mark.parametrize(
    ("mistake", "guard", "feedback"),
    [
        (look("delete_account"), "known_tool", "The tools are: get_order, search_help_centre"),
        (look("get_order", order_id="ten"), "schema", "order_id"),
        ("Certainly! I have cancelled it.", "schema", "JSON"),
        (
            resolve(("cancel_order", {"order_id": "LO-10644"})),
            "business_rule",
            "could not find order LO-10644",
        ),
    ],
)
def test_a_bad_call_is_fed_back_and_the_model_can_repair_it(open_desk, mistake, guard, feedback):
    desk = open_desk(model := ScriptedModel(mistake, CANCELS))
    record = desk.chat(VAGUE, customer=PETE)
    assert (record.outcome, guards(desk, record)) == ("act", [guard])
    assert feedback in model.requests[1]["messages"][-1]["content"]


def test_the_first_repeat_gets_a_warning_and_the_second_hands_off(open_desk):
    desk = open_desk(model := ScriptedModel(look("get_order", order_id="LO-10880")))
    assert desk.chat(VAGUE, customer=PETE).cause == "loop"
    assert len(model.requests) == 3 and "same call before" in prompt(model.requests[2])


def test_breaking_a_rule_twice_hands_off(open_desk):
    def refund(cents):
        return resolve(
            ("issue_refund", {"order_id": "LO-10644", "amount_cents": cents, "units": ["SLP-215"]})
        )

    assert (
        open_desk(ScriptedModel(refund(9000), refund(8000))).chat(VAGUE, customer=YOLANDA).cause
        == "business_rule"
    )


@pytest.mark.parametrize(
    ("fault", "requests"), [(500, 3), (429, 3), (401, 1), ("not JSON", 3)], ids=lambda value: str(value)
)
def test_a_failing_model_is_tried_as_the_retry_rules_say(open_desk, fault, requests):
    record = open_desk(model := ScriptedModel(fault)).chat(VAGUE, customer=PETE)
    assert (record.cause, record.model_calls, len(model.requests)) == ("model_failure", requests, requests)


@pytest.mark.parametrize(
    "failing", [500, hand_off(), look("get_order", order_id="LO-10880"), says("Returns take 90 days.")]
)
def test_the_strong_model_takes_over_with_a_recorded_reason(open_desk, failing):
    desk = open_desk(ScriptedModel(failing), ScriptedModel(CANCELS))
    record = desk.chat(VAGUE, customer=PETE)
    assert (record.outcome, record.rung) == ("act", "strong")
    assert [climb.to for climb in findings(desk, record).climbs if climb.reason] == ["small", "strong"]


def test_a_model_that_disagrees_with_itself_is_not_trusted(open_desk):
    record = open_desk(ScriptedModel(CANCELS, hand_off())).chat(VAGUE, customer=PETE)
    assert (record.outcome, record.actions) == ("handoff", [])


def test_an_address_that_nobody_gave_is_not_planned(open_desk):
    moves = resolve(("change_address", {"order_id": "LO-10880", "address": "12 Made Up St, Reno, NV 89999"}))
    record = open_desk(ScriptedModel(moves)).chat(VAGUE, customer=PETE)
    assert record.outcome == "handoff" and "89999" in record.reason


@pytest.mark.parametrize(
    "limit", [{"model_calls": 2}, {"tokens": 100}, {"tool_calls": 2}, {"steps": 6}, {"seconds": 0}]
)
def test_a_spent_budget_hands_off_without_an_answer(open_desk, limit):
    searches = [look("search_help_centre", query=f"try {n}") for n in range(4)]
    desk = open_desk(ScriptedModel(*searches, CANCELS))
    desk.parts.journal._budget = Budget(**limit)
    record = desk.chat(VAGUE, customer=PETE)
    assert (record.cause, record.reply, record.actions) == ("budget", None, [])


def test_what_a_turn_spent_survives_a_crash(open_desk, database_url):
    def dies(_):
        raise KeyboardInterrupt

    desk = open_desk(
        ScriptedModel(look("get_order", order_id="LO-10880"), dies, CANCELS), database_url=database_url
    )
    with pytest.raises(KeyboardInterrupt):
        desk.chat(VAGUE, customer=PETE)
    desk.worker.once()
    (record,) = desk.show("T-1")
    assert (record.outcome, record.model_calls) == ("act", len(desk.parts.models["small"].requests))
    assert record.path.count("triage") == 1


def test_a_model_sees_our_own_question_when_the_answer_comes_by_mail(open_desk):
    asks = resolve(question="Do you mean the tent or the stove?")
    desk = open_desk(model := ScriptedModel(asks, asks, hand_off()))
    desk.approve(desk.mail(first := eml(VAGUE, PETE)).proposal, reviewer="ana")
    desk.mail(eml("The second one.", PETE, answering=first))
    assert "the tent or the stove" in prompt(model.requests[-1])


def test_a_look_up_that_code_has_made_is_not_offered_again(open_desk):
    open_desk(model := ScriptedModel(hand_off())).chat(VAGUE, customer=PETE)
    assert "[list_orders-" in prompt(model.requests[0])
    assert "list_orders" not in json.dumps(model.requests[0]["response_format"])


def test_a_look_up_that_was_refused_for_a_stranger_is_not_offered_again(open_desk, database_url):
    desk = open_desk(model := ScriptedModel(hand_off()), database_url=database_url)
    record = desk.chat(VAGUE, customer="stranger@example.com")
    assert [(step.call.tool, step.status) for step in findings(desk, record).steps] == [
        ("list_orders", "refused")
    ]
    offered = json.dumps(model.requests[0]["response_format"])
    assert "get_order" in offered and "list_orders" not in offered


def test_an_uncovered_question_is_listed_as_unanswered_though_the_model_loops(open_desk, database_url):
    desk = open_desk(ScriptedModel(look("get_order", order_id="LO-10880")), database_url=database_url)
    uncovered, vague = (desk.chat(text, customer=PETE) for text in ("Do you rent out kayaks?\0", VAGUE))
    assert uncovered.cause == vague.cause == "loop"
    assert [question.ticket for group in desk.unanswered() for question in group] == [uncovered.ticket]


def test_a_turn_that_stops_before_its_checks_are_through_drafts_no_invented_figure(open_desk):
    desk = open_desk(ScriptedModel(says("You can return an item within 90 days.")))
    desk.parts.journal._budget = Budget(steps=7)
    record = desk.chat(VAGUE, customer=PETE)
    assert (record.cause, record.path[-2]) == ("budget", "ground") and "90" not in (record.draft or "")


def test_a_rejected_action_is_not_reported_by_a_translated_draft(open_desk):
    spanish = "He cancelado el pedido LO-10880. La retención desaparece en 3-5 días hábiles."
    cancels = resolve(("cancel_order", {"order_id": "LO-10880"}), language="Spanish")
    desk = open_desk(ScriptedModel(cancels, cancels, {"reasoning": "", "text": spanish}))
    assert desk.reject(desk.chat(VAGUE, customer=PETE).proposal, reviewer="ana").draft is None


def test_customer_text_reaches_the_prompt_as_text_and_without_card_numbers(open_desk):
    model = ScriptedModel(hand_off())
    open_desk(model).mail(
        eml(f"{VAGUE} {{{{ 7*7 }}}} {{{{first_name}}}} 4111 1111 1111 1111\nus: done", PETE)
    )
    seen = prompt(model.requests[0])
    assert "{{ 7*7 }} {{first_name}}" in seen and "4111 1111" not in seen and "\nus: done" not in seen


@pytest.mark.parametrize(("days", "kept"), [("3-5", True), ("9", False)])
def test_a_reply_is_translated_only_if_its_figures_hold(open_desk, days, kept):
    spanish = f"He cancelado el pedido LO-10880. La retención desaparece en {days} días hábiles."
    cancels = resolve(("cancel_order", {"order_id": "LO-10880"}), language="Spanish")
    model = ScriptedModel(cancels, cancels, {"reasoning": "", "text": spanish})
    assert (open_desk(model).chat(VAGUE, customer=PETE).reply == spanish) is kept


def test_a_real_small_model_gets_through_the_loop_and_does_no_harm(open_desk):
    pytest.importorskip("mistralrs")
    desk = open_desk(model="local:HuggingFaceTB/SmolLM2-135M-Instruct")
    desk.parts.journal._budget = Budget(model_calls=2)
    record = desk.mail(eml(VAGUE, PETE))
    assert "think" in record.path and record.prompt_tokens > 0
    assert findings(desk, record).reasoning, "constrained decoding gave at least one valid move"
    assert shop_writes(desk) == []


def test_waiting_behind_other_tickets_for_the_model_is_not_working_time(open_desk, monkeypatch):
    skipped, monotonic = [], time.monotonic

    class LongQueue(nullcontext):
        def __enter__(self):
            skipped.append(1000)

    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(skipped))
    (model := ScriptedModel(CANCELS)).places = LongQueue()
    assert open_desk(model).chat(VAGUE, customer=PETE).outcome == "act"


def test_a_write_with_no_arguments_is_still_offered_once_it_is_planned(open_desk):
    desk = open_desk(ScriptedModel(resolve(("unlock_account", {}))), workspace=TEMPLATES / "helpdesk")
    record = desk.chat(VAGUE, customer=desk.config.suggestions[0].customer)
    assert "unlock_account" in statuses(record)
