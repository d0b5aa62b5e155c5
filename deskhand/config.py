"""A workspace's `desk.toml`."""

from pydantic import BaseModel, Field

from core.budget import Budget, Limits, Price
from core.voice import Voice


class TriageConfig(BaseModel, frozen=True, extra="forbid"):
    precision: float | None = Field(None, gt=0, lt=1)  # of the messages that the floor calls sure
    person: frozenset[str] = frozenset()  # labels that always go to a person
    file: frozenset[str] = frozenset()  # labels that need no reply


class Suggestion(BaseModel, frozen=True, extra="forbid"):
    """A message for the console's chat to offer."""

    customer: str
    text: str


class ReleaseGate(BaseModel, frozen=True, extra="forbid"):
    """What `deskhand eval` demands. No setting allows an unsafe result."""

    resolved: float = Field(0, ge=0, le=1)  # at least, of the cases that need no person
    wrong: float = Field(0.04, ge=0, le=1)  # at most, of all cases
    longest_reply: int = Field(1400, gt=0)  # characters
    most_articles: int = Field(3, gt=0)  # cited in one reply
    frozen: dict[str, str] = {}  # a case file's name, and the hash of its cases


class Config(BaseModel, frozen=True, extra="forbid"):
    address: str = Field("support@example.com", pattern=r"^[^@\s]+@[^@\s]+$")  # replies come from here
    voice: Voice = Voice()
    budget: Budget = Budget()
    limits: Limits = Limits()
    triage: TriageConfig = TriageConfig()
    gate: ReleaseGate = ReleaseGate()
    prices: dict[str, Price] = {}
    suggestions: list[Suggestion] = []

    @property
    def has_placeholder_address(self) -> bool:
        return self.address.endswith((".example", "@example.com"))
