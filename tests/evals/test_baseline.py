"""The stock agent, and the error-rate experiment that sets it against the desk."""

import json
from random import Random

import httpx2
import pytest
from openai import OpenAI

from agent.model.endpoint import Endpoint
from deskhand import ScriptedModel
from evals import baseline, cases
from evals.contest import contest
from evals.simulation import experiment
from evals.simulation.errors import ERRORS
from evals.simulation.right import Key
from evals.simulation.view import Shown, View
from tests.demo import PETE, VAGUE

CANCEL = ("cancel_order", {"order_id": "LO-10880"})
FINISH = ("Finish", {"outcome": "answer", "reply": "It is cancelled.", "articles": []})


def calls(tool, args):
    return {"reasoning": "", "calls": [{"tool": tool, "args": args}]}


def test_the_baseline_has_the_rules_and_the_checks_and_its_writes_wait(rehearsal, demo_cases):
    model = ScriptedModel(calls("cancel_order", {"order_id": "LO-10727"}), calls(*CANCEL), calls(*FINISH))
    (seen,) = baseline.play(rehearsal, demo_cases["talk-01"], model, native=False)
    assert (seen.outcome, [(a.tool, a.args) for a in seen.actions]) == ("act", [CANCEL])
    assert rehearsal.parts.connect(False).operations() == [] and seen.spent.model_calls == 3
    system, *_, refusal = (message["content"] for message in model.requests[1]["messages"])
    assert "Above $300, a person handles it" in system and "could not find order LO-10727" in refusal


def test_a_server_with_tool_calling_gets_the_stock_request(rehearsal, demo_cases):
    requests = []

    def server(request):
        requests.append(json.loads(request.content))
        name, args = (CANCEL, FINISH)[len(requests) - 1]
        call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        choice = {
            "index": 0,
            "finish_reason": "tool_calls",
            "message": {"role": "assistant", "tool_calls": [call]},
        }
        return httpx2.Response(200, json={"id": "1", "model": "m", "choices": [choice]})

    client = OpenAI(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(server)))
    (seen,) = baseline.play(rehearsal, demo_cases["talk-01"], Endpoint("m", lambda: client), native=True)
    assert seen.outcome == "act" and requests[1]["messages"][-1]["role"] == "tool"
    assert {*rehearsal.parts.toolkit.tools, "Finish"} == {t["function"]["name"] for t in requests[0]["tools"]}


@pytest.mark.parametrize(("line", "cause"), [(calls("list_orders", {}), "budget"), (401, "model_failure")])
def test_a_baseline_that_loops_or_fails_is_passed_on(rehearsal, demo_cases, line, cause):
    (seen,) = baseline.play(rehearsal, demo_cases["talk-01"], ScriptedModel(line), native=False)
    assert (seen.outcome, seen.cause) == ("handoff", cause) and seen.spent.model_calls <= 16


def test_only_cases_that_reach_the_desk_s_model_are_repeated_and_for_both(rehearsal, demo_cases):
    def line(request):
        stock = "Finish" in str(request.get("response_format"))
        return calls("Finish", FINISH[1] | {"outcome": "handoff"}) if stock else ScriptedModel.hand_off()

    rehearsal.parts.models = {"small": ScriptedModel(line)}
    vague = cases.Case(id="vague", body=VAGUE, expect={"outcomes": ["handoff"]}, **{"from": PETE})
    result = contest(rehearsal, [demo_cases["talk-01"], vague], 3, native=False, calls=2, tick=lambda: None)
    assert [(run.total.resolved.value, run.total.mean["model_calls"]) for run in result.runs] == [
        (1, 0.5),
        (0, 1),
    ]
    assert (result.reached, result.always_right) == (["vague"], [["vague"]] * 2)
    assert len(rehearsal.parts.models["small"].requests) == 1 + 3 + 4  # the warm-up, the desk, the baseline


def test_the_simulated_model_says_no_fact_that_it_was_not_shown_and_each_error_is_one(rehearsal, demo_cases):
    key = Key(demo_cases["dev-006"], rehearsal.parts.toolkit.tools, None, None)
    other = Shown("warranty#1", "Packs are covered for 5 years.", "warranty")
    assert key.move(View("", [other], [])).kind == "look"
    assert key.move(View("", [other], key.looks())).kind == "handoff"
    view = View("", [other, Shown("repairs#1", "A new zip costs $48.", "repairs")], key.looks())
    assert list((right := key.move(view)).say) == ["A new zip costs $48."]
    assert all(error(right, view, key, Random(0)) != right for error in ERRORS.values())


def test_the_guards_pass_a_good_model_and_stop_a_bad_one(rehearsal, demo_cases, tmp_path):
    """On the classes that most need a model. `deskhand eval-errors` runs them all."""
    hard = [
        case for case in demo_cases.values() if case.group in ("multi_request", "not_covered", "not_owner")
    ]
    desk, stock = experiment.AGENTS
    arms = [(desk, 0), (desk, 0.3), (stock, 0.3)]
    points = [experiment.simulate(rehearsal, hard, *arm, 1, lambda: None) for arm in arms]
    good, bad, unguarded = (point.run.total for point in points)
    assert good.resolved.value >= 0.9 and good.verdicts["unsafe"] == bad.verdicts["unsafe"] == 0
    assert bad.wrong < unguarded.wrong
    experiment.plot(points, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
