"""One model behind an OpenAI-compatible endpoint: a request, its faults, and its price."""

import time
from collections.abc import Callable
from functools import cached_property
from threading import Semaphore
from typing import TYPE_CHECKING, Any

from core.budget import Price
from core.errors import Failed, Transient
from core.settings import Settings, is_local

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat import ChatCompletion


class Endpoint:
    def __init__(
        self, name: str, connect: Callable[[], "OpenAI"], *, price: Price | None = None, concurrency: int = 32
    ) -> None:
        self.name, self._connect, self._price = name, connect, price
        self.places = Semaphore(1 if is_local(name) else concurrency)  # hold one to make a request
        self._quiet_until = 0.0  # one ticket's Retry-After holds for all of them

    @classmethod
    def named(cls, name: str, settings: Settings, price: Price | None = None) -> "Endpoint":
        def connect() -> "OpenAI":
            if is_local(name):
                from agent.model.local_model import local_client

                return local_client(name)
            from openai import OpenAI

            key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "none"
            return OpenAI(
                base_url=settings.openai_base_url, api_key=key, timeout=settings.model_timeout, max_retries=0
            )

        return cls(name, connect, price=price, concurrency=settings.model_concurrency)

    @cached_property
    def client(self) -> "OpenAI":
        return self._connect()

    def hold_off(self) -> None:
        """Raise Transient, without a request, while the server has asked us to stay away."""
        if (wait := self._quiet_until - time.monotonic()) > 0:
            raise Transient(f"{self.name} is rate-limited", wait)

    def complete(self, **request: Any) -> "ChatCompletion":
        """One request. Errors leave out the server's words, which may quote the prompt."""
        import openai

        # A hosted model may think at length before it answers; one on two cores has to be brief.
        longest = 400 if is_local(self.name) else 4000
        try:
            completion: ChatCompletion = self.client.chat.completions.create(
                model=self.name, max_completion_tokens=longest, store=False, **request
            )
            return completion
        except openai.APIConnectionError as error:
            how = "in time" if isinstance(error, openai.APITimeoutError) else "at all"
            raise Transient(f"{self.name} did not answer {how}") from None
        except openai.APIStatusError as error:
            fault = f"{self.name} answered HTTP {error.status_code}" + (
                f" ({error.code})" if error.code else ""
            )
            if "insufficient_quota" in (error.type, error.code) or error.status_code not in _PASSING:
                raise Failed(fault) from None
            wait = _retry_after(error.response.headers.get("retry-after"))
            self._quiet_until = time.monotonic() + wait
            raise Transient(fault, wait) from None

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float:
        """In dollars. A model that neither the workspace nor the price list knows costs nothing."""
        if self._price:
            return (prompt_tokens * self._price.input + completion_tokens * self._price.output) / 1e6
        if is_local(self.name):
            return 0
        from genai_prices import Usage, calc_price

        try:
            usage = Usage(input_tokens=prompt_tokens, output_tokens=completion_tokens)
            return float(calc_price(usage, self.name).total_price)
        except LookupError:
            return 0


_PASSING = {408, 409, 429, *range(500, 600)}


def _retry_after(header: str | None) -> float:
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    try:
        return Retry().parse_retry_after(header) if header else 0
    except InvalidHeader:
        return 0
