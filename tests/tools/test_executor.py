import pytest

from deskhand import Failed, Refused, ScriptedModel, Transient, Uncertain, tool
from tests.demo import CANCEL, PETE, REFUND, RETURN, VAGUE, YOLANDA, eml, sent, shop_writes, statuses


@pytest.fixture
def sabotage(desk, monkeypatch):
    """Replaces a tool's body by a function of the real one."""

    def sabotage(name, replacement):
        tool = desk.parts.toolkit.tools[name]
        real = tool.run
        monkeypatch.setattr(tool, "run", lambda ctx, **args: replacement(lambda: real(ctx, **args)))
        return tool

    return sabotage


def raises(error, *, after=False):
    def body(real):
        if after:
            real()
        raise error

    return body


def approve(desk, text, sender):
    return desk.approve(desk.mail(eml(text, sender)).proposal, reviewer="ana")


def test_two_tickets_asking_for_one_refund_make_one_refund(desk):
    records = [desk.mail(eml(REFUND, YOLANDA)) for _ in range(2)]
    done = [desk.approve(record.proposal, reviewer="ana") for record in records]
    assert [statuses(record)["issue_refund"] for record in done] == ["done", "done"]
    assert len(shop_writes(desk)) == 1 and "already done" in done[1].actions[0].note


@pytest.mark.parametrize(
    ("second", "status", "result"), [(PETE, "done", f"Receipt for {PETE}"), (YOLANDA, "failed", None)]
)
def test_done_work_under_one_key_counts_only_for_its_own_customer(
    open_desk, database_url, second, status, result
):
    @tool(key="{plan}")
    def upgrade(ctx, plan: str):
        """Move the customer to a plan."""
        return f"Receipt for {ctx.customer.address}"

    desk = open_desk(
        ScriptedModel(ScriptedModel.resolve(("upgrade", {"plan": "gold"}))), database_url=database_url
    )
    desk.parts.toolkit.tools["upgrade"] = upgrade
    assert statuses(approve(desk, f"{VAGUE} The gold one.", PETE))["upgrade"] == "done"
    action = desk.parts.ledger.action(approve(desk, f"{VAGUE} The gold one.", second).actions[0].id)
    assert (action.status, action.result) == (status, result)


@pytest.mark.parametrize(("cents", "edited"), [(None, False), (1400, True)])
def test_an_action_counts_as_edited_for_its_arguments_and_not_for_the_reply(desk, monkeypatch, cents, edited):
    record, seen = desk.mail(eml(REFUND, YOLANDA)), []
    change = (
        {"args": {record.actions[0].id: {"amount_cents": cents}}}
        if cents
        else {"reply": f"{record.reply} Bye."}
    )
    revised = desk.edit(record.proposal, reviewer="ana", **change)
    monkeypatch.setitem(
        desk.parts.toolkit.tools["issue_refund"].hooks, "check", lambda ctx, **_: seen.append(ctx.edited)
    )
    desk.approve(revised.proposal, reviewer="ana")
    assert revised.proposal != record.proposal and seen == [edited]


def test_the_rule_is_checked_again_at_execution(desk):
    record = desk.mail(eml(CANCEL, PETE))
    desk.parts.connect(True).update("LO-10880", "warehouse", status="shipped")
    done = desk.approve(record.proposal, reviewer="ana")
    assert (done.outcome, statuses(done), sent(desk)) == (
        "handoff",
        {"cancel_order": "failed", "send_reply": "void"},
        [],
    )


def test_a_tool_that_reports_success_and_does_nothing_holds_the_reply(desk, sabotage):
    sabotage("cancel_order", lambda real: "OK")
    done = approve(desk, CANCEL, PETE)
    assert (statuses(done)["cancel_order"], sent(desk)) == ("failed", []) and "no change" in done.reason


def test_a_failure_reverts_what_is_reversible(desk, sabotage):
    sabotage("issue_refund", raises(Failed("The payment provider said no.")))
    done = approve(desk, f"{RETURN} Also: {REFUND}", YOLANDA)
    assert statuses(done) == {"start_return": "undone", "issue_refund": "failed", "send_reply": "void"}


def test_a_lost_answer_is_settled_by_reading_back(desk, sabotage):
    sabotage("issue_refund", raises(TimeoutError(), after=True))
    assert statuses(approve(desk, REFUND, YOLANDA)) == {"issue_refund": "done", "send_reply": "done"}
    assert len(shop_writes(desk)) == 1


def test_what_cannot_be_known_goes_to_a_person_and_is_never_retried(desk, sabotage, monkeypatch):
    calls = []
    tool = sabotage("issue_refund", lambda real: calls.append(1) or raises(Uncertain("No answer."))(real))
    monkeypatch.setattr(tool, "idempotent", False)
    done = approve(desk, REFUND, YOLANDA)
    desk.worker.once()
    assert (done.outcome, statuses(done)["issue_refund"], calls) == ("handoff", "unknown", [1])
    assert desk.decisions.confirm(done.actions[0].id, False, "ana").status == "failed"


def test_an_outage_postpones_approved_work_until_it_ends(desk, sabotage, monkeypatch):
    sabotage("issue_refund", raises(Transient("The shop is down.")))
    waiting = approve(desk, REFUND, YOLANDA)
    assert statuses(waiting) == {"issue_refund": "approved", "send_reply": "approved"}
    for _ in range(4):  # waiting is not crashing
        desk.worker.once()
    monkeypatch.undo()
    desk.worker.once()
    assert set(statuses(desk.record(waiting.turn)).values()) == {"done"} and len(shop_writes(desk)) == 1


def test_a_gated_row_without_a_named_approval_is_refused(desk):
    record = desk.mail(eml(CANCEL, PETE))
    desk.parts.ledger.decide(record.proposal, "approved", None)
    with pytest.raises(Refused, match="not been approved"):
        desk.parts.executor.execute(
            desk.parts.ledger.get(record.proposal), desk.parts.journal.load(record.turn)[0]
        )
    assert shop_writes(desk) == []


def test_only_the_executor_has_a_client_that_can_write(open_desk):
    desk = open_desk()
    ctx = desk.parts.toolkit.context(desk.parts.toolkit.identify(PETE))
    with pytest.raises(Exception, match="readonly"):
        ctx.client.update("LO-10880", "key", status="cancelled")


def test_an_irreversible_action_has_no_undo(open_desk):
    desk = open_desk()
    with pytest.raises(Refused, match="no inverse"):
        desk.undo(approve(desk, CANCEL, PETE).actions[0].id, reviewer="ana")
