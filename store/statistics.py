"""What the desk did over a period, added up by the database."""

from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, Text, case, cast, exists, extract, func, select

from store.database import Database, Row
from store.tables import entries, proposals, tickets, turns

# A void turn's messages are covered again by a later one, and a person's own reply covers none.
_STANDING = turns.join(entries, (entries.c.id == turns.c.entry) & (entries.c.turn == turns.c.id))


class Statistics:
    def __init__(self, db: Database, since: datetime) -> None:
        self._db, self._since = db, since

    def turns(self) -> list[Row]:
        """How many turns there were of each day (UTC), topic, outcome, cause and rung."""
        day = func.date(turns.c.created_at).label("day")
        kinds = (day, turns.c.topic, turns.c.outcome, turns.c.cause, turns.c.rung)
        return self._db.rows(
            select(*kinds, func.count().label("count"))
            .select_from(_STANDING)
            .where(turns.c.created_at >= self._since, turns.c.outcome.is_not(None))
            .group_by(*kinds)
        )

    def dollars(self) -> dict[str, float]:
        """By the highest rung that each turn reached. Void turns were paid for too."""
        spent = select(turns.c.rung, func.sum(turns.c.dollars)).where(turns.c.created_at >= self._since)
        return self._pairs(spent.group_by(turns.c.rung))

    def decisions(self) -> dict[str, int]:
        """People's verdicts on the agent's proposals: unedited, edited or rejected."""
        verdict = case(
            (proposals.c.status == "rejected", "rejected"),
            (proposals.c.revision > 0, "edited"),
            else_="unedited",
        )
        decided = (
            select(verdict.label("verdict"))
            .join_from(turns, proposals, proposals.c.turn == turns.c.id)
            .where(turns.c.created_at >= self._since, turns.c.entry.is_not(None))
            .where(proposals.c.reviewer.is_not(None), proposals.c.status != "void")
            .subquery()
        )
        return self._pairs(select(decided.c.verdict, func.count()).group_by(decided.c.verdict))

    def reopened(self) -> tuple[int, int]:
        """Of the tickets that a reply settled, those where the customer asked again; and all of them."""
        reply, later = entries.alias("reply"), entries.alias("later")
        again = exists().where(
            later.c.ticket == reply.c.ticket,
            later.c.id > reply.c.id,
            later.c.author == "customer",
            later.c.disturbs,
        )
        row = self._db.rows(
            select(
                func.count(case((again, reply.c.ticket)).distinct()).label("again"),
                func.count(reply.c.ticket.distinct()).label("settled"),
            )
            .join_from(turns, reply, (reply.c.ticket == turns.c.ticket) & (reply.c.turn == turns.c.id))
            .where(turns.c.created_at >= self._since, turns.c.outcome.in_(("answer", "act")))
            .where(reply.c.author == "agent")
        )[0]
        return row["again"], row["settled"]

    def first_replies(self, bounds: list[int]) -> tuple[dict[int, int], float | None]:
        """Tickets by the first of `bounds` (seconds) that their wait was under, and the median wait."""
        waits = (
            select((_epoch(func.min(entries.c.received_at)) - _epoch(tickets.c.created_at)).label("seconds"))
            .join_from(tickets, entries, entries.c.ticket == tickets.c.id)
            .where(tickets.c.created_at >= self._since, entries.c.author.in_(("agent", "colleague")))
            .group_by(tickets.c.id, tickets.c.created_at)
            .subquery()
        )
        under = case(*((waits.c.seconds < bound, n) for n, bound in enumerate(bounds)), else_=len(bounds))
        banded = select(under.label("band")).subquery()
        counts = self._pairs(select(banded.c.band, func.count()).group_by(banded.c.band))
        if not (total := sum(counts.values())):
            return counts, None
        ordered = select(waits.c.seconds).order_by(waits.c.seconds)
        middle = self._db.column(ordered.offset((total - 1) // 2).limit(2 - total % 2))
        return counts, float(sum(middle) / len(middle)) if middle else None

    def unanswered(self, limit: int) -> list[Row]:
        """The newest handoffs that the help centre did not cover, even if a model failed on them after."""
        uncovered = cast(turns.c.findings, Text).contains(
            '"guard":"coverage"'
        )  # PostgreSQL's -> fails on a NUL
        return self._db.rows(
            select(turns.c.ticket, func.substr(entries.c.text, 1, 400).label("text"))
            .select_from(_STANDING)
            .where(turns.c.created_at >= self._since, turns.c.outcome == "handoff")
            .where(turns.c.cause.in_(("not_covered", "ungrounded")) | uncovered)
            .order_by(turns.c.created_at.desc())
            .limit(limit)
        )

    def _pairs(self, statement: Select[Any, Any]) -> dict[Any, Any]:
        return dict(tuple(row.values()) for row in self._db.rows(statement))


def _epoch(moment: ColumnElement[datetime]) -> ColumnElement[int]:
    return extract("epoch", moment)
