"""The pages for look-up list exactly what the code has."""

import re

import typer
from pydantic import AliasChoices, BaseModel

import deskhand
from deskhand import Desk, Settings, TurnRecord, Work
from deskhand.config import Config
from tools.adapters import Plugging
from tools.tool import Options
from ui.cli.main import app


def variable(name, field):
    alias = field.validation_alias
    return (alias.choices[0] if isinstance(alias, AliasChoices) else alias or f"deskhand_{name}").upper()


def assert_defaults_agree(rows, defaults):
    for name, cell in rows.items():
        if shown := re.fullmatch(r"`([^`]*)`", cell):
            assert defaults[name] is None or shown[1] == str(defaults[name]), name


def test_every_setting_is_on_its_page_and_in_the_example_file(page, request):
    defaults = {variable(name, field): field.default for name, field in Settings.model_fields.items()}
    example = (request.config.rootpath / ".env.example").read_text("utf-8")
    assert set(re.findall(r"^#?([A-Z_]+)=", example, re.M)) == set(defaults)
    rows = page("settings.md").rows()
    assert set(rows) == set(defaults)
    assert_defaults_agree(rows, defaults)


def test_every_key_of_desk_toml_is_listed_with_its_default(page):
    defaults = {}
    for name, value in Config():
        defaults |= (
            {f"{name}.{key}": each for key, each in value} if isinstance(value, BaseModel) else {name: value}
        )
    rows = page("workspaces.md").rows("`desk.toml`")
    assert set(rows) == set(defaults)
    assert_defaults_agree(rows, defaults)


def test_every_option_of_a_tool_and_step_of_a_procedure_is_listed(page):
    workspaces = page("workspaces.md")
    assert set(workspaces.rows("Add a tool")) >= set(Options.__annotations__)
    assert set(workspaces.rows("Plug in existing tools")) == {*Plugging.__annotations__} - {
        *Options.__annotations__
    }
    steps = {name for name in vars(Work) if not name.startswith("_")} - {"result"}
    assert set(workspaces.rows("Add a procedure")) == steps | {"request"}


def test_the_api_page_lists_every_public_name_field_and_command(page):
    api = page("api.md")
    assert set(api.rows("Public names")) == set(deskhand.__all__)
    assert all(getattr(deskhand, name).__name__ == name for name in deskhand.__all__)
    assert set(api.rows("`Desk`")) <= set(vars(Desk))
    assert set(api.rows("The turn record")) == set(TurnRecord.model_fields)
    assert set(api.rows("Commands")) == set(typer.main.get_command(app).commands)


def test_ten_lines_send_a_message_stream_its_steps_and_decide(page, run):
    script = page("api.md").example("script.py")
    printed = run(script).splitlines()
    assert len(script.splitlines()) <= 10
    assert printed[:2] == ["screen", "triage"] and "Cancel order LO-10880 proposed" in printed
    assert printed[-1].startswith("I have cancelled order LO-10880")
