"""The two ways to hold a desk back: the pause switch, which all its processes share, and shadow mode."""

from core.errors import Refused
from store.store import Store

SHADOW = "The desk is in shadow mode, so it changes nothing. Unset DESKHAND_SHADOW to let it act."


class Switches:
    def __init__(self, store: Store, *, shadow: bool) -> None:
        self._store, self.shadow = store, shadow

    def pause(self, reviewer: str) -> None:
        """Mail is still stored, but no turn and no action starts. One in flight finishes."""
        self._store.marks.set("paused", reviewer.strip() or "Someone")

    def resume(self) -> None:
        self._store.marks.delete("paused")
        for ticket in self._store.tickets.due(by=None):
            self._store.tickets.wake(ticket)

    def paused_by(self) -> str | None:
        return self._store.marks.get("paused")

    def held(self) -> str | None:
        """Why nothing outside the desk may be changed now, or None."""
        if reviewer := self.paused_by():
            return f"{reviewer} paused the desk. Run `deskhand resume` to carry on."
        return SHADOW if self.shadow else None

    def require_live(self) -> None:
        if reason := self.held():
            raise Refused(reason)
