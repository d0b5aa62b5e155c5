"""Faults of the machine, put in a line for the person who ran into them."""

from store.database import is_store_fault


def outage(error: Exception) -> str | None:
    """What failed, if it was the database or the disk rather than the code."""
    if not (is_store_fault(error) or isinstance(error, OSError)):
        return None
    cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
    what = "A file operation" if isinstance(error, OSError) else "The database"
    return (
        f"{what} failed: {cause}. Nothing stored is lost; once it is mended, a worker finishes what is due."
    )
