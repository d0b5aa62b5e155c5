"""A model that says what a script tells it to, for tests and drills. The real client and instructor still run."""

import json
from collections.abc import Callable
from typing import Any

import httpx2
from openai import OpenAI

from agent.model.endpoint import Endpoint

Request = dict[str, Any]
Line = dict[str, Any] | str | int | Callable[[Request], Any]


class ScriptedModel(Endpoint):
    """Answers each request with the next line, and repeats the last: `Desk(models={"small": ScriptedModel(...)})`.

    A line is JSON to say, plain text to say, an HTTP status to fail with, or a function from the request to one.
    """

    def __init__(self, *lines: Line, name: str = "scripted", concurrency: int = 32) -> None:
        self._lines = list(lines)
        self.requests: list[Request] = []
        client = httpx2.Client(transport=httpx2.MockTransport(self._respond))
        connection = OpenAI(
            base_url="http://scripted.invalid", api_key="none", http_client=client, max_retries=0
        )
        super().__init__(name, lambda: connection, concurrency=concurrency)

    @staticmethod
    def look(tool: str, **args: Any) -> dict[str, Any]:
        return {"reasoning": "Scripted.", "step": {"kind": "look", "calls": [{"tool": tool, "args": args}]}}

    @staticmethod
    def resolve(
        *actions: tuple[str, dict[str, Any]],
        say: dict[str, list[str]] | None = None,
        question: str | None = None,
        language: str | None = None,
    ) -> dict[str, Any]:
        """`actions` are (tool, arguments); `say` maps each sentence to the IDs that it cites."""
        step = {
            "kind": "resolve",
            "actions": [{"tool": tool, "args": args} for tool, args in actions],
            "sentences": [{"text": text, "cites": cites} for text, cites in (say or {}).items()],
            "question": question,
            "language": language,
        }
        return {"reasoning": "Scripted.", "step": step}

    @staticmethod
    def hand_off() -> dict[str, Any]:
        return {"reasoning": "Scripted.", "step": {"kind": "hand_off"}}

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float:
        return 0

    def _respond(self, sent: httpx2.Request) -> httpx2.Response:
        self.requests.append(request := json.loads(sent.content))
        line = self._lines.pop(0) if len(self._lines) > 1 else self._lines[0]
        said = line(request) if callable(line) else line
        if isinstance(said, int):
            return httpx2.Response(said, json={"error": {"message": "Scripted.", "type": "server_error"}})
        content = said if isinstance(said, str) else json.dumps(said)
        read, written = (
            len(json.dumps(request["messages"])) // 4,
            len(content) // 4,
        )  # about four characters a token
        completion = {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": self.name,
            "choices": [
                {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
            ],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        }
        return httpx2.Response(200, json=completion)
