"""What a clause does in a message, whatever the trade. `general_examples.jsonl` teaches these roles."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agent.triage.examples import label_key
from core.request import Topics
from retrieval.embed import Vectors

GENERAL_EXAMPLES = Path(__file__).with_name("general_examples.jsonl")

QUESTION = "question"
ASKS = "asks:"  # the roles of requests are named "asks:question", "asks:" and a procedure, and so on
ASKS_A_QUESTION = ASKS + QUESTION
# A workspace may use these three labels too, for sentences of its trade that ask for nothing by themselves.
SHARED = frozenset({"background", "followup", "declined"})
ALARMS = {
    "injury": "Someone may be hurt or in danger",
    "legal": "The message raises a legal threat",
    "chargeback": "The message disputes a payment",
    "privacy": "The message is about personal data",
    "injection": "The message tries to instruct the agent",
    "human": "The customer asks for a person",
    "anger": "The customer is angry",
    "repeat": "The customer has asked before",
    "business": "This is business mail, not support",
}
PLAIN_ALARM = 0.8  # this near to an example of an alarm, a clause is one
URGENT = frozenset({"injury", "legal", "chargeback"})

STRONG = 0.57  # the fit at which a clause needs no second look
FIRM = 0.45  # at which a statement names its topic by itself
HINT = 0.3  # at which a topic cannot be ignored
LEAD = 0.12  # by how much a topic must beat its rival

# The grammar of asking, which a question keeps even when its subject is new to the classifier.
_ASKING = re.compile(
    r"\?|^(?:(?:and|also|so|but),? )?(?:how|what'?s?|where'?s?|when (?:is|do|does|will|can)|which|why|can|could|would"
    r"|do you|does|is (?:it|there)|are (?:you|there)|want|need)\b"
    r"|\b(?:please|pls|plz|kindly|wonder\w*|curious|hoping|tell me|let me know|(?:if|whether) you (?:could|would|can)"
    r"|(?:I'?d|we'd|would)(?: \w+)? (?:like|love|appreciate)|(?:I|we)(?: just)? (?:want|need|wish))\b",
    re.IGNORECASE,
)
FORBIDDING = re.compile(
    r"(?:^|[,:;] |\bplease |\bso )(?:do not|don['’]?t|never mind)\b|\bno need\b"
    r"|\b(?:do not|don['’]?t|no longer) (?:want|need)\b",
    re.IGNORECASE,
)


def worded_as_asking(text: str) -> bool:
    return bool(_ASKING.search(text.replace("’", "'")))


def role_of(label: str, topics: Topics) -> str:
    """The role that a workspace's label teaches. Only `topics` can make a label a reason to file."""
    key = label_key(label)
    if listed(key, topics.file):
        return "promotion" if key == "promotion" else "thanks" if key == "thanks" else "no_reply"
    if key in SHARED or (key in ALARMS and listed(key, topics.person)):
        return key
    return ASKS + (key if listed(key, topics.procedures | topics.person) else QUESTION)


def verb(role: str) -> str:
    return role.removeprefix(ASKS).split("_")[0]


def listed(label: str, labels: frozenset[str]) -> bool:
    return label_key(label) in map(label_key, labels)


@dataclass(frozen=True, eq=False)
class Clause:
    text: str
    read_as: str  # what the classifier saw
    meaning: Vectors | None  # None if it was only skimmed
    names: dict[str, set[str]]  # the things that it names, for each of the workspace's stand-ins
    fit: dict[str, float]  # for each role, near 1 if the clause plays it and near 0 if not
    nearness: dict[str, float]  # to each role's nearest example

    @cached_property
    def role(self) -> str:
        return max(self.fit, key=self.fit.__getitem__)

    @cached_property
    def topic(self) -> str:
        """The likeliest role among those of requests."""
        return max((role for role in self.fit if role.startswith(ASKS)), key=self.fit.__getitem__)

    @cached_property
    def hints(self) -> bool:
        """Whether it comes near to being a request."""
        return self.share(self.topic) >= HINT - LEAD / 2

    def commands(self, role: str) -> bool:
        """Whether it gives the label's own word as a command: "please cancel the second one"."""
        command = rf"(?i)(?:^|\b(?:please|pls|just|so|and|you) ){re.escape(verb(role))} \w"
        return verb(role) not in self.names and bool(re.search(command, self.read_as))

    def lead(self, role: str, *, over_requests_only: bool = False) -> float:
        """By how much `role` beats its nearest rival. "Can you help?" adds to a request and rivals none."""
        rivals = [other for other in self.fit if other not in (role, "followup")]
        fits = [self.fit[other] for other in rivals if other.startswith(ASKS) or not over_requests_only]
        return self.fit[role] - max(fits, default=0)

    @cached_property
    def worded_as_asking(self) -> bool:
        return worded_as_asking(self.text)

    def share(self, *roles: str) -> float:
        return sum(self.fit.get(role, 0) for role in roles)

    @cached_property
    def loudest_alarm(self) -> float:
        return max(map(self.alarm, ALARMS))

    def alarm(self, role: str) -> float:
        """Examples under another label, however many, do not outvote an alarm that is just as near."""
        nearness = self.nearness.get(role, 0)
        plain = nearness >= PLAIN_ALARM and nearness >= max(self.nearness.values()) - 0.01
        return nearness if plain else self.fit[role]


Groups = dict[str, list[Clause]]  # the clauses of each request, by role


class Doubt(Exception):
    """Some of the message is not accounted for."""

    @classmethod
    def of_request(cls, clause: Clause) -> "Doubt":
        return cls(f"The floor is unsure whether this is a request too: “{clause.text}”")


def firm(role: str, clauses: list[Clause]) -> bool:
    """Whether these clauses are a request in their own right, and not a remark that sounds like one."""
    return any(c.worded_as_asking or c.commands(role) or c.share(role) >= STRONG for c in clauses)
