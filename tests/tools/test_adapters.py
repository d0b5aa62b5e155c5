"""LangChain and MCP tools pass the same gate as the workspace's own."""

import sys
from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.tools import StructuredTool, ToolException
from langchain_core.tools import tool as langchain_tool
from mcp import StdioServerParameters
from pydantic import BaseModel, Field, ValidationError

from agent.model.moves import move_schema
from deskhand import (
    Customer,
    Failed,
    McpServer,
    ScriptedModel,
    SetupError,
    ToolContext,
    Uncertain,
    from_langchain,
)
from tests.demo import VAGUE, statuses
from tools.schemas import arguments_from, as_sent
from tools.toolkit import Toolkit

ANA = "ana@example.com"
CTX = ToolContext(Customer(address=ANA), client=None, search=lambda _: [])
SENDER = {"email": lambda ctx: ctx.customer.address}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    return tmp_path_factory.mktemp("gym") / "records"


@pytest.fixture(scope="module")
def server(records):
    script = Path(__file__).with_name("mcp_server.py")
    return McpServer(StdioServerParameters(command=sys.executable, args=[str(script), str(records)]))


@pytest.fixture
def propose(open_desk):
    """A desk that has only this tool, and a model that proposes it."""

    def propose(tool, **args):
        desk = open_desk(ScriptedModel(ScriptedModel.resolve((tool.name, args))))
        desk.parts.toolkit = Toolkit([tool], connect=lambda _: None, search=lambda _: [])
        return desk, desk.chat(VAGUE, customer=ANA)

    return propose


def test_an_mcp_tool_waits_for_approval_whatever_its_server_claims(server, records, propose):
    records.write_text("")
    desk, record = propose(server.tool("freeze", inject=SENDER), months=2, note=None)
    assert (statuses(record)["freeze"], records.read_text()) == ("proposed", "")
    assert statuses(desk.approve(record.proposal, reviewer="bo"))["freeze"] == "done"
    assert records.read_text() == f"{ANA} 2 none\n"


@pytest.mark.parametrize("months", [13, 14], ids=["error", "death"])
def test_an_mcp_call_that_breaks_off_is_unknown_and_never_sent_again(server, records, propose, months):
    records.write_text("")
    desk, record = propose(server.tool("freeze", inject=SENDER), months=months, note="x")
    record = desk.approve(record.proposal, reviewer="bo")
    assert (record.outcome, statuses(record)["freeze"]) == ("handoff", "unknown")
    assert len(records.read_text().splitlines()) == 1


def test_a_wrong_server_tool_or_argument_is_named(server):
    assert [(each.name, each.risk) for each in server.tools()] == [("freeze", "irreversible")]
    with pytest.raises(SetupError, match=r"no tool 'thaw'\. It has: freeze"):
        server.tool("thaw")
    with pytest.raises(SetupError, match="no argument mail to inject"):
        server.tool("freeze", inject={"mail": ANA})
    with pytest.raises(SetupError, match=r"could not be reached.*Check its command"):
        McpServer(StdioServerParameters(command=sys.executable, args=["-c", "pass"])).tools()


class Period(BaseModel):
    unit: Literal["week", "month"]
    count: int = Field(gt=0)
    note: str | None = None


@pytest.fixture
def calls():
    return []


@pytest.fixture
def pause(calls):
    @langchain_tool
    def pause(email: str, period: Period, reason: str = "none") -> str:
        """Pause a membership."""
        calls.append((email, period, reason))
        return "Paused."

    return pause


def test_a_langchain_tool_waits_for_approval_and_gets_the_real_sender(pause, calls, propose):
    tool = from_langchain(pause, inject=SENDER, preview="Pause for {period[count]}")
    desk, record = propose(tool, period={"unit": "week", "count": 3})
    assert (record.actions[0].preview, calls) == ("Pause for 3", [])
    desk.approve(record.proposal, reviewer="bo")
    assert calls == [(ANA, Period(unit="week", count=3), "none")]
    assert "email" not in str(move_schema([], [tool]).model_json_schema())


@pytest.mark.parametrize("args", [{"period": {"unit": "week", "count": 0}}, {"email": "bo@example.com"}])
def test_the_gate_holds_a_plugged_tool_to_its_schema(pause, args):
    with pytest.raises(ValidationError):
        from_langchain(pause, inject=SENDER).call("run", CTX, {"period": {"unit": "week", "count": 1}} | args)


def test_a_rehearsal_never_reaches_the_real_tool(pause, calls):
    toolkit = Toolkit([], connect=lambda _: None, search=lambda _: [], rehearsal=True)
    ctx, args = toolkit.context(CTX.customer), {"period": {"unit": "week", "count": 1}}
    with pytest.raises(Failed, match="stand_in"):
        from_langchain(pause, inject=SENDER).call("run", ctx, args)
    played = from_langchain(pause, inject=SENDER, stand_in=lambda email, **_: email)
    assert (played.call("run", ctx, args), calls) == (ANA, [])


def test_an_async_langchain_tool_runs_and_a_handled_error_is_no_result():
    async def visits(year: int) -> int:
        """Count visits."""
        if year > 2100:
            raise ToolException("Not yet.")
        return 12

    tool = from_langchain(StructuredTool.from_function(coroutine=visits, handle_tool_error=True), risk="read")
    assert tool.call("run", CTX, {"year": 2026}) == "12"
    with pytest.raises(Uncertain, match="Not yet"):
        tool.call("run", CTX, {"year": 3000})


def test_an_argument_that_no_strict_schema_holds_is_named_and_can_be_injected():
    @langchain_tool
    def tag(name: str, extra: dict | None = None) -> str:
        """Tag a member."""
        return f"{name} {extra}"

    with pytest.raises(SetupError, match="`extra` holds a dict"):
        from_langchain(tag)
    assert from_langchain(tag, inject={"extra": None}).call("run", CTX, {"name": "a"}) == "a None"


@given(
    st.fixed_dictionaries(
        {"from": st.text(), "sizes": st.lists(st.integers(-9, 9), max_size=3), "due": st.none() | st.text()},
        optional={"page-size": st.sampled_from([10, 50])},
    )
)
def test_valid_arguments_reach_the_tool_as_they_were_given(args):
    properties = {
        "from": {"type": "string"},
        "sizes": {"type": "array", "items": {"$ref": "#/definitions/size"}},
        "due": {"type": ["string", "null"]},
        "page-size": {"enum": [10, 50]},
    }
    schema = {"properties": properties, "required": ["from", "sizes", "due"]}
    model = arguments_from("t", schema | {"definitions": {"size": {"type": "integer"}}}, without=())
    assert as_sent(model.model_validate(args)) == args
