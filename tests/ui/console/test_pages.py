"""The small variations, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from deskhand import ScriptedModel
from deskhand.workspace import create
from tests.demo import CANCEL, PETE, REFUND, VAGUE, YOLANDA, eml, sent
from ui.console.app import PAGES
from ui.console.seat import Seat


def run(page, seat):
    from ui.console.drawing import show_flash

    show_flash()
    page(seat)


def opened(desk, page):
    app = AppTest.from_function(run, args=(PAGES[page][0], Seat(desk, "ana")), default_timeout=120).run()
    assert not app.exception
    return app


def said(app):
    return " ".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize("page", PAGES)
def test_every_page_is_drawn_for_a_blank_workspace(open_desk, tmp_path, page):
    create(tmp_path / "blank", "blank")
    assert said(opened(open_desk(workspace=tmp_path / "blank"), page)).count('class="dh"') > 1


def test_a_second_click_does_not_approve_the_proposal_that_took_the_firsts_place(open_desk, monkeypatch):
    desk = open_desk()
    first, second = (desk.mail(eml(*mail)).proposal for mail in ((CANCEL, PETE), (REFUND, YOLANDA)))
    monkeypatch.setattr("ui.console.seat.GLANCE", 1e6)
    app = opened(desk, "review")
    for proposal in (first, second):
        app.button(f"approve-{proposal}").click().run()
    assert f"Approved {first}. A second “Approve” came too soon" in said(app)
    assert [record.proposal for record in desk.pending()] == [second]

    monkeypatch.setattr("ui.console.seat.GLANCE", 0)
    app.button(f"approve-{second}").click().run()
    assert desk.pending() == []


def test_a_second_click_does_not_send_the_next_handoffs_draft(open_desk, monkeypatch):
    desk = open_desk()
    for customer in (PETE, YOLANDA):
        desk.mail(eml("I want to speak to a human being.", customer))
    monkeypatch.setattr("ui.console.seat.GLANCE", 1e6)
    app = opened(desk, "handoffs")
    for _ in range(2):
        app.text_area[0].set_value("Here I am.")
        next(button for button in app.button if button.label == "Send and release").click().run()
    assert len(sent(desk)) == 1


def test_an_a_typed_before_the_rejection_form_has_come_approves_nothing(open_desk):
    desk = open_desk()
    proposal = desk.mail(eml(CANCEL, PETE)).proposal
    app = opened(desk, "review")
    app.button(f"reject-{proposal}").click()
    app.button(f"approve-{proposal}").click().run()
    assert "was not approved" in said(app) and desk.pending()


def test_shadow_mode_shows_the_proposal_and_why_it_cannot_be_approved(open_desk):
    desk = open_desk(shadow=True)
    proposal = desk.mail(eml(CANCEL, PETE)).proposal
    app = opened(desk, "review")
    assert "shadow mode" in said(app) and app.button(f"approve-{proposal}").disabled


@pytest.mark.parametrize("detail", ["Sources", "Graph", "Audit", "Checkpoints", "Replay", "Teach"])
def test_a_models_words_stay_text_in_every_detail_of_its_turn(open_desk, detail):
    desk = open_desk(
        ScriptedModel(
            ScriptedModel.look("get_order", order_id="LO-10880"),
            ScriptedModel.hand_off() | {"reasoning": "<u>"},
        )
    )
    record = desk.mail(eml(VAGUE, YOLANDA))
    app = opened(desk, "handoffs")
    app.session_state[f"details-{record.turn}"] = detail
    assert not app.run().exception
    assert "&lt;u&gt;" in said(app) and "<u>" not in said(app)


def test_mail_with_no_sender_is_shown_to_a_person(open_desk):
    desk = open_desk()
    desk.mail(b"\xff\xfe not a mail at all")
    assert "no sender" in said(opened(desk, "handoffs"))


def test_a_turn_links_to_its_trace(open_desk, monkeypatch):
    desk = open_desk()
    desk.mail(eml("I want to speak to a human being."))
    monkeypatch.setattr(desk.parts.tracer, "url", lambda thread: f"https://traces.example/{thread}")
    (link,) = opened(desk, "handoffs").get("link_button")
    assert link.proto.url.endswith(desk.parts.store.turns.get("TN-1").thread)


def test_a_reply_that_is_refused_keeps_what_was_typed(open_desk):
    desk = open_desk()
    ticket = desk.mail(eml("I want to speak to a human being.")).ticket
    app = opened(desk, "handoffs")
    desk.handoffs.claim(ticket, "bo")
    app.text_area[0].set_value("A long and careful reply.")
    next(button for button in app.button if button.label == "Send and keep").click().run()
    assert "bo has already claimed" in said(app)
    assert app.text_area[0].value == "A long and careful reply."
