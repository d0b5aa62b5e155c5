"""Which actions wait for a person."""

from collections.abc import Sequence

from core.proposal import OWN_TOOLS, SEND_REPLY, Planned


def approval_reason(
    action: Planned, *, verified: bool, doubts: Sequence[str], stakes_limit: float
) -> str | None:
    """Why a person must approve this action, or None. Doubt can only add to what needs approval."""
    if action.tool == SEND_REPLY:
        return "Mail cannot be called back."
    if action.tool not in OWN_TOOLS:
        if not action.undoable:
            return "It cannot be undone."
        if not action.stakes <= stakes_limit:
            return "The stakes are high."
        if not verified:
            return "The sender could not be verified."
    return doubts[0] if doubts else None
