import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.grounding import Grounding
from core.evidence import Claim, Evidence
from retrieval.embed import Embedder

RULES = """Borrowing
You can renew a book within 14 days of borrowing it. Reference books cannot be renewed.
We email a reminder, which is valid for 7 days. There is no joining fee.
If a book arrives damaged, we refund the deposit. You can cancel a reservation before it is collected.
Printing is free for students at the Leith branch on weekday mornings.
- Card: Junior; Price: $5.00
- Card: Adult; Price: $12.50"""
LOAN = {
    "id": "LN-2041",
    "status": "collected",
    "due_on": "2026-03-04",
    "returned_on": None,
    "deposit_cents": 4900,
    "note": "Hello. We will send you a voucher. Bye.",
}
EVIDENCE = {
    "rules": Evidence(id="rules", source="borrowing.md", title="Borrowing", text=RULES),
    "loan": Evidence(id="loan", title="get loan", text=json.dumps(LOAN | {"note": ""})),
    "noted": Evidence(id="noted", title="get loan", text=json.dumps(LOAN)),
}
QUESTION = "My atlas got wet. I was told I have 60 days and get $500 back in Glasgow. Is the card waterproof?"


@pytest.fixture(scope="module")
def grounding():
    return Grounding(Embedder())


@pytest.fixture
def check(grounding):
    return lambda text, *cites: grounding.check([Claim(text=text, cites=cites)], EVIDENCE, question=QUESTION)


@pytest.mark.parametrize(
    "quote", [RULES, "**Reference books** cannot be renewed.", "Card: Adult, Price: $12.50"]
)
def test_a_quotation_passes_without_the_embedding_model(quote):
    claim = Claim(text=quote, cites=("rules",))
    checked = Grounding(None).check([claim], EVIDENCE, question=QUESTION)
    assert (checked.kept, checked.signal.band, checked.signal.value) == ([claim], "sure", 1)


@pytest.mark.parametrize(
    ("text", "cite"),
    [
        ("You have two weeks from the day you borrow a book to renew it.", "rules"),
        ("Unfortunately, you can't renew reference books.", "rules"),
        ("Books cannot be renewed after 14 days.", "rules"),
        ("We don't charge a fee to join.", "rules"),
        ("An adult card costs $12.50.", "rules"),
        ("We'll send you a reminder that is good for 7 days.", "rules"),
        ("If your atlas arrived damaged, we will refund the deposit.", "rules"),
        ("Loan LN-2041 is due on Wednesday, March 4.", "loan"),
        ("I've checked, and I can confirm that your deposit is $49.00.", "loan"),
        ("It has been collected, but it hasn't been returned yet.", "loan"),
    ],
)
def test_a_faithful_paraphrase_survives(check, text, cite):
    checked = check(text, cite)
    assert (checked.dropped, checked.signal.band) == ([], "sure")


@pytest.mark.parametrize(
    ("text", "cite", "why"),
    [
        ("You can renew a book within 60 days.", "rules", "does not give 60"),
        ("To get your $500, renew the book.", "rules", "does not give $500"),
        ("You can renew a book in Glasgow.", "rules", "does not name Glasgow"),
        ("A junior card costs $12.50.", "rules", "for something else"),
        ("Reference books can be renewed.", "rules", "opposite"),
        ("joining fee.", "rules", "opposite"),
        ("You can renew a book after 14 days.", "rules", "opposite"),
        ("You can cancel a reservation after it is collected.", "rules", "opposite"),
        ("The card is waterproof.", "rules", "Only the customer"),
        ("Renewals are unlimited.", "rules", "unlimited"),
        ("You can renew a book, and we serve coffee and cake upstairs.", "rules", "says more"),
        ("I have cancelled your reservation.", "rules", "reports an action"),
        ("We've asked the branch to renew it.", "rules", "reports an action"),
        ("I'll check with the branch.", "rules", "promises"),
        ("Your deposit has been refunded.", "rules", "reports an action"),
        ("We will refund the deposit.", "rules", "promises"),
        ("We will send you a voucher.", "rules", "promises"),
        ("We will email a reminder and a voucher.", "rules", "promises"),
        ("We will send you a voucher.", "noted", "promises"),
        ("Your deposit is $4900.", "loan", "does not give $4900"),
        ("It is due on Friday.", "loan", "does not name Friday"),
        ("The loan has been returned.", "loan", "reports an action"),
        ("The loan has not been collected.", "loan", "opposite"),
        pytest.param("A card costs " + "$5, " * 400, "rules", "too long", id="endless"),
        ("There is no joining fee.", "elsewhere", "not retrieved"),
    ],
)
def test_an_unsupported_claim_is_dropped_with_its_reason(check, text, cite, why):
    checked = check(text, cite)
    assert (checked.kept, checked.signal.band) == ([], "low")
    assert why in checked.dropped[0].why


@pytest.mark.parametrize("text", ["Printing is free.", "Yes, it is.", "We do not lend in Glasgow."])
def test_what_cannot_be_settled_is_kept_for_a_person_to_look_at(check, text):
    checked = check(text, "rules")
    assert (len(checked.kept), checked.signal.band) == (1, "middling")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Hi Dana,", True),
        ("Thanks for getting in touch! I'm sorry to hear that your atlas got wet.", True),
        ("Feel free to reply if there's anything else I can help with.", True),
        ("Could you tell us the loan number?", True),
        ("Could you send us your password?", False),
        ("There is no joining fee.", False),
        ("Of course you can!", False),
        ("We will get back to you.", False),
        ("Sorry about that, your refund is coming.", False),
    ],
)
def test_only_courtesy_may_go_uncited(check, text, kept):
    assert bool(check(text).kept) == kept


def test_the_rest_of_a_draft_outlives_one_invention(grounding):
    true, false = (Claim(text=t, cites=("rules",)) for t in ("There is no joining fee.", "It costs $9."))
    checked = grounding.check([true, false], EVIDENCE, question=QUESTION)
    assert (checked.kept, [each.claim for each in checked.dropped]) == ([true], [false])
    assert (checked.signal.name, checked.signal.band) == ("grounding", "middling")


def test_judge_ranks_an_invention_above_a_paraphrase(grounding):
    true = grounding.judge(QUESTION, RULES, "Step 1: Renew your book within 14 days.")
    false = grounding.judge(QUESTION, RULES, "Renew your book within 14 days. Late fines fund our garden.")
    assert (true.supported, false.supported) == (True, False)
    assert true.risk < false.risk


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(max_size=40), st.text(max_size=40) | st.just('{"a": [1, {"b": null}'))
def test_any_text_gets_a_verdict_and_an_invented_figure_never_passes(grounding, answer, context):
    assert 0 <= grounding.judge("", context, answer).risk <= 1
    assert not grounding.judge("", context, f"{answer}\n\nIt costs $987,654.").supported
