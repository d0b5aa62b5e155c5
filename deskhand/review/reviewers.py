"""Who may decide, and up to what stakes."""

import math

from core.errors import Refused, SetupError
from core.proposal import Proposal


class Reviewers:
    """`DESKHAND_REVIEWERS`: names, each with an optional limit. With no list, any name will do."""

    def __init__(self, listed: str) -> None:
        self.limits: dict[str, float] = {}
        for item in filter(None, map(str.strip, listed.replace(";", ",").split(","))):
            name, limited, limit = map(str.strip, item.partition(":"))
            # "ana:1,000" would otherwise be a limit of 1 and a reviewer called 000.
            if not any(map(str.isalpha, name)) or (limited and not limit.replace(".", "", 1).isdecimal()):
                raise SetupError(
                    f"DESKHAND_REVIEWERS has {item!r}. Write it like: ana@example.com, bo@example.com:1500"
                )
            most = float(limit) if limited else math.inf
            self.limits[name.lower()] = min(most, self.limits.get(name.lower(), math.inf))

    def admit(self, reviewer: str) -> str:
        """The name to put on a decision."""
        if not (name := reviewer.strip()):
            raise Refused("A decision needs the reviewer's name.")
        if self.limits and name.lower() not in self.limits:
            raise Refused(f"{name} is not a reviewer of this desk. DESKHAND_REVIEWERS lists those who are.")
        return name.lower() if self.limits else name

    def objection(self, reviewer: str, proposal: Proposal) -> str | None:
        """Why this reviewer may not approve the proposal. Its actions' stakes add up."""
        limit = self.limits.get(self.admit(reviewer), math.inf)
        stakes = round(sum(abs(action.stakes) for action in proposal.actions), 6)
        if limit == math.inf or stakes <= limit:
            return None
        return (
            f"{proposal.id} has stakes of {stakes:,.2f}, and {reviewer} may approve up to {limit:,.2f}. "
            "Leave it for a colleague with a higher limit."
        )
