"""Try everything that the desk depends on, for real. Nothing is sent to a customer, and no mail is moved."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from core.errors import DeskError, SetupError
from core.settings import Settings, is_local
from deskhand.health.checks import Check, Health
from deskhand.parts import Parts

if TYPE_CHECKING:
    from agent.model.endpoint import Endpoint

_READY = {
    "type": "object",
    "properties": {"ready": {"type": "boolean"}},
    "required": ["ready"],
    "additionalProperties": False,
}


def examine(settings: Settings | None = None) -> Iterator[Check]:
    """One check for each dependency. A failure does not stop those after it."""
    settings = settings or Settings.load()
    try:
        parts, fault = Parts(settings), None
    except SetupError as error:
        # If the database is not what failed, this raises the same error again.
        parts, fault = Parts(settings.model_copy(update={"database_url": None})), str(error)
    with closing(parts):
        kind = "PostgreSQL" if settings.database_url else f"SQLite in {parts.home}"
        yield Check(name="database", ok=not fault, detail=fault or kind)
        yield from check_services(parts)
        if not fault:
            health = Health(parts)
            yield from (health.switches(), health.queue(), health.tickets())


def check_services(parts: Parts) -> Iterator[Check]:
    yield _tried("workspace", lambda: f"{parts.workspace.folder}, with {len(parts.toolkit.tools)} tools")
    yield _tried("mailbox", lambda: _mailbox(parts))
    yield _tried("sending", lambda: _sending(parts))
    for rung, model in parts.models.items():
        yield _tried(f"{rung} model", partial(_model, model))
    if not parts.models:
        yield Check(name="model", ok=True, detail="none is set, so the floor and people do the work")
    yield _tried("index", lambda: _index(parts))
    yield _tried("examples", lambda: _examples(parts))
    yield _tried("langfuse", parts.tracer.check)


def _tried(name: str, attempt: Callable[[], str]) -> Check:
    try:
        return Check(name=name, ok=True, detail=attempt())
    except Exception as error:
        detail = str(error) if isinstance(error, DeskError) else f"{type(error).__name__}: {error}"
        return Check(name=name, ok=False, detail=detail)


def _mailbox(parts: Parts) -> str:
    found = parts.mailbox.check()
    if parts.settings.imap_url and not parts.settings.trusted_receiver:
        return f"{found}; no sender counts as verified until DESKHAND_TRUSTED_RECEIVER is set"
    return found


def _sending(parts: Parts) -> str:
    found, address = parts.sender.check(), parts.workspace.config.address
    if parts.settings.smtp_url and parts.workspace.config.has_placeholder_address:
        raise SetupError(f"{found} works, but replies would come from {address}. Set `address` in desk.toml.")
    return f"{found}, as {address}"


def _model(model: "Endpoint") -> str:
    try:
        completion = model.complete(
            messages=[{"role": "user", "content": 'Answer with the JSON {"ready": true}.'}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "ready", "strict": True, "schema": _READY},
            },
        )
        json.loads(completion.choices[0].message.content or "")["ready"]
    except SetupError:
        raise
    except DeskError as error:
        raise SetupError(f"{error}. Check the model's name, OPENAI_BASE_URL and OPENAI_API_KEY.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SetupError(
            f"{model.name} did not keep to a JSON schema. Use a model and server that support structured output."
        ) from None
    free = not (is_local(model.name) or model.cost(1, 1))
    advice = "; it has no price, so the dollar budget is off until desk.toml gives one" if free else ""
    return f"{model.name} answers in a JSON schema{advice}"


def _index(parts: Parts) -> str:
    knowledge = parts.knowledge
    knowledge.refresh()
    if problems := knowledge.problems:
        raise SetupError(f"{' '.join(map(str, problems[:5]))} The other files are indexed.")
    if not (articles := knowledge.articles()):
        raise SetupError(
            f"There are no articles, so every question goes to a person. Add some to {knowledge.folder}."
        )
    knowledge.search(articles[0].title)
    linked = parts.workspace.config.voice.article_url or any(article.url for article in articles)
    advice = "" if linked else "; replies name sources without a link until `article_url` is set in desk.toml"
    return f"{len(articles)} articles{advice}"


def _examples(parts: Parts) -> str:
    parts.triage.classify("Hello")
    return "they load, and the classifier is trained"
