"""Existing tools behind the same gate: a LangChain tool, or those of an MCP server."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack
from uuid import uuid4

from anyio.from_thread import start_blocking_portal

from core.errors import Failed, SetupError, Transient, Uncertain
from tools.schemas import arguments_from, as_sent
from tools.tool import Options, Tool, ToolContext

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool
    from mcp import StdioServerParameters
    from mcp.types import Tool as Listed


class Plugging(Options, total=False):
    """The options of `@tool`, and three more."""

    description: str  # in place of the tool's own
    inject: Mapping[str, Any]  # arguments that code supplies: a value, or a function of `ctx`
    stand_in: Callable[
        ..., Any
    ]  # takes the same arguments, and runs in its place in evals, drills and replays


def from_langchain(foreign: "BaseTool", **options: Unpack[Plugging]) -> Tool:
    """A LangChain tool as one of the desk's. It is irreversible unless `risk` says otherwise."""
    from langchain_core.tools import BaseTool, StructuredTool
    from langchain_core.tools import Tool as SimpleTool
    from langchain_core.utils.function_calling import convert_to_openai_function

    if not isinstance(foreign, BaseTool):
        raise SetupError(f"from_langchain needs a LangChain tool, not a {type(foreign).__name__}.")

    def send(ctx: ToolContext, args: dict[str, Any]) -> Any:
        # Given a whole tool call, it says whether its text is a result or a handled error.
        call = {"type": "tool_call", "name": foreign.name, "args": args, "id": ctx.key or uuid4().hex}
        only_async = isinstance(foreign, StructuredTool | SimpleTool) and not foreign.func
        message = _wait_for(foreign.ainvoke, call) if only_async else foreign.invoke(call)
        if message.status == "error":
            raise Uncertain(message.text)
        return str(message.text)

    schema = foreign.tool_call_schema
    schema = schema if isinstance(schema, dict) else convert_to_openai_function(foreign)["parameters"]
    return _plug(foreign.name, foreign.description, schema, send, options)


class McpServer:
    """An MCP server: a command to start, or a URL. Each call has a session of its own, so none can go stale."""

    def __init__(self, server: "StdioServerParameters | str", *, timeout: float = 60) -> None:
        self._server, self._timeout = server, timeout

    def tool(self, name: str, **options: Unpack[Plugging]) -> Tool:
        """One of its tools. It is irreversible unless `risk` says otherwise, whatever the server claims."""
        if not (listed := self._listed.get(name)):
            raise SetupError(f"The MCP server has no tool {name!r}. It has: {', '.join(self._listed)}.")

        def send(ctx: ToolContext, args: dict[str, Any]) -> Any:
            result = _wait_for(self._in_session, lambda client: client.call_tool(name, args))
            text = "\n".join(block.text for block in result.content if block.type == "text")
            if result.is_error:  # the protocol does not say that it changed nothing first
                raise Uncertain(text)
            return text or result.structured_content

        return _plug(name, listed.description or "", listed.input_schema, send, options)

    def tools(self) -> list[Tool]:
        """All of its tools, each irreversible."""
        return [self.tool(name) for name in self._listed]

    @cached_property
    def _listed(self) -> dict[str, "Listed"]:
        async def every_page(client: Any) -> dict[str, "Listed"]:
            pages = [await client.list_tools()]
            while pages[-1].next_cursor:
                pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
            return {each.name: each for page in pages for each in page.tools}

        try:
            listed: dict[str, Listed] = _wait_for(self._in_session, every_page)
        except (Transient, Uncertain) as error:
            raise SetupError(f"{error} Check its command or URL.") from None
        return listed

    async def _in_session(self, work: Callable[[Any], Any]) -> Any:
        from anyio import fail_after

        try:
            from mcp import Client
        except ImportError:
            raise SetupError("An MCP server needs the SDK: pip install mcp.") from None
        connected, result = False, None
        try:
            with fail_after(self._timeout):
                async with Client(self._server) as client:
                    connected = True
                    result = await work(client)
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            cause = str(error) or type(error).__name__
            if not connected:
                raise Transient(f"The MCP server could not be reached ({cause}).") from None
            if result is None:  # a fault on hanging up changes nothing
                raise Uncertain(f"The MCP server gave no result ({cause}).") from None
        return result


def _plug(
    name: str,
    description: str,
    schema: dict[str, Any],
    send: Callable[[ToolContext, dict[str, Any]], Any],
    options: Plugging,
) -> Tool:
    rest: dict[str, Any] = dict(options)
    inject, stand_in = rest.pop("inject", {}), rest.pop("stand_in", None)
    if unknown := set(inject) - set(schema.get("properties", ())):
        raise SetupError(f"Tool {name} has no argument {', '.join(sorted(unknown))} to inject.")
    arguments = arguments_from(name, schema, without=inject)

    def run(ctx: ToolContext, /, **chosen: Any) -> Any:
        injected = {key: value(ctx) if callable(value) else value for key, value in inject.items()}
        args = as_sent(arguments.model_construct(**chosen))
        args |= {key: value for key, value in injected.items() if value is not None}
        if not ctx.rehearsal:
            return send(ctx, args)
        if stand_in is None:  # it holds its own credentials, which a rehearsal cannot take away
            raise Failed(
                f"{name} reaches a real system, so it does not run in a rehearsal. Give it a `stand_in`."
            )
        return stand_in(**args)

    return Tool(name, rest.pop("description", description), arguments, run, **rest)


def _wait_for(function: Callable[..., Any], *args: Any) -> Any:
    """On a thread of its own, since the caller's may already be running an event loop."""
    with start_blocking_portal() as portal:
        return portal.call(function, *args)
