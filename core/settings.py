"""Settings, from the environment or a `.env` file. `.env.example` describes each."""

import os
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Self, cast

from dotenv import dotenv_values
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.errors import SetupError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DESKHAND_", env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True
    )

    workspace: Path | None = None
    home: Path | None = None
    database_url: SecretStr | None = None

    model: str | None = None
    strong_model: str | None = None
    model_timeout: float = Field(120, gt=0)
    model_concurrency: int = Field(32, ge=1)
    openai_base_url: str | None = Field(None, validation_alias="openai_base_url")
    openai_api_key: SecretStr | None = Field(None, validation_alias="openai_api_key")

    imap_url: str | None = None
    smtp_url: str | None = None
    mail_password: SecretStr | None = None
    oauth_token_url: str | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: SecretStr | None = None
    oauth_refresh_token: SecretStr | None = None
    mail_ca_file: Path | None = None
    smtp_files_sent: bool | None = None
    backfill_since: date | None = None
    trusted_receiver: str | None = None
    shadow: bool = False

    reviewers: str = ""
    console_url: str | None = None
    oidc_metadata_url: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    proxy_header: str | None = None
    proxy_address: str = "127.0.0.1"

    langfuse_public_key: str | None = Field(None, validation_alias="langfuse_public_key")
    langfuse_secret_key: SecretStr | None = Field(None, validation_alias="langfuse_secret_key")
    # LANGFUSE_HOST is the older name: ignoring it would send a self-hoster's traces to the cloud.
    langfuse_base_url: str = Field(
        "https://cloud.langfuse.com", validation_alias=AliasChoices("langfuse_base_url", "langfuse_host")
    )
    trace_text: bool = False

    @field_validator("database_url")
    @classmethod
    def _is_postgres(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("it must start with postgresql://, or be unset for SQLite")
        return url

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Read the settings; a bad one is a SetupError that names its variable."""
        cls._refuse_unknown(overrides)
        cls._refuse_misspelt()
        try:
            return cls(**overrides)
        except ValidationError as error:
            problem = error.errors()[0]
            name = f"DESKHAND_{str(problem['loc'][0]).upper()}" if problem["loc"] else "A setting"
            raise SetupError(f"{name} is wrong: {problem['msg'].removeprefix('Value error, ')}") from None

    @classmethod
    def _refuse_unknown(cls, keywords: Iterable[str]) -> None:
        if unknown := sorted(set(keywords) - set(cls.model_fields)):
            raise SetupError(f"There is no setting `{unknown[0]}`. docs/settings.md lists them.")

    @classmethod
    def _refuse_misspelt(cls) -> None:
        """DESKHAND_SHADDOW would run live. A variable that is like no setting may be a toolkit's own."""
        own = [name for name, field in cls.model_fields.items() if not field.validation_alias]
        file = cast(str | None, cls.model_config["env_file"])
        for variable in (*os.environ, *(dotenv_values(file) if file else ())):
            prefix, _, name = variable.lower().partition("_")
            if prefix == "deskhand" and name not in own:
                if name in cls.model_fields:
                    raise SetupError(f"There is no setting {variable}. Did you mean {name.upper()}?")
                for meant in get_close_matches(name, own, n=1, cutoff=0.8):
                    raise SetupError(
                        f"There is no setting {variable}. Did you mean DESKHAND_{meant.upper()}?"
                    )

    @classmethod
    def isolated(cls, **values: Any) -> Self:
        """Defaults plus `values`, with nothing from the environment: what rehearsals run on."""
        cls._refuse_unknown(values)
        return cls.model_validate(cls.model_construct().model_dump() | values)


def is_local(model: str) -> bool:
    """Whether the model runs in this process."""
    return model.partition(":")[0] == "local"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
