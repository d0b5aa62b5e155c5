"""Sort a message's clauses into requests, so that every clause that asks for something is accounted for."""

import re

from agent.triage.covering import covers, fold_covered, heed_hints
from agent.triage.judging import Judge
from agent.triage.roles import (
    ASKS,
    ASKS_A_QUESTION,
    FIRM,
    FORBIDDING,
    HINT,
    LEAD,
    STRONG,
    Clause,
    Doubt,
    Groups,
    firm,
    verb,
)

FOREIGN = 0.25  # a text no nearer than this to any example is not understood at all
PROBABLE = HINT + LEAD / 2
ASKS_NOTHING = ("courtesy", "declined")
SHORT = 5  # clauses


def group(title: list[Clause], body: list[Clause], judge: Judge) -> Groups:
    """The message's requests. Raises Doubt if any of it is left over."""
    for clause in body:
        if clause.role in ("retraction", "vague") and clause.share(clause.role) >= PROBABLE:
            raise Doubt(f"The floor cannot tell what this refers to: “{clause.text}”")
    refusals = [clause for clause in title + body if _forbids_its_verb(clause)]
    title = [c for c in title if c not in refusals and c.role not in ASKS_NOTHING]
    said = [
        c for c in body if c not in refusals and (c.role not in ASKS_NOTHING or c.lead(c.role) < LEAD / 2)
    ]
    found: Groups = {}
    for clause in filter(_names_its_topic, said):
        found.setdefault(clause.topic, []).append(clause)
    if ASKS_A_QUESTION in found and not any(c.hints and c.topic != ASKS_A_QUESTION for c in title + said):
        return {ASKS_A_QUESTION: [c for c in said if c in found[ASKS_A_QUESTION] or "?" in c.text]}

    if not any(c.worded_as_asking and c.share(role) >= STRONG for role in found for c in found[role]):
        found = _as_a_whole(title, said, found, judge)
    for at, clause in enumerate(said):
        if not any(clause in clauses for clauses in found.values()):
            _place(clause, said[max(at - 2, 0) : at], found, judge)
    heed_hints(title + said, found, judge)
    fold_covered(body, found, judge)
    for role in list(found):
        if len(found) > 1 and not firm(role, found[role]):
            _drop_remark(role, found, judge)
    for clause in refusals + title + said:
        if _turns_down(clause, clause in refusals, found, judge):
            raise Doubt(f"This may say what is not wanted: “{clause.text}”")
    return {role: sorted(clauses, key=(title + body).index) for role, clauses in found.items()}


def _names_its_topic(clause: Clause) -> bool:
    topic, fit = clause.topic, clause.share(clause.topic)
    if clause.commands(topic):
        return clause.hints and clause.lead(topic) >= 0
    if clause.worded_as_asking:
        return fit >= HINT and clause.lead(topic) >= 0 and clause.lead(topic, over_requests_only=True) >= LEAD
    # A statement may report a fault, but it is a question only through what is asked next.
    return topic != ASKS_A_QUESTION and fit >= FIRM and clause.lead(topic) >= LEAD


def _as_a_whole(title: list[Clause], said: list[Clause], found: Groups, judge: Judge) -> Groups:
    """No clause settles the topic by itself, so read them together, with the subject."""
    parts = title + said
    if not parts:
        raise Doubt("The floor found no request.")
    # A long story would drown the request, so only what leans towards one is kept.
    leaning = [c for c in parts if c.worded_as_asking or c.share(c.topic) >= HINT - LEAD]
    whole = judge.together(leaning if leaning and len(parts) >= SHORT else parts)
    topic, fit = whole.topic, whole.share(whole.topic)
    clear = fit >= HINT and whole.lead(topic, over_requests_only=True) >= LEAD / 2
    if found:
        if topic in found or not clear or fit < FIRM or any(covers(role, topic, judge) for role in found):
            return found
        if not any(covers(topic, role, judge) for role in found):
            if fit - max(map(whole.share, found)) < 2 * LEAD:
                raise Doubt("The parts of the message point to different requests.")
            found = {}

    asking = [c for c in parts if c.worded_as_asking or c.role.startswith(ASKS)]
    if max(whole.nearness.values(), default=1) < FOREIGN or not (asking or whole.role.startswith(ASKS)):
        raise Doubt("The floor found no request.")
    own = [clause for clause in asking if clause in said]
    if topic != ASKS_A_QUESTION:
        if not clear or max(c.share(topic) for c in [whole, *parts]) < PROBABLE:
            raise Doubt("The floor is unsure what the message asks for.")
        own = [c for c in own if c.topic == topic or not (found or c.share(c.topic) >= HINT)]
    return found | {topic: own or [c for c in title if c in asking] or asking or parts}


def _place(clause: Clause, before: list[Clause], found: Groups, judge: Judge) -> None:
    """Give a clause that names no topic by itself to a request, leave it as background, or doubt."""
    topic, fit, question_mark = clause.topic, clause.share(clause.topic), "?" in clause.text
    if clause.commands(topic) and not any(role == topic or covers(role, topic, judge) for role in found):
        raise Doubt.of_request(clause)
    if not clause.worded_as_asking:
        if clause.role in found and fit >= PROBABLE:
            found[topic].append(clause)
        elif _another_matter(clause, found, judge):
            raise Doubt.of_request(clause)
    elif clause.role in ("followup", "thanks") or (clause.role == "background" and not question_mark):
        return
    elif near := [role for role in found if clause.share(role) >= max(fit - LEAD / 2, LEAD)]:
        found[max(near, key=clause.share)].append(clause)
    elif any(covers(role, topic, judge) for role in found):
        found[topic] = [clause]
    elif topic == ASKS_A_QUESTION and clause.lead(topic, over_requests_only=True) >= LEAD / 2:
        if question_mark or fit >= HINT:
            found.setdefault(topic, []).append(clause)
    elif clause.hints or (question_mark and clause.role != "background"):
        joined = judge.together([*before, clause])  # it may lean on what was said just before
        if joined.topic not in found or (fit >= HINT and joined.lead(joined.topic) < LEAD):
            raise Doubt.of_request(clause)
        found[joined.topic].append(clause)


def _another_matter(clause: Clause, found: Groups, judge: Judge) -> bool:
    """A statement that leans clearly to a request of its own, and names a record or a thing."""
    topic = clause.topic
    if topic == ASKS_A_QUESTION or clause.share(topic) < PROBABLE or clause.lead(topic) < 2 * LEAD:
        return False
    related = any(covers(role, topic, judge) or covers(topic, role, judge) for role in found)
    return any(clause.names.values()) and not related and found.keys() != {ASKS_A_QUESTION}


def _drop_remark(role: str, found: Groups, judge: Judge) -> None:
    """A remark that only sounds like a request may be the background to a question. Otherwise it is a doubt."""
    whole = judge.together(found[role] + [c for other in found if other != role for c in found[other]])
    if (
        role == whole.topic
        or whole.topic != ASKS_A_QUESTION
        or whole.topic not in found
        or whole.lead(whole.topic) < LEAD
    ):
        raise Doubt.of_request(found[role][0])
    del found[role]


def _forbids_its_verb(clause: Clause) -> bool:
    """An embedding hardly tells "do not cancel" from "do cancel", so the grammar is checked too."""
    if re.search(rf"(?i)\bnot {re.escape(verb(clause.topic).rstrip('e'))}\w?ing\b", clause.text):
        return len(clause.text.split()) <= 8 and not clause.worded_as_asking
    forbids = FORBIDDING.search(clause.text)
    words = re.findall(r"\w+", clause.text[forbids.end() :].lower()) if forbids else []
    # In a longer clause, what follows the refusal is often the real request.
    return verb(clause.topic) in words[:3] and len(words) <= 6


def _turns_down(clause: Clause, refusal: bool, found: Groups, judge: Judge) -> bool:
    role = clause.topic
    if role not in found or role == ASKS_A_QUESTION:
        return False
    if refusal:  # if it names a thing, it may well be another than the one asked about
        return not any(clause.names.values()) or any(c.names == clause.names for c in found[role])
    if not (forbids := FORBIDDING.search(clause.text)):
        return False
    own_verb = verb(role) in clause.text[forbids.end() :].lower().split()[:3]
    return clause in found[role] and (own_verb or role not in judge.asked_by_forbidding)
