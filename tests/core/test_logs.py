import errno
import json
import logging
import sqlite3

import pytest

from core.errors import Transient
from core.logs import JsonLines, PlainLines

MAIL = "My card is 4111, said Dana"


def fail():
    try:
        raise KeyError(MAIL)
    except KeyError as error:
        raise ValueError(MAIL) from error


@pytest.mark.parametrize("formatter", [JsonLines(), PlainLines()])
def test_a_traceback_says_where_and_what_kind_but_quotes_nothing(formatter, caplog):
    with pytest.raises(ValueError) as raised:
        fail()
    logging.getLogger("deskhand.running.runner").error(
        "%s failed: %s", "T-1", raised.value, exc_info=raised.value
    )
    line = formatter.format(caplog.records[0])
    assert "Dana" not in line
    assert all(part in line for part in ("T-1 failed: ValueError", "KeyError", "test_logs.py:", "in fail"))


def test_a_librarys_own_words_and_fields_are_withheld(caplog):
    logging.getLogger("some.library").warning(f"cannot read {MAIL}", extra={"ticket": MAIL})
    line = JsonLines().format(caplog.records[0])
    assert "Dana" not in line and json.loads(line)["logger"] == "some.library"


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (Transient("The server is down."), "Transient: The server is down."),
        (OSError(errno.ENOSPC, "No space left on device", MAIL), "OSError: No space left on device"),
        (sqlite3.OperationalError("database or disk is full"), "OperationalError: database or disk is full"),
        (sqlite3.IntegrityError(MAIL), "IntegrityError"),
    ],
)
def test_only_faults_of_the_machine_are_put_in_their_own_words(error, shown, caplog):
    logging.getLogger("deskhand.running.worker").warning("%s", error, extra={"ticket": "T-1"})
    line = json.loads(JsonLines().format(caplog.records[0]))
    assert (line["message"], line["ticket"]) == (shown, "T-1")
