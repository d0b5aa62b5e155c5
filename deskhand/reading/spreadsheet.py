"""Tickets as a spreadsheet. In a CSV file a customer's "=1+1" would be a formula; here each cell has a type."""

from collections.abc import Iterable
from io import BytesIO

from deskhand.reading.tickets import Listed

COLUMNS = ("id", "channel", "customer", "subject", "opening", "topic", "state", "outcome", "reason", "owner")


def spreadsheet(tickets: Iterable[Listed]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Tickets")

    def text(value: str | None) -> object:
        # XML cannot hold most control characters.
        cell = WriteOnlyCell(sheet, "".join(c if c.isprintable() else " " for c in value or ""))
        cell.data_type, cell.quotePrefix = "s", True  # the prefix keeps it text when someone edits it
        return cell

    sheet.append(["opened (UTC)", *COLUMNS])
    for ticket in tickets:
        opened = ticket.created_at.replace(tzinfo=None, microsecond=0)
        sheet.append([opened, *(text(getattr(ticket, column)) for column in COLUMNS)])
    book.save(file := BytesIO())
    return file.getvalue()
