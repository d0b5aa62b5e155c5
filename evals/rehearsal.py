"""Throwaway desks. They keep the workspace and the model, and get no mailbox, database or secret."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from agent.model.endpoint import Endpoint
from core.findings import Rung
from core.settings import Settings
from deskhand.desk import Desk
from deskhand.workspace import Workspace

Models = Mapping[Rung, Endpoint]

_MODEL_SETTINGS = {
    "model", "strong_model", "model_timeout", "model_concurrency", "openai_base_url", "openai_api_key",
}  # fmt: skip
# A secret can have any name, so the variables that stay are listed: what libraries need to run and connect.
_HARMLESS = re.compile(
    r"PATH|HOME|USER(NAME|PROFILE)?|SYSTEMROOT|(LOCAL)?APPDATA|TMP(DIR)?|TEMP|TZ|LANG|LC_\w+|XDG_\w+|(COLOR)?TERM"
    r"|NO_COLOR|COLUMNS|\w+_NUM_THREADS|RUST_LOG|HF_(HOME|ENDPOINT|HUB_\w+)|SSL_CERT_\w+|\w+_CA_BUNDLE"
    r"|(HTTPS?|ALL|NO)_PROXY|PYTEST_CURRENT_TEST",
    re.IGNORECASE,
)


class Rehearsal:
    """Use `rehearse` to get one."""

    def __init__(self, settings: Settings, folder: Path, cache: Path) -> None:
        self._kept = settings.model_dump(include={"workspace", *_MODEL_SETTINGS})
        self._folder, self._cache = folder, cache
        self.parts = self._open(folder / "shared", None).parts  # no ticket ever reaches these
        self.parts.store.db.close()
        shutil.copytree(self.parts.home, folder / "empty")  # quicker to copy than to migrate again

    def hook(self, name: str) -> Any:
        """A name from the workspace's optional rehearsal.py."""
        return getattr(self.parts.workspace.module("rehearsal"), name, None)

    @contextmanager
    def desk(self, models: Models | None = None, *, home: Path | None = None) -> Iterator[Desk]:
        """A desk that has seen nothing, unless it is given a `home` that has."""
        fresh = None if home else shutil.copytree(self._folder / "empty", self._folder / uuid4().hex)
        desk = self._open(home or fresh, self.parts.models if models is None else models)
        desk.parts.borrow(self.parts)
        try:
            yield desk
        finally:
            desk.close()
            if fresh:
                shutil.rmtree(fresh)

    def _open(self, home: Path | None, models: Models | None) -> Desk:
        settings = Settings.isolated(**self._kept, home=home)
        return Desk(settings, models=models, rehearsal=True, cache=self._cache)


@contextmanager
def rehearse(settings: Settings, cache: Path | None = None) -> Iterator[Rehearsal]:
    """While it lasts the whole process is without its secrets, so never call it from a worker or the console."""
    cache = cache or home_of(settings) / "cache"  # derived from the workspace alone, and slow to build
    with _without_secrets(), TemporaryDirectory(prefix="deskhand-rehearsal-") as folder:
        rehearsal = Rehearsal(settings, Path(folder), cache)
        try:
            yield rehearsal
        finally:
            rehearsal.parts.close()


def home_of(settings: Settings) -> Path:
    return Workspace(settings.workspace).home(settings.home)


@contextmanager
def _without_secrets() -> Iterator[None]:
    """For a toolkit that reads the environment, or loads `.env`, by itself."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if not _HARMLESS.fullmatch(name)}
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"
    try:
        yield
    finally:
        os.environ.pop("PYTHON_DOTENV_DISABLED", None)
        os.environ.update(hidden)
