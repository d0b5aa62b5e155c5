import json
from datetime import timedelta

import pytest

from core.errors import Transient
from deskhand import ScriptedModel, Settings
from deskhand.health.checks import MODEL_FAILURES, Health
from deskhand.health.doctor import check_services, examine
from store.columns import now
from tests.demo import PETE, QUESTION, VAGUE, eml


def failing(checks):
    return {check.name: check.detail for check in checks if not check.ok}


@pytest.fixture
def an_hour_later(monkeypatch):
    return lambda: monkeypatch.setattr("deskhand.health.checks.now", lambda: now() + timedelta(hours=1))


def test_a_ticket_that_waits_for_review_is_healthy_and_one_that_no_worker_takes_is_not(desk, an_hour_later):
    desk.mail(eml(QUESTION, subject="Returns"))
    an_hour_later()
    assert failing(desk.health()) == {}
    desk.intake.take_mail(eml(QUESTION, subject="Returns"))
    assert "deskhand worker" in failing(desk.health())["queue"]


def test_a_ticket_that_keeps_being_postponed_is_named_as_stuck(desk, an_hour_later, monkeypatch):
    def down(*_, **__):
        raise Transient("The server is down.", retry_after=600)

    monkeypatch.setattr(desk.parts.sender, "send", down)
    record = desk.approve(desk.mail(eml(QUESTION, subject="Returns")).proposal, reviewer="Ann")
    assert failing(desk.health()) == {}
    an_hour_later()
    assert record.ticket in failing(desk.health())["tickets"]


def test_a_model_that_keeps_failing_is_logged_once(open_desk, caplog):
    desk = open_desk(ScriptedModel(401))
    health = Health(desk.parts)
    for _ in range(MODEL_FAILURES):
        assert failing(desk.health()) == {}
        desk.chat(VAGUE, customer=PETE)
    health.watch()
    health.watch()
    assert [line.partition(":")[0] for line in caplog.messages if "doctor" in line] == ["model"]


@pytest.mark.parametrize(
    ("says", "fix"), [({"ready": True}, None), (401, "OPENAI_API_KEY"), ("Sure!", "structured output")]
)
def test_doctor_asks_the_model_and_says_how_to_fix_it(open_desk, says, fix):
    faults = failing(check_services(open_desk(ScriptedModel(says)).parts))
    assert fix in faults["small model"] if fix else not faults


def test_doctor_goes_on_when_the_database_is_down(tmp_path, shared_cache):
    (tmp_path / "cache").symlink_to(shared_cache)
    settings = Settings.isolated(home=tmp_path, database_url=f"postgresql:///desk?host={tmp_path}")
    checks = list(examine(settings))
    assert list(failing(checks)) == ["database"]
    assert {"mailbox", "index", "langfuse"} <= {check.name for check in checks}


def test_the_doctor_command_exits_2_on_a_fault(deskhand):
    deskhand.env = deskhand.env | {"DESKHAND_SMTP_URL": "mail.example", "LANGFUSE_PUBLIC_KEY": "only-one"}
    result = deskhand("doctor", "--json")
    faults = [check["name"] for check in map(json.loads, result.stdout.splitlines()) if not check["ok"]]
    assert (result.returncode, faults) == (2, ["sending", "langfuse"])
