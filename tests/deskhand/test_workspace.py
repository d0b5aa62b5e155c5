"""A mistake in a workspace is reported with its file and its cause, before any message meets it."""

import re
import subprocess
import sys

import pytest

from deskhand import SetupError, tool
from deskhand.workspace import Workspace, create

HEAD = "from typing import Any\nfrom deskhand import RuleBroken, ToolContext, Work, procedure, tool\n"
RENEW = '@tool({})\ndef renew(ctx: ToolContext, loan: str) -> None:\n    """Renew."""\n'
PLAIN, STEPS = RENEW.format(""), "@procedure{}\ndef {}(work):\n    pass\n"


def taking(arguments, kind="def"):
    return f'@tool\n{kind} renew({arguments}):\n    """Renew."""\n'


def checked_by(body, preview="{title}"):
    return RENEW.format(f"preview={preview!r}") + f"@renew.check\ndef may(ctx, loan):\n    {body}\n"


@pytest.fixture
def workspace(tmp_path):
    def write(code, **others):
        create(folder := tmp_path / "mine", "blank")
        (folder / "knowledge/loans.md").write_text("# Loans\n\nA loan lasts three weeks.\n")
        (folder / "examples.jsonl").write_text('{"text": "Renew my book", "label": "Renew loan"}\n')
        (folder / "toolkit.py").write_text(HEAD + code)
        for stem, text in others.items():
            (folder / f"{stem}.py").write_text(HEAD + text)
        return Workspace(folder)

    return write


MISTAKES = [
    (taking("loan: str"), 3, "must take `ctx: ToolContext` first"),
    (taking("loan, days: int"), 3, "must take `ctx: ToolContext` first"),
    (taking("ctx, loan"), 3, "`loan` must be one named argument with a type"),
    (taking("ctx, **more: str"), 3, "must be one named argument"),
    (taking("ctx, loan: str", "async def"), 3, "not `async def`"),
    (taking("ctx, loans: dict[str, int]"), 3, "`loans` holds a dict"),
    (taking("ctx, loans: list[Any] | None"), 3, "`loans` holds a value of any type"),
    (taking("ctx, loans: set[str]"), 3, "`loans` holds a tuple, a set"),
    (taking("ctx, work: Work"), 3, "a type that JSON cannot hold"),
    ("@tool\ndef renew(ctx):\n    pass\n", 3, "needs a docstring"),
    (RENEW.format('risk="low"'), 3, "not 'low'"),
    (RENEW.format('"read"'), 3, "@tool(risk='read')"),
    (RENEW.format('previwe="x"'), 3, "no option previwe"),
    (RENEW.format('risk="reversible"'), 3, "Add @renew.undo"),
    (RENEW.format('key="{loan_id}"'), 3, "`key` uses {loan_id}, which is not one of: customer, loan"),
    (RENEW.format('confirm="Done {"'), 3, "`confirm` is not a format string"),
    (RENEW.format('article="lones"'), 3, "knowledge/ has no article 'lones'"),
    (
        checked_by('return {"name": loan}'),
        3,
        "`preview` uses {title}, which is not one of: customer, loan, name",
    ),
    (checked_by('raise RuleBroken("No.", article="fees")', "{loan}"), 8, "no article 'fees'"),
    (PLAIN + "@renew.verify\ndef seen(ctx, loan_id):\n    pass\n", 6, "must be a function of (ctx, loan)"),
    (checked_by("pass", "") + "@renew.check\ndef also(ctx, loan):\n    pass\n", 9, "already has a check"),
    (PLAIN + STEPS.format('(label="renew_loan")', "renew"), 7, "renew replaces the one of line 4"),
    (PLAIN.replace("def renew", "def send_reply"), 3, "another tool has that name"),
    ("@procedure\ndef renew_loan(work, loan):\n    pass\n", 3, "must be a function of (work)"),
    (STEPS.format("", "reserve"), 3, "Procedure reserve has no examples"),
    (STEPS.format("", "renew_loan") + STEPS.format('(label="renew_loan")', "b"), 6, "has that label"),
    (STEPS.format('(covers=["fine"])', "renew_loan"), 3, "covers fine"),
    ("def connect():\n    pass\n", 3, "connect must be a function of (access)"),
    ("def broken(:\n", 3, "invalid syntax"),
    ("\nlimit = 1 / 0\n", 4, "ZeroDivisionError"),
]


@pytest.mark.parametrize(("code", "line", "cause"), MISTAKES, ids=[each[2][:40] for each in MISTAKES])
def test_a_mistake_is_reported_with_its_file_line_and_cause(workspace, code, line, cause):
    mine = workspace(code)
    with pytest.raises(SetupError) as raised:
        mine.check()
    assert str(raised.value).startswith(f"{mine.folder / 'toolkit.py'}, line {line}: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    "code",
    [
        checked_by('return {"title": loan}', "{title!r:>9} {{x}} {loan[0]} {customer}"),
        checked_by("return ctx.client.describe(loan)"),
        RENEW.format('article="loans.md"') + "@renew.verify\ndef seen(context, **args):\n    pass\n",
        "from datetime import date\nfrom pydantic import BaseModel\n"
        "class Part(BaseModel):\n    parts: list['Part']\n"
        + taking("ctx, part: Part, due: date | None = None"),
        STEPS.format("", "renew_loan"),
    ],
)
def test_sound_code_is_not_refused(workspace, open_desk, code):
    assert "search_help_centre" in open_desk(workspace=workspace(code).folder).parts.toolkit.tools


def test_a_mistake_in_another_file_names_that_file(workspace):
    with pytest.raises(SetupError, match=r"loans\.py, line 3: Tool renew: another tool has that name"):
        workspace(PLAIN + "from .loans import renew as other\n", loans=PLAIN).check()


def test_importing_a_neighbour_without_the_dot_is_explained(workspace):
    with pytest.raises(SetupError, match=r"toolkit\.py, line 3: .*`from \.loans import"):
        workspace("from loans import renew\n", loans=PLAIN).check()


def test_a_misspelt_setting_is_named(workspace):
    mine = workspace("")
    (mine.folder / "desk.toml").write_text("[limits]\nstakes = 5\n")
    with pytest.raises(SetupError, match=r"desk\.toml: limits\.stakes: there is no such setting"):
        _ = mine.config


def test_a_misspelt_label_for_a_person_is_named(workspace):
    mine = workspace("")
    (mine.folder / "desk.toml").write_text('[triage]\nperson = ["renew_loans", "legal"]\n')
    with pytest.raises(
        SetupError, match=r'desk\.toml: no example is labelled "renew_loans".*"renew_loan"\?$'
    ):
        mine.check()


def test_an_argument_may_have_any_name():
    @tool
    def label(ctx, keys: list[str], function: str) -> str:
        """Label some keys."""
        return f"{keys} {function}"

    assert label.call("run", None, {"keys": ["a"], "function": "b"}) == "['a'] b"


def test_a_worker_reports_all_mistakes_at_once_and_does_not_start(workspace, deskhand):
    mine = workspace(RENEW.format('key="{x}"') + STEPS.format("", "reserve"))
    deskhand.env = deskhand.env | {"DESKHAND_WORKSPACE": str(mine.folder)}
    result = deskhand("worker", "--once")
    assert result.returncode == 2 and "uses {x}" in result.stderr and "no examples" in result.stderr


def test_init_overwrites_nothing_and_names_its_templates(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SetupError, match="not empty"):
        create(tmp_path, "starter")
    with pytest.raises(SetupError, match="Cannot write"):
        create(tmp_path / "notes.txt/new", "starter")
    with pytest.raises(SetupError, match="blank, helpdesk, shop, starter"):
        create(tmp_path / "new", "bakery")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_moved_workspace_is_refused_until_its_old_home_follows(workspace, open_desk, tmp_path, monkeypatch):
    monkeypatch.setattr("deskhand.workspace.user_data_path", lambda name: tmp_path / "data" / name)
    folder = workspace("").folder
    (folder / "desk.toml").write_text('address = "loans@library.test"\n')
    desk = open_desk(workspace=folder, home=None)
    old = desk.parts.home
    desk.close()
    moved = folder.rename(tmp_path / "moved")
    with pytest.raises(
        SetupError, match=re.escape(f"was in {folder}, and its tickets are in {old}.")
    ) as raised:
        open_desk(workspace=moved, home=None)
    new = old.rename(re.search("Rename that folder to (.+) to carry on", str(raised.value))[1])
    assert open_desk(workspace=moved, home=None).parts.home == new


def test_a_script_beside_an_agent_py_is_told_which_file_is_in_the_way(tmp_path):
    (tmp_path / "agent.py").write_text("import deskhand\n")
    result = subprocess.run([sys.executable, tmp_path / "agent.py"], capture_output=True, text=True)
    assert f"{tmp_path / 'agent.py'} hides Deskhand's own `agent` package" in result.stderr
