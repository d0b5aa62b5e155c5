import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.message import FORWARD_MARK
from mail.quotes import new_text

HISTORIES = [
    "On Mon, 4 Jan 2027 at 09:00, Support <help@desk.example> wrote:\n> Old\n>> Older",
    "On Mon, 4 Jan 2027 at 09:00, Support <\nhelp@desk.example> wrote:\n\n> Old",
    "On Monday, January 4, 2027, 9:00 AM, Support <help@desk.example> wrote:\n\nOld",
    "Am 04.01.27 um 09:00 schrieb Support:\n> Old",
    "Le lun. 4 janv. 2027 à 09:00, Support <help@desk.example>\na écrit :\n> Old",
    "2027年1月4日(月) 9:00 Support <help@desk.example>:\n\n> Old",
    "Ar Luan 4 Ean 2027 ag 09:00, scríobh Support <help@desk.example>:\nOld",
    "-----Original Message-----\nOld",
    "________________________________\nFrom: Support\nSent: Monday\nTo: Dana\nSubject: Returns\n\nOld",
    "*Von:* Support <help@desk.example>\n*Datum:* Montag\n\nOld",
    "发件人：Support\n发送时间：2027年1月4日 9:00\n收件人：Dana\n\nOld",
    "Sent from my iPhone\n\n> On Jan 4, 2027, Support wrote:\n> Old",
    "-- \nDana Reyes\nHead of Tents\n\n> Old",
]


@pytest.mark.parametrize("history", HISTORIES)
def test_quoted_history_goes_in_any_language(history):
    assert new_text(f"It still leaks.\n\n{history}") == "It still leaks."


def test_answers_between_and_below_quotes_stay():
    text = "Support wrote:\n> Which one?\nThe blue one.\n\n> When?\nOn Friday."
    assert new_text(text) == "The blue one.\n\nOn Friday."


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Help?\n\n---------- Forwarded message ---------\nFrom: a@b.example\nDate: today\n\nKept", ""),
        ("Help?\n\n> Begin forwarded message:\n> Kept", ""),
        ("Help?\n\nFrom: a@b.example\nSent: today\nSubject: Parcel\n\nKept", "FW: Parcel"),
        ("My answers are below.\n\nFrom: a@b.example\nSent: today\nSubject: Hi\n\nWhich one? Kept", "RE: Hi"),
        ("From: a@b.example\nDate: today\nSubject: Contact form\n\nKept", ""),
        ("My parcel:\nFrom: Denver\nTo: Boston\nDate: 4 Jan 2027 10:00\n\nKept", ""),
        ("On 4 January 2027 your colleague wrote:\nten days. Kept", ""),
        ("Kept, and I want my money back, because you wrote:\n> ten days", ""),
        ("Hello\n-- \nP.S. Kept", ""),
        ("Hello\n--\nKept", ""),
    ],
)
def test_forwards_and_a_writers_own_words_stay(text, subject):
    assert "Kept" in new_text(text, subject)


@pytest.mark.parametrize(
    "mark",
    [
        "-------- Weitergeleitete Nachricht --------",
        "Début du message réexpédié :",
        "> Inicio del mensaje reenviado:",
        "---------- 転送メッセージ ----------",
    ],
)
def test_a_forward_in_any_language_gets_the_mark_that_triage_knows(mark):
    own, forwarded = new_text(f"Help?\n\n{mark}\nKept").split(FORWARD_MARK)
    assert own.strip() == "Help?" and forwarded.endswith("Kept")


sentences = st.lists(st.from_regex(r"[A-Za-z]{1,8}( [a-z0-9]{1,8}){0,6}[.?]", fullmatch=True), min_size=1)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(sentences, st.sampled_from(HISTORIES))
def test_sentences_above_any_history_come_through_whole(lines, history):
    assert new_text("\n".join([*lines, history])) == "\n".join(lines)
