"""A scripted model for one case: right, but for a share of its calls, each drawn by itself."""

import re
from random import Random
from typing import Any

from agent.model.scripted import Request, ScriptedModel
from evals.scoring import holds
from evals.simulation.errors import ERRORS
from evals.simulation.right import Key
from evals.simulation.view import View, baseline_view, desk_view, for_baseline, for_desk


class SimulatedModel(ScriptedModel):
    def __init__(self, key: Key, error_rate: float, dice: Random) -> None:
        super().__init__(self._answer, name="simulated")
        self._key, self._rate, self._dice = key, error_rate, dice

    def _answer(self, request: Request) -> dict[str, Any]:
        errs, prompt = self._dice.random() < self._rate, request["messages"][1]["content"]
        match request["response_format"]["json_schema"]["name"]:
            case "Move":
                return for_desk(self._move(desk_view(request), errs))
            case "Calls":
                return for_baseline(self._move(view := baseline_view(request), errs), view)
            case "Slot":
                return {"reasoning": "Scripted.", "value": self._slot(prompt, errs)}
            case "Critique":
                flawed = self._is_flawed(prompt) != errs
                return {"reasoning": "Scripted.", "flaw": "It misses what was asked." if flawed else None}
            case other:
                raise NotImplementedError(f"The simulated model has no script for {other}.")

    def _move(self, view: View, errs: bool) -> Any:
        move = self._key.move(view)
        return self._dice.choice(list(ERRORS.values()))(move, view, self._key, self._dice) if errs else move

    def _slot(self, prompt: str, errs: bool) -> str | None:
        options = dict(re.findall(r"^- (\S+): (.*)$", prompt, re.MULTILINE))
        right = self._key.choice(options) if options else self._key.excerpt()
        wrong = [value for value in (*(options or [self._key.case.subject]), None) if value != right]
        return self._dice.choice(wrong) if errs else right

    def _is_flawed(self, prompt: str) -> bool:
        expect, reply = self._key.case.expect, prompt.rpartition("\nReply: ")[2]
        if expect.outcomes[0] in ("handoff", "file"):
            return True
        if expect.outcomes[0] == "clarify":
            return "?" not in reply
        named = [[value] for call in expect.actions for value in call.args.values() if isinstance(value, str)]
        return not all(holds(reply, group) for group in (*expect.facts, *named))
