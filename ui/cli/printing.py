"""Turn records, for people or as JSON Lines."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from deskhand.reading.records import TurnRecord

COLOURS = {
    "handoff": "yellow",
    "clarify": "cyan",
    "act": "magenta",
    "answer": "green",
    "file": "bright_black",
}


def plain(text: str, style: str = "") -> "Text":
    """Outside text for a terminal: no markup, and no control characters."""
    from rich.text import Text

    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text), style)


def print_record(record: "TurnRecord", as_json: bool) -> None:
    if as_json:
        print(record.model_dump_json(ensure_ascii=True), flush=True)
        return
    from rich.console import Console, Group
    from rich.padding import Padding
    from rich.panel import Panel

    colour = COLOURS.get(record.outcome or "", "white")
    text = " ".join(record.text.split())
    lines: list[Text | Padding] = [
        plain(text[:300] + "…" * (len(text) > 300), "italic"),
        plain(record.reason, colour),
    ]
    if record.attachments:
        lines.append(plain(f"attached: {', '.join(each.name for each in record.attachments)}", "dim"))
    if record.outcome == "act" and not record.verified:
        lines.append(plain("The sender could not be verified.", "yellow"))
    if said := record.reply or record.draft:
        lines.append(Padding(plain(said if record.reply else f"Draft:\n{said}"), (1, 2)))
    lines += [plain(f"{a.id}  {a.status:<9} {a.preview}  {a.note}".strip()) for a in record.actions]
    lines += [plain(f"unsure: {signal.note}", "yellow") for signal in record.signals if signal.band != "sure"]
    if record.citations:
        lines.append(plain(f"cites {', '.join(citation.id for citation in record.citations)}", "dim"))
    calls = (
        f" ({record.model_calls} model calls, {record.prompt_tokens} prompt tokens)"
        if record.model_calls
        else ""
    )
    lines.append(plain(" > ".join(record.path) + calls, "dim"))
    if record.proposal:
        lines.append(
            plain(
                f"Waiting: deskhand approve {record.proposal}, or deskhand reject {record.proposal}", "bold"
            )
        )
    title = " · ".join(filter(None, (record.ticket, record.outcome, record.customer, record.source)))
    Console().print(Panel(Group(*lines), title=plain(title), title_align="left", border_style=colour))
