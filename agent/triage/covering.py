"""When one request makes another needless: what arrived broken need not also be sent back."""

import re

from agent.triage.judging import Judge
from agent.triage.roles import ASKS, HINT, LEAD, Clause, Doubt, Groups, firm

_POINTS_BACK = re.compile(r"(?i)\b(?:it|them|that one|those)\b")


def covers(role: str, other: str, judge: Judge) -> bool:
    return other.removeprefix(ASKS) in judge.topics.covers.get(role.removeprefix(ASKS), ())


def heed_hints(said: list[Clause], found: Groups, judge: Judge) -> None:
    """Remarks that name no topic by themselves may add up to a request that covers one already found."""
    for role in sorted({clause.topic for clause in said} - set(found)):
        covered = next((other for other in found if covers(role, other, judge)), None)
        if not covered:
            continue
        bare = _bare(covered, judge)
        hints = [c for c in said if c.topic == role and c.hints and (bare or c.role == role)]
        if not hints:
            continue
        whole = judge.together(hints + found[covered])
        alone = judge.together(hints) if bare else whole
        if (
            _bears_out(whole, role)
            and alone.share(role) >= HINT
            and alone.lead(role, over_requests_only=True) >= LEAD
        ):
            found[role] = hints
        elif whole.share(role) >= HINT and len(hints) > 1:
            raise Doubt(f"This may change what is asked: “{hints[0].text}”")


def fold_covered(body: list[Clause], found: Groups, judge: Judge) -> None:
    """Make each covered request part of the one that covers it, if the two are about the same thing."""
    for covered in list(found):
        clauses = _with_its_subject(found[covered], body)
        fitting = (r for r in found if covers(r, covered, judge) and _same_thing(clauses, found[r], r))
        if not (role := next(fitting, None)):
            continue
        if not _bare(covered, judge) and _names_its_own(covered, found[covered], found[role]):
            raise Doubt.of_request(found[covered][0])
        # A passing remark does not overrule a plain request unless the two, read together, bear it out.
        if not firm(role, found[role]) and not _bears_out(judge.together(found[role] + found[covered]), role):
            raise Doubt(f"This may change what is asked: “{found[role][0].text}”")
        found[role] += found.pop(covered)


def _bears_out(whole: Clause, role: str) -> bool:
    return whole.share(role) >= HINT - LEAD / 2


def _bare(role: str, judge: Judge) -> bool:
    """A request that covers no other says little by itself, so less is needed to make it more exact."""
    return not judge.topics.covers.get(role.removeprefix(ASKS))


def _with_its_subject(clauses: list[Clause], body: list[Clause]) -> list[Clause]:
    """In "The hat is fine. Still, it has to go back", the request is about what was last named."""
    first = next((at for at, clause in enumerate(body) if clause in clauses), 0)
    if not first or _names(clauses):
        return clauses
    if not body[first - 1].text.endswith((".", "!", "?")):
        return [body[first - 1], *clauses]
    named = [clause for clause in body[:first] if _names([clause])]
    return named[-1:] + clauses if _POINTS_BACK.search(body[first].text) else clauses


def _names_its_own(role: str, covered: list[Clause], covering: list[Clause]) -> bool:
    """A command that names a record, beside a report that names only a thing, may be on another matter."""
    mine, theirs = _names([clause for clause in covered if clause.commands(role)]), _names(covering)
    return bool(mine and theirs and not mine.keys() & theirs.keys())


def _same_thing(covered: list[Clause], covering: list[Clause], role: str) -> bool:
    mine, theirs = _names(covered), _names(covering)
    if kinds := mine.keys() & theirs.keys():
        return all(any(a in b or b in a for a in mine[kind] for b in theirs[kind]) for kind in kinds)
    # One names a record and the other a thing. If both also ask, they may well be two matters.
    return not (mine and theirs and any(c.worded_as_asking or c.commands(role) for c in covering))


def _names(clauses: list[Clause]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {}
    for clause in clauses:
        for kind, found in clause.names.items():
            names.setdefault(kind, set()).update(found)
    return {kind: found for kind, found in names.items() if found}
