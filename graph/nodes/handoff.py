from core.voice import cited
from graph.context import Services
from graph.state import State, Update


def handoff(state: State, services: Services) -> Update:
    """Give the ticket to a person, with all that was found and the best draft so far."""
    assert state.handoff
    findings, voice = state.findings, services.voice
    answers = services.verifier.supported(state.answers, findings) + ([state.guess] if state.guess else [])
    # Reports of actions are left out: nothing will carry those actions out now.
    sayable = [answer for answer in answers if not answer.actions]
    body = voice.body(sayable)
    draft = body and voice.reply(body, cited(sayable, findings.evidence), findings.customer, findings.channel)
    topic = next((request.topic for request in state.requests), None)
    services.journal.hand_off(findings, state.handoff, answers=answers, draft=draft or None, topic=topic)
    return {}
