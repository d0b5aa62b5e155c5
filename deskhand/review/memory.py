"""`desk.memory`: what reviewers read of the desk's memory, and what they teach it on purpose."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from agent.memory.stripping import GAP, Details, body_of
from agent.triage.examples import label_key, load_examples
from agent.triage.roles import QUESTION, SHARED
from core.errors import Refused
from core.memory import OUTVOTED, ApprovedAnswer, Correction, Effect, Rule
from core.ticket import Turn
from deskhand.parts import Parts
from deskhand.review.corrections import Corrections, restored_mark
from store.columns import now

LONGEST = 1100  # characters of a rule's words or note, and of an approved question or answer


class Stripped(NamedTuple):
    question: str
    text: str
    removed: list[str]


class ReviewersMemory:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._store, self._lessons = parts, parts.store, parts.store.lessons
        self._corrections, self._admit = Corrections(parts), parts.reviewers.admit

    # Corrections.

    def corrections(self, limit: int | None = 200) -> list[Correction]:
        """Newest first."""
        return self._lessons.corrections(limit=limit)

    def precedents(self, turn: str) -> list[Correction]:
        """The corrections that a turn recalled, nearest first. They hold other customers' messages."""
        findings = self._store.turns.get(turn).findings
        likeness = findings.memories if findings else {}
        return sorted(self._lessons.corrections(list(likeness)), key=lambda each: -likeness[each.id])

    def forget(self, correction: str) -> None:
        with self._lessons.changing():
            self._lessons.delete(_of_kind("C", correction))
            self._lessons.prune_evidence()

    def labels(self) -> list[str]:
        topics = self._parts.topics
        examples = (example.label for example in load_examples(self._parts.workspace.folder))
        spelled = {label_key(each): each for each in (QUESTION, *examples, *topics.person, *topics.file)}
        spelled |= {label_key(each): each for each in topics.procedures}
        return sorted(label for key, label in spelled.items() if key not in SHARED)

    def relabel(self, turn: str, label: str, *, reviewer: str) -> Correction:
        """Say what a turn's message was really about. Its proposal, if it has one, stands until it is decided."""
        stored, label = self._store.turns.get(turn), self._label(label)
        if not stored.entry:
            raise Refused(f"{stored.id} is a person's own reply. Relabel a turn that took up a message.")
        # The mistake is the desk's first reading, however often it is relabelled.
        earlier = [each for each in self._lessons.of_turns([stored.id]) if each.kind == "relabel"]
        misread = stored.model_copy(update={"topic": earlier[0].topic}) if earlier else stored
        keep = self._corrections.relabel(misread, self._admit(reviewer), label)
        with self._store.db.write(stored.ticket):
            for each in self._lessons.of_turns([self._store.turns.get(turn).id]):
                if each.kind == "relabel":
                    self._lessons.delete(each.id)
            keep()
            self._store.turns.set(stored.id, topic=label)
            topics = (each.topic for each in self._store.turns.of_ticket(stored.ticket))
            self._store.tickets.set(stored.ticket, topic=next(filter(None, topics)))
            return self._lessons.of_turns([stored.id])[-1]

    # Rules.

    def rules(self) -> list[Rule]:
        return self._lessons.rules()

    def evidence(self, rule: str) -> list[Correction]:
        return self._lessons.corrections(self._lessons.rule(rule).evidence)

    def write_rule(
        self,
        effect: Effect,
        *,
        reviewer: str,
        topic: str | None = None,
        words: Sequence[str] = (),
        sender: str | None = None,
        note: str = "",
    ) -> Rule:
        """`note` is shown to the model whenever the rule applies, so it must not be about one customer."""
        words = [
            " ".join(each.split()) for each in ([words] if isinstance(words, str) else words) if each.strip()
        ]
        sender, note = (sender or "").strip().lower().removeprefix("@") or None, " ".join(note.split())
        if effect not in get_args(Effect):
            raise Refused(f"A rule's effect is one of: {', '.join(get_args(Effect))}.")
        if effect == "advise" and not note:
            raise Refused("A rule that advises needs a note: what the model should be told.")
        if effect != "advise" and not (topic or words or sender):
            raise Refused("Say when the rule applies: give a topic, some words or a sender.")
        if sender and not re.fullmatch(r"([^@\s]{1,64}@)?[\w-]{1,63}(\.[\w-]{1,63}){1,8}", sender):
            raise Refused("A rule's sender is an address or a domain, such as example.com.")
        if max(len(note), sum(map(len, words))) > LONGEST or not all(
            re.search(r"\w", each) for each in words
        ):
            raise Refused(
                f"A rule's words need letters or digits; they and its note have {LONGEST:,} characters at most."
            )
        conditions = {"topic": self._label(topic) if topic else None, "words": words, "sender": sender}
        return self._lessons.add_rule(
            effect=effect, note=note, author=self._admit(reviewer), seen=True, **conditions
        )

    def switch_rule(self, rule: str, on: bool, *, reviewer: str) -> Rule:
        """While a learned rule is off, the corrections that it rests on are not recalled either."""
        with self._lessons.changing():
            self._lessons.set(
                self._lessons.rule(rule).id, enabled=on, switched_by=self._admit(reviewer), seen=True
            )
            self._restore(switched := self._lessons.rule(rule))
        return switched

    def delete_rule(self, rule: str) -> None:
        """Its evidence is retired, or the next correction would bring the rule back."""
        with self._lessons.changing():
            stored = self._lessons.rule(rule)
            for each in self._lessons.corrections(stored.evidence):
                if each.rule == stored.id:
                    self._lessons.set(each.id, rule=None, votes_against=OUTVOTED)
            self._restore(stored)
            self._lessons.delete(stored.id)

    def notices(self) -> list[Rule]:
        """Rules that the desk learned, and that nobody has looked at yet."""
        return [rule for rule in self.rules() if not rule.seen]

    def dismiss(self, rule: str) -> None:
        self._lessons.set(self._lessons.rule(rule).id, seen=True)

    # Approved answers.

    def answers(self) -> list[ApprovedAnswer]:
        return self._lessons.answers()

    def preview_answer(self, turn: str) -> Stripped:
        """The turn's question and reply without its customer's details, for a reviewer to finish and save."""
        stored = self._store.turns.get(turn)
        proposal = self._parts.ledger.latest(stored.id)
        if not (reply := (proposal and proposal.reply) or stored.draft):
            raise Refused(f"{stored.id} has no reply to save.")
        reports = [report.text for answer in stored.answers for report in answer.reports]
        reports += [action.confirmation for action in proposal.actions] if proposal else []
        text, question = body_of(reply, self._parts.workspace.config.voice, reports), self._question(stored)
        details = self._details(stored)
        removed = details.within(f"{question}\n{text}")
        return Stripped(" ".join(details.strip(question, "").split())[:LONGEST], details.strip(text), removed)

    def save_answer(self, turn: str, question: str, text: str, *, reviewer: str) -> ApprovedAnswer:
        """From now on the desk may quote `text` to anyone who asks much the same."""
        stored = self._store.turns.get(turn)
        question, text = question.strip(), text.replace("\r\n", "\n").strip()
        if not (0 < len(question) <= LONGEST and 0 < len(text) <= LONGEST):
            raise Refused(f"An approved answer and its question have 1 to {LONGEST:,} characters each.")
        if left := self._details(stored).within(f"{question}\n{text}"):
            raise Refused(f"This still holds the customer's details: {', '.join(left)}. Take them out.")
        if GAP in text:
            raise Refused(f"The answer would be quoted with “{GAP}” in it. Rewrite those sentences.")
        vector = self._parts.embedder.embed([question])[0].tobytes()
        return self._lessons.add_answer(
            ticket=stored.ticket, reviewer=self._admit(reviewer), question=question, text=text, vector=vector
        )

    def delete_answer(self, answer: str) -> None:
        self._lessons.delete(_of_kind("AA", answer))

    def export(self) -> str:
        """Rules and approved answers as JSON Lines. A rule's evidence is summarised, without customers' text."""
        brief = {"id", "ticket", "reviewer", "created_at"}
        lines = []
        for rule in self.rules():
            evidence = [
                each.model_dump(mode="json", include=brief) | {"summary": each.summary}
                for each in self._lessons.corrections(rule.evidence)
            ]
            lines.append({"kind": "rule", **rule.model_dump(mode="json"), "evidence": evidence})
        lines += [{"kind": "answer", **answer.model_dump(mode="json")} for answer in self.answers()]
        return "".join(f"{json.dumps(line)}\n" for line in lines)

    def _label(self, typed: str) -> str:
        labels = self.labels()
        if label := next((each for each in labels if label_key(each) == label_key(typed)), None):
            return label
        raise Refused(f"The workspace has no topic {typed!r}. Its topics are: {', '.join(labels)}.")

    def _restore(self, rule: Rule) -> None:
        if rule.learned and rule.topic:
            self._store.marks.set(restored_mark(rule.topic), now().isoformat())

    def _question(self, turn: Turn) -> str:
        """A person's own reply answers the last message that the desk took up before it."""
        history = self._store.turns.of_ticket(turn.ticket)
        upto = history[: [each.id for each in history].index(turn.id) + 1]
        asked = next((each for each in reversed(upto) if each.entry), turn)
        requests = [answer.request.text for answer in asked.answers if answer.request.route != "procedure"]
        return " ".join(requests or (message.text for message in self._corrections.messages(asked)))

    def _details(self, turn: Turn) -> Details:
        findings = self._parts.journal.load(turn.id)[0].draft()
        for other in self._store.turns.of_ticket(turn.ticket):
            if other.findings:
                findings.add(*other.findings.evidence.values())
                findings.customer = (
                    other.findings.customer if other.findings.customer.name else findings.customer
                )
        transcript = self._store.entries.transcript(turn.ticket)
        return Details(findings, [entry.message for entry in transcript if entry.author == "customer"])


def _of_kind(prefix: str, name: str) -> str:
    if not name.strip().upper().startswith(f"{prefix}-"):
        raise Refused(f"{name!r} is not an ID of the form {prefix}-1.")
    return name
