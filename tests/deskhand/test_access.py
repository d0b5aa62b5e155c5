import pytest

from deskhand import Refused, Settings, SetupError
from deskhand.review.reviewers import Reviewers
from deskhand.review.sign_in import SignIn
from tests.demo import REFUND, RETURN, YOLANDA, eml, shop_writes

OIDC = {"oidc_metadata_url": "https://id.example/", "oidc_client_id": "desk", "oidc_client_secret": "secret"}
URL = {"console_url": "https://desk.example"}


def test_a_limit_holds_whichever_way_the_approval_comes(open_desk):
    desk = open_desk(reviewers="Ana@example.com; junior@example.com: 27.99")
    proposal = desk.mail(eml(REFUND, YOLANDA)).proposal
    with pytest.raises(Refused, match=r"up to 27\.99"):
        desk.approve(proposal, reviewer="Junior@example.com")
    with pytest.raises(Refused, match=r"up to 27\.99"):
        desk.decide(proposal, "approved", reviewer="junior@example.com")
    assert shop_writes(desk) == []
    desk.approve(proposal, reviewer="ANA@example.com")
    assert desk.parts.ledger.get(proposal).reviewer == "ana@example.com"


def test_someone_who_is_not_listed_decides_nothing(open_desk):
    desk = open_desk(reviewers="ana")
    record = desk.mail(eml(REFUND, YOLANDA))
    for attempt in (
        lambda: desk.approve(record.proposal, reviewer="eve"),
        lambda: desk.reject(record.proposal, reviewer="eve"),
        lambda: desk.edit(record.proposal, reviewer="eve", reply=f"{record.reply} Bye."),
        lambda: desk.undo(record.actions[0].id, reviewer="eve"),
        lambda: desk.reply(record.ticket, "Hello", reviewer="eve"),
        lambda: desk.handoffs.claim(record.ticket, "eve"),
        lambda: desk.handoffs.note(record.ticket, "Hello", "eve"),
        lambda: desk.chat_as("Hello", customer=YOLANDA, reviewer="eve"),
    ):
        with pytest.raises(Refused, match="eve is not a reviewer"):
            attempt()
    assert desk.pending() == [record]


def test_a_decision_from_the_console_counts_once_and_a_repeat_says_who_came_first(desk):
    proposal = desk.mail(eml(REFUND, YOLANDA)).proposal
    desk.decide(proposal, "approved", reviewer="ana")
    for reviewer in ("ana", "bo"):
        with pytest.raises(Refused, match="already approved by ana"):
            desk.decide(proposal, "approved", reviewer=reviewer)
    desk.worker.once()
    assert len(shop_writes(desk)) == 1


def test_with_a_real_mailbox_even_the_demos_chat_acts_only_after_approval(open_desk):
    desk = open_desk(smtp_url="smtp://127.0.0.1:1")
    record = desk.chat_as(RETURN, customer=YOLANDA, reviewer="ana")
    assert record.proposal and not record.verified and shop_writes(desk) == []


@pytest.mark.parametrize("listed", ["ana:1,000", "ana:lots", "ana:-5", "ana:nan", "ana:", ":100"])
def test_a_limit_that_cannot_be_read_is_never_taken_for_no_limit(listed):
    with pytest.raises(SetupError, match="DESKHAND_REVIEWERS"):
        Reviewers(listed)


@pytest.mark.parametrize(
    ("address", "settings", "listed", "cause"),
    [
        ("0.0.0.0", {}, "ana", "needs sign-in"),
        ("::", {}, "ana", "needs sign-in"),
        ("", {}, "ana", "needs sign-in"),
        ("127.0.0.1", URL, "ana", "needs sign-in"),
        ("0.0.0.0", OIDC | URL, "", "DESKHAND_REVIEWERS"),
        ("0.0.0.0", {"proxy_header": "X-Email"}, "ana", "DESKHAND_CONSOLE_URL"),
        ("127.0.0.1", {"oidc_client_id": "desk"} | URL, "ana", "OIDC needs"),
        ("127.0.0.1", OIDC | URL | {"proxy_header": "X-Email"}, "ana", "not both"),
        ("127.0.0.1", {"console_url": "desk.example"}, "", "DESKHAND_CONSOLE_URL is wrong"),
    ],
)
def test_settings_that_would_leave_the_console_open_are_refused(address, settings, listed, cause):
    with pytest.raises(SetupError, match=cause):
        SignIn(Settings.isolated(**settings), Reviewers(listed), address)


def test_an_address_that_the_provider_has_not_verified_is_refused():
    sign_in = SignIn(Settings.isolated(**OIDC, **URL), Reviewers("ana@example.com"), "0.0.0.0")
    assert sign_in.reviewer({"email": "Ana@example.com"}) == "ana@example.com"
    with pytest.raises(Refused, match="not verified"):
        sign_in.reviewer({"email": "ana@example.com", "email_verified": False})
