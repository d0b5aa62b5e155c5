"""The retry rules, for models, tools and mail alike."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_random_exponential

from core.errors import Transient

T = TypeVar("T")

REPAIRS = 2  # how often invalid model output is asked for again, with the error
TRANSIENT_ATTEMPTS = 3
CRASHES = 3  # a message that stops its worker this often is handed off
RULE_REFUSALS = 2  # a model that breaks one tool's rule this often has the turn handed off
TOOL_FAILURES = 2
LONGEST_WAIT = 30  # seconds; a server that asks for more counts as down
_backoff = wait_random_exponential(multiplier=0.2, max=2)


def with_retries(call: Callable[[], T], on_retry: Callable[[], None] = lambda: None) -> T:
    """Try again after a Transient fault. `on_retry` charges the turn's cap, and may raise."""

    def wait(state: RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
        return (asked or 0) + _backoff(state)

    return Retrying(
        retry=retry_if_exception(lambda e: isinstance(e, Transient) and (e.retry_after or 0) <= LONGEST_WAIT),
        stop=stop_after_attempt(TRANSIENT_ATTEMPTS),
        wait=wait,
        before_sleep=lambda _: on_retry(),
        reraise=True,
    )(call)
