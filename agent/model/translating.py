"""A reply in the customer's language. It is checked in the help centre's language first, then translated."""

from agent.figures import same_figures
from agent.model.ladder import Ladder, Reasoned
from core.confidence import Signal
from core.findings import Findings


class Translation(Reasoned):
    text: str


def translate(body: str, language: str, ladder: Ladder, findings: Findings) -> str:
    text = ladder.ask(findings, Translation, "translate", reply=body, language=language[:40]).text
    if faithful := bool(text.strip()) and same_figures(body, text):
        note = "The reply was translated by the model; only its figures could be checked."
    else:
        note = "The translation changed a figure, so the reply is not in the customer's language."
    findings.signals.append(Signal(name="grounding", band="middling", note=note))
    return text if faithful else body
