"""Knowledge: the help centre's articles, a search to try, and the questions that it did not cover."""

import streamlit as st

from core.errors import Refused
from retrieval.articles import SUFFIXES
from ui.console.drawing import banner, draw, flash, pick
from ui.console.seat import Seat, remember
from ui.console.ticket import open_ticket

SHOWN = 100  # articles; the filter finds the others
DAYS = 90


def page(seat: Seat) -> None:
    parts = {"Articles": _articles, "Test search": _search, "Unanswered": _unanswered, "Upload": _upload}
    for tab, part in zip(st.tabs(list(parts), key="shelf", on_change="rerun"), parts.values(), strict=True):
        if tab.open:
            with tab:
                part(seat)


def _articles(seat: Seat) -> None:
    knowledge = seat.desk.knowledge
    for problem in knowledge.problems[:10]:
        banner("warn", str(problem))
    left, right = st.columns([1, 2.6], gap="medium")
    with left:
        wanted = st.text_input(
            "Filter", placeholder="Filter by title", label_visibility="collapsed"
        ).casefold()
        found = [each for each in knowledge.articles() if wanted in f"{each.title} {each.source}".casefold()]
        chosen = next((each for each in found if each.source == st.session_state.get("article")), None)
        chosen = chosen or next(iter(found), None)
        pick(
            "knowledge.articles",
            found,
            SHOWN,
            chosen,
            key="articles",
            then=lambda name: remember(article=name),
        )
    with right:
        if chosen:
            draw("knowledge.article", chosen, [] if chosen.internal else knowledge.passages(chosen.source))
        else:
            draw(
                "parts.empty",
                "No articles",
                "None matches." if wanted else "Upload your help centre to start.",
            )


def _search(seat: Seat) -> None:
    if question := st.text_input("Ask as a customer would", max_chars=2000).strip():
        draw("knowledge.found", seat.desk.quote(question), seat.desk.knowledge.search(question))


def _unanswered(seat: Seat) -> None:
    if groups := seat.desk.unanswered(DAYS):
        pick("knowledge.unanswered", groups, key="unanswered", then=open_ticket)
    else:
        draw("parts.empty", "No gaps", f"The help centre covered every question of the last {DAYS} days.")


def _upload(seat: Seat) -> None:
    state, knowledge = st.session_state, seat.desk.knowledge

    def add() -> None:
        if not state.files:
            raise Refused("Choose a file first.")
        added, refusals = 0, []
        for file in state.files:
            try:
                if not state.replace and (knowledge.folder / file.name).exists():
                    raise Refused(f"{file.name} is there already. Tick the box to replace it.")
                knowledge.add(file.name, file.getvalue())
                added += 1
            except Refused as refusal:
                refusals.append(str(refusal))
        flash("bad" if refusals else "good", " ".join([f"Added {added} to the help centre.", *refusals]))

    with st.form("upload", clear_on_submit=True, width=700):
        label = "Customers may be quoted anything in these files."
        st.file_uploader(label, SUFFIXES, accept_multiple_files=True, key="files")
        st.checkbox("Replace articles of the same name", key="replace")
        seat.submit("Add to the help centre", add, type="primary")
