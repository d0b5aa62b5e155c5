"""One of the desk's models as a LangChain chat model, metered, with or without native tool calling."""

import json
from typing import Any
from uuid import uuid4

import httpx2
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from agent.model.endpoint import Endpoint
from core.budget import Spent
from tools.retry import with_retries

Json = dict[str, Any]
HOW_TO_CALL = """
Reply in JSON: a short "reasoning", then "calls", each {"tool": name, "args": {...}}. The tools:"""


def chat_model(model: Endpoint, spent: Spent, *, native: bool, parallel: bool = True) -> ChatOpenAI:
    def request(body: Json) -> Any:
        spent.model_calls += 1
        return model.complete(**body)

    def respond(sent: httpx2.Request) -> httpx2.Response:
        body = {
            name: value for name, value in json.loads(sent.content).items() if name not in ("model", "stream")
        }
        if not parallel:
            body["parallel_tool_calls"] = False
        completion = with_retries(lambda: request(body if native else _constrained(body)))
        if usage := completion.usage:
            spent.prompt_tokens += usage.prompt_tokens
            spent.completion_tokens += usage.completion_tokens
            spent.dollars += model.cost(usage.prompt_tokens, usage.completion_tokens)
        answer = completion.model_dump(mode="json")
        if not native:
            _as_tool_calls(answer["choices"][0]["message"])
        return httpx2.Response(200, json=answer)

    return ChatOpenAI(
        model=model.name,
        base_url="http://in-process.invalid/v1",
        api_key=SecretStr("unused"),
        max_retries=0,
        use_responses_api=False,
        http_client=httpx2.Client(transport=httpx2.MockTransport(respond), trust_env=False),
    )


def _constrained(body: Json) -> Json:
    """A request with `tools` as one with a schema: the same constrained decoding that the desk's calls get."""
    tools = [tool["function"] for tool in body["tools"]]
    listed = [f"- {t['name']}({', '.join(t['parameters']['properties'])}): {t['description']}" for t in tools]
    shapes = [
        _object(
            tool={"type": "string", "const": tool["name"]}, args=_object(**tool["parameters"]["properties"])
        )
        for tool in tools
    ]
    most = 4 if body.get("parallel_tool_calls", True) else 1
    schema = _object(
        reasoning={"type": "string", "maxLength": 240},
        calls={"type": "array", "items": {"anyOf": shapes}, "minItems": 1, "maxItems": most},
    )
    system, *rest = body["messages"]
    return {
        "messages": [
            {"role": "system", "content": "\n".join([system["content"], HOW_TO_CALL, *listed])},
            *(
                {"role": "user", "content": f"Result: {message['content']}"}
                if message["role"] == "tool"
                else {"role": message["role"], "content": message["content"]}
                for message in rest
            ),
        ],
        "response_format": {"type": "json_schema", "json_schema": {"name": "Calls", "schema": schema}},
    }


def _object(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _as_tool_calls(message: Json) -> None:
    """Nothing is checked here: a wrong name or argument is the agent's to deal with."""
    message["tool_calls"] = [
        {
            "id": uuid4().hex,
            "type": "function",
            "function": {"name": call["tool"], "arguments": json.dumps(call["args"])},
        }
        for call in json.loads(message["content"])["calls"]
    ]
