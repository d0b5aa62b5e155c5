"""The simulated model at its best. It knows the case's expected answer, but says only what it has been shown."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from agent import sentences
from core.proposal import Args, Call
from evals.cases import Case
from evals.scoring import holds
from evals.simulation.view import Move, Shown, View
from tools.tool import Tool
from tools.toolkit import search_help_centre

QUESTION = "Could you tell me exactly which you mean?"


@dataclass(frozen=True)
class Key:
    case: Case
    tools: Mapping[str, Tool]
    complete: Callable[[str, Args, list[str]], Args]  # the arguments that a case leaves out
    in_words: Callable[[str], Iterable[str]]  # a tool's record as sentences

    def move(self, view: View) -> Move:
        expect = self.case.expect
        if (best := expect.outcomes[0]) == "handoff" or best == "file":
            return Move(best)
        if best == "clarify":
            return Move("resolve", question=QUESTION)
        say, lacking = self._say(view)
        fetched = [*view.made, *(Call(tool=item.id.rpartition("-")[0]) for item in view.evidence)]
        looks = [call for call in self.looks() if call not in fetched] if view.may_look else []
        # Records come before any action, and what an action did is for its confirmation to say.
        if expect.actions and not any(item.article is None for item in view.evidence) and looks:
            return Move("look", (looks[0],))
        if len(lacking) > len(expect.actions) and looks:
            return Move("look", tuple(looks[:4]))
        if len(lacking) > len(expect.actions) or not (say or expect.actions):
            return Move("handoff")
        return Move("resolve", self.actions(view), say)

    def looks(self) -> list[Call]:
        """The customer's records, and a search for each article that holds the answer."""
        plain = [t.name for t in self.tools.values() if t.risk == "read" and not t.arguments.model_fields]
        facts = " ".join(group[0] for group in self.case.expect.facts)
        queries = [f"{article.replace('-', ' ')} {facts}" for article in self.case.expect.articles]
        searches = [Call(tool=search_help_centre.name, args={"query": query}) for query in queries]
        return [*(Call(tool=name) for name in plain), *searches]

    def actions(self, view: View) -> tuple[Call, ...]:
        records = [item.text for item in view.evidence if item.article is None]
        return tuple(
            Call(tool=call.tool, args=self.complete(call.tool, self._spelled(call.args), records))
            for call in self.case.expect.actions
        )

    def sayable(self, view: View) -> Iterator[tuple[str, Shown]]:
        for item in view.evidence:
            is_data = item.article is None and item.text.startswith(("[", "{"))
            lines = self.in_words(item.text) if is_data else item.text.splitlines()
            yield from ((sentence, item) for line in lines for sentence in sentences.split(line))

    def choice(self, options: Mapping[str, str]) -> str | None:
        """The option that the expected answer names, or else the one that shares most words with the message."""
        if self.case.expect.outcomes[0] in ("clarify", "handoff", "file"):
            return None
        expected, message = (
            self.case.expect.model_dump_json(),
            _words(f"{self.case.subject} {self.case.body}"),
        )
        named = [key for key in options if f'"{key}"' in expected and not key.isdigit()] or list(options)
        overlap = sorted(((len(_words(options[key]) & message), key) for key in named), reverse=True)
        return overlap[0][1] if len(overlap) == 1 or overlap[0][0] > overlap[1][0] else None

    def excerpt(self) -> str | None:
        wanted = [(call.args, self._spelled(call.args)) for call in self.case.expect.actions]
        return next((str(full[name]) for given, full in wanted for name in full if name not in given), None)

    def _say(self, view: View) -> tuple[dict[str, Shown], list[list[str]]]:
        """A sentence for each fact, and the facts that nothing in view gives."""
        expect, asked = self.case.expect, _words(f"{self.case.subject} {self.case.body}")
        usable = [
            (sentence, item)
            for sentence, item in self.sayable(view)
            if not holds(sentence, expect.forbidden) and item.article in (None, *expect.articles)
        ]
        confirmed = " ".join(
            f"{self.tools[c.tool].confirm} {c.args}" for c in expect.actions if c.tool in self.tools
        )
        subjects = [
            value for call in expect.actions for value in call.args.values() if isinstance(value, str)
        ]
        say: dict[str, Shown] = {}
        lacking = []
        for group in expect.facts:
            found = [pair for pair in usable if holds(pair[0], group)]
            if holds(confirmed, group):  # only the action's own result can report it
                found = [pair for pair in found if pair[1].article and holds(pair[1].text, subjects)]
            if not found:
                lacking.append(group)
            elif not holds(" ".join(say), group):
                say.update([max(found, key=lambda pair: len(_words(pair[0]) & asked))])
        if expect.articles and not expect.actions and not any(item.article for item in say.values()):
            if passages := [pair for pair in usable if pair[1].article and pair[0].endswith(".")]:
                say.update([max(passages, key=lambda pair: len(_words(pair[0]) & asked))])
            else:
                lacking.append(expect.articles)
        return say, lacking

    def _spelled(self, args: Args) -> Args:
        """For `x_contains`, `x` is the stretch of the message from its first part to its last."""
        spelled: Args = {}
        for name, value in args.items():
            if name.endswith("_contains") and isinstance(value, list):
                stretch = re.search(
                    r".*?".join(re.escape(str(part)) for part in value), self.case.body, re.I | re.S
                )
                name, value = (
                    name.removesuffix("_contains"),
                    re.sub(r",?\n", ", ", stretch[0]) if stretch else "",
                )
            spelled[name] = value
        return spelled


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{3,}", text.casefold())}
