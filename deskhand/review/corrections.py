"""Turning a reviewer's decision into a correction. Nothing else writes one, so only reviewers teach."""

from collections.abc import Callable, Sequence
from datetime import datetime

from agent.memory import learning, precedents
from core.memory import CorrectionKind
from core.message import Message
from core.proposal import FILE_MESSAGE, REPLIES, Action, Planned, Proposal
from core.ticket import Turn
from deskhand.parts import Parts

# Embedding is too slow for a transaction. So each method does that first, and returns what to call inside it.
Keep = Callable[[], None]


class Corrections:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._lessons = parts, parts.store, parts.store.lessons

    def rejection(self, proposal: Proposal, reviewer: str, reason: str) -> Keep:
        turn = self._store.turns.get(proposal.turn)
        before = _told(proposal.reply, proposal.actions)
        return self._prepare("rejection", turn, reviewer, _moves(turn), note=reason, before=before)

    def edit(self, old: Proposal, reviewer: str, reply: str | None, plan: Sequence[Planned]) -> Keep:
        """The fault lies with the actions that were changed or dropped; if none was, with the reply."""
        turn, kept = self._store.turns.get(old.turn), [(each.tool, each.args) for each in plan]
        changed = [
            precedents.running(each.tool) for each in old.actions if (each.tool, each.args) not in kept
        ]
        if not changed and (reply or "").split() == (old.reply or "").split():
            return lambda: None
        told = {"before": _told(old.reply, old.actions), "after": _told(reply, plan)}
        return self._prepare("edit", turn, reviewer, list(dict.fromkeys(changed)) or _moves(turn), **told)

    def undo(self, action: Action, reviewer: str) -> Keep:
        turn = self._store.turns.get(self._parts.ledger.get(action.proposal).turn)
        move = precedents.FILE if action.tool == FILE_MESSAGE else precedents.running(action.tool)
        return self._prepare("undo", turn, reviewer, [move], before=action.preview)

    def relabel(self, turn: Turn, reviewer: str, label: str) -> Keep:
        return self._prepare("relabel", turn, reviewer, (), label=label, before=turn.topic or "", after=label)

    def approval(self, proposal: Proposal) -> Keep:
        """Approving the very move that a precedent warned of is a vote against that precedent."""
        turn = self._store.turns.get(proposal.turn)
        recalled = list(turn.findings.memories) if turn.findings and not proposal.revision else []

        def keep() -> None:
            for each in self._lessons.corrections(recalled) if recalled else ():
                if set(each.moves) & set(_moves(turn)):
                    self._lessons.vote_against(each.id)

        return keep

    def messages(self, turn: Turn) -> list[Message]:
        """What the customer wrote that the turn took up."""
        entries = self._store.entries
        covered = [each for each in entries.covered(turn.ticket, turn.id) if each.author == "customer"]
        return [each.message for each in covered or ([entries.get(turn.entry)] if turn.entry else [])]

    def _prepare(
        self, kind: CorrectionKind, turn: Turn, reviewer: str, moves: Sequence[str], **said: str
    ) -> Keep:
        messages = self.messages(turn)
        vector = precedents.vector(
            messages, [each.request for each in turn.answers], self._parts.embedder
        ).tobytes()
        text = "\n\n".join(f"{each.subject}\n{each.text}".strip() for each in messages)[: precedents.LONGEST]
        about = {"ticket": turn.ticket, "turn": turn.id, "topic": turn.topic, "text": text, "vector": vector}

        def keep() -> None:
            with self._lessons.changing():
                name = self._lessons.add_correction(
                    kind=kind, reviewer=reviewer, moves=moves, **about, **said
                )
                learning.promote(self._lessons.corrections([name])[0], self._lessons)
                if kind == "rejection" and turn.topic:
                    restored = self._store.marks.get(restored_mark(turn.topic))
                    since = datetime.fromisoformat(restored) if restored else None
                    learning.watch_topic(turn.topic, since, self._lessons)

        return keep


def restored_mark(topic: str) -> str:
    """Holds when a person last gave the topic its autonomy back."""
    return f"autonomy {topic}"


def _told(reply: str | None, plan: Sequence[Planned]) -> str:
    return "\n".join([*(each.preview for each in plan if each.tool not in REPLIES), reply or ""]).strip()


def _moves(turn: Turn) -> Sequence[str]:
    if turn.outcome == "file":
        return [precedents.FILE]
    return precedents.moves(turn.answers, turn.findings.evidence if turn.findings else {})
