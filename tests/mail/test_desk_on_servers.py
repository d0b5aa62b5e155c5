"""The whole desk, between a real Dovecot and an aiosmtpd server."""

from email import message_from_bytes

import pytest

from core.errors import Refused, Transient
from deskhand.health.doctor import check_services
from tests.demo import QUESTION, eml, message_id, statuses

DANA, SUPPORT = "dana@example.com", "support@larkspur.example"


@pytest.fixture
def connect(open_desk, account, smtp):
    def connect(**settings):
        desk = open_desk(**account.settings | smtp.settings | settings)
        desk.worker.once()
        return desk

    return connect


def draft(desk, account):
    account.deliver(
        raw := eml(QUESTION, DANA, "Returns", Cc="boss@example.com", Reply_To="other@example.com")
    )
    desk.worker.once()
    return raw, desk.pending()[-1]


def failing(desk):
    return [check.name for check in desk.health() if not check.ok]


def test_a_mail_goes_from_delivery_to_one_approved_threaded_reply(connect, account, smtp, database_url):
    desk = connect(database_url=database_url)
    raw, record = draft(desk, account)
    assert smtp.delivered == []
    assert statuses(desk.approve(record.proposal, reviewer="Ann")) == {"send_reply": "done"}
    desk.worker.once()

    (envelope,) = smtp.delivered
    reply = message_from_bytes(envelope.content)
    assert (envelope.rcpt_tos, reply["To"], reply["Cc"]) == ([DANA], DANA, None)
    assert (reply["In-Reply-To"], reply["Subject"]) == (message_id(raw), "Re: Returns")
    text, voice = reply.get_payload(decode=True).decode(), desk.parts.workspace.config.voice
    assert [part in text for part in ("https://", voice.name, voice.disclosure)] == [True] * 3
    assert account.mails("Sent") == [envelope.content]
    assert len(account.mails(criteria="UNSEEN")) == len(desk.show(record.ticket)) == 1

    account.deliver(eml("Please get me a human.", DANA, answering=envelope.content))
    desk.worker.once()
    assert [turn.outcome for turn in desk.show(record.ticket)] == ["answer", "handoff"]


def test_a_filed_mail_is_restored_without_being_taken_in_twice(connect, account):
    desk = connect()
    account.deliver(eml("I am away.", DANA, Auto_Submitted="auto-replied"))
    desk.worker.once()
    assert (len(account.mails()), len(account.mails("Archive"))) == (0, 1)
    desk.undo(desk.show("T-1")[0].actions[0].id, reviewer="Ann")
    account.renumber()
    desk.worker.once()
    assert (len(account.mails(criteria="UNSEEN")), len(account.mails("Archive"))) == (1, 0)
    assert [statuses(turn) for turn in desk.show("T-1")] == [{"file_message": "undone"}]
    assert desk.mail(eml(QUESTION, subject="Returns")).ticket == "T-2"


def test_a_colleagues_reply_voids_the_draft_even_if_no_worker_has_seen_it(connect, account, smtp):
    desk = connect()
    raw, record = draft(desk, account)
    account.deliver(eml("Thirty days, Dana.", SUPPORT, answering=raw, To=DANA), "Sent")
    with pytest.raises(Refused, match="void"):
        desk.approve(record.proposal, reviewer="Ann")
    desk.worker.once()
    assert (smtp.delivered, desk.pending(), desk.show(record.ticket)[-1].cause) == ([], [], "with_person")


def test_an_imap_outage_loses_no_mail_and_no_copy_in_sent(connect, account, smtp):
    desk = connect()
    _, record = draft(desk, account)
    account.deliver(eml(QUESTION, "second@example.com", "Returns"))
    account.dovecot.stop()
    try:
        assert statuses(desk.approve(record.proposal, reviewer="Ann")) == {"send_reply": "done"}
        with pytest.raises(Transient):
            desk.worker.once()
        assert failing(desk) == ["mailbox"]
    finally:
        account.dovecot.start()
    desk.worker.once()
    desk.worker.once()
    assert [record.customer for record in desk.pending()] == ["second@example.com"]
    assert (len(smtp.delivered), len(account.mails("Sent")), failing(desk)) == (1, 1, [])


def test_a_reply_waits_out_an_smtp_restart_and_goes_once(connect, account, smtp):
    desk = connect()
    _, record = draft(desk, account)
    smtp.stop()
    assert statuses(desk.approve(record.proposal, reviewer="Ann")) == {"send_reply": "approved"}
    smtp.start()
    desk.worker.once()
    desk.worker.once()
    assert (len(smtp.delivered), statuses(desk.record(record.turn))) == (1, {"send_reply": "done"})


def test_a_reply_of_unknown_fate_goes_to_a_person_and_is_not_sent_again(connect, account, smtp):
    desk = connect()
    _, record = draft(desk, account)
    smtp.traps["DATA"] = "hang up"
    record = desk.approve(record.proposal, reviewer="Ann")
    desk.worker.once()
    assert (record.outcome, statuses(record)) == ("handoff", {"send_reply": "unknown"})
    assert (len(smtp.delivered), failing(desk)) == (1, ["tickets"])


def test_with_no_smtp_server_the_real_sent_folder_claims_nothing(connect, account):
    desk = connect(smtp_url=None)
    assert statuses(desk.approve(draft(desk, account)[1].proposal, reviewer="Ann")) == {"send_reply": "done"}
    assert account.mails("Sent") == []


def test_the_desk_reads_and_sends_on_renewed_tokens(connect, account, smtp, tokens):
    oauth = {"oauth_token_url": tokens.url, "oauth_client_id": "desk", "mail_password": None}
    tokens.lifetime = 1
    desk = connect(**oauth, oauth_refresh_token=f"refresh:{account.user}")
    tokens.valid.clear()
    desk.parts.mailbox.close()
    desk.approve(draft(desk, account)[1].proposal, reviewer="Ann")
    assert len(smtp.delivered) == len(account.mails("Sent")) == 1


def test_doctor_names_a_bad_certificate_on_both_servers_and_goes_on(open_desk, account, smtp):
    desk = open_desk(**account.settings | smtp.settings | {"mail_ca_file": None})
    checks = {check.name: check for check in check_services(desk.parts)}
    assert [name for name, check in checks.items() if not check.ok] == ["mailbox", "sending"]
    assert all("DESKHAND_MAIL_CA_FILE" in checks[name].detail for name in ("mailbox", "sending"))
