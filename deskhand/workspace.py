"""A workspace: the folder that holds everything particular to one business."""

import hashlib
import shutil
import sys
import tomllib
import traceback
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from platformdirs import user_data_path
from pydantic import ValidationError

from core.errors import SetupError
from deskhand.config import Config

T = TypeVar("T")
TEMPLATES = Path(__file__).with_name("workspaces")
DEMO = TEMPLATES / "shop"
OWNER = "owner"  # a file in a home
_sound: set[Path] = set()  # a process imports a workspace's code once, so it checks it once


class Workspace:
    def __init__(self, folder: Path | None) -> None:
        self.folder = (folder or DEMO).expanduser().resolve()
        if not (self.folder / "desk.toml").is_file():
            raise SetupError(
                f"{self.folder} is not a workspace: it has no desk.toml. Make one with `deskhand init`."
            )

    def home(self, chosen: Path | None) -> Path:
        """Where state is kept: in the chosen folder, or else in one that is named after the workspace's path."""
        if chosen:
            return chosen.expanduser().resolve()
        homes = user_data_path("deskhand").resolve()
        if self.folder == DEMO.resolve():
            return homes / f"{self.folder.name}-demo"
        if not (home := homes / f"{self.folder.name}-{self._mark}").exists():
            self._refuse_if_moved(homes, home)
        return home

    def claim(self, home: Path) -> None:
        """Note in a home whose it is, so that the workspace is known again if it moves."""
        file, owner = home / OWNER, f"{self.config.address}\n{self.folder}"
        if not self.config.has_placeholder_address and not (
            file.exists() and file.read_text("utf-8") == owner
        ):
            file.write_text(owner, "utf-8")

    def _refuse_if_moved(self, homes: Path, new: Path) -> None:
        """An empty desk in place of the old one would leave its queue behind, and skip the mail in between."""
        for file in homes.glob(f"*/{OWNER}"):
            address, _, folder = file.read_text("utf-8").partition("\n")
            if address == self.config.address and not Path(folder).exists():
                raise SetupError(
                    f"The desk of {address} was in {folder}, and its tickets are in {file.parent}. "
                    f"Rename that folder to {new} to carry on with them, or delete it to start afresh."
                )

    @cached_property
    def config(self) -> Config:
        file = self.folder / "desk.toml"
        try:
            return Config.model_validate(tomllib.loads(file.read_text("utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise SetupError(f"{file}: {error}") from None
        except ValidationError as error:
            problem = error.errors()[0]
            cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
            raise SetupError(f"{file}: {'.'.join(map(str, problem['loc']))}: {cause}") from None

    def check(self) -> None:
        """Raise every mistake in the tools and procedures at once."""
        if self.folder not in _sound:
            from deskhand.inspection import inspect_workspace

            if found := list(inspect_workspace(self)):
                raise SetupError("\n".join(found))
            _sound.add(self.folder)

    @property
    def loaded_files(self) -> list[Path]:
        """toolkit.py, and the workspace's other Python files that have been imported."""
        ours = [each for name, each in sys.modules.copy().items() if name.startswith(f"{self._package}.")]
        return sorted(Path(file) for each in ours if (file := getattr(each, "__file__", None)))

    def declared(self, kind: type[T]) -> list[T]:
        """The tools or procedures at the top level of toolkit.py, alone or in lists."""
        values = [value for name, value in vars(self._toolkit).items() if not name.startswith("_")]
        flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
        return list({id(item): item for item in flat if isinstance(item, kind)}.values())

    def hook(self, name: str) -> Any:
        """One of toolkit.py's optional functions, such as `connect` or `identify`."""
        return getattr(self._toolkit, name, None)

    @cached_property
    def _toolkit(self) -> ModuleType:
        return self.module("toolkit")

    def module(self, stem: str) -> ModuleType:
        """One of the workspace's Python files, or an empty module if it has none of that name."""
        from importlib import import_module

        file = self.folder / f"{stem}.py"
        if not file.exists():
            return ModuleType(stem)
        # The folder becomes a package, so that toolkit.py can say `from .records import ...`.
        sys.modules.setdefault(self._package, ModuleType(self._package)).__path__ = [str(self.folder)]
        try:
            return import_module(f"{self._package}.{stem}")
        except Exception as error:
            raise SetupError(self._explain(error, file)) from None

    def _explain(self, error: Exception, file: Path) -> str:
        if isinstance(error, SyntaxError):
            return f"{error.filename}, line {error.lineno}: {error.msg}."
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if Path(frame.filename).is_relative_to(self.folder)]
        where = f"{ours[-1].filename}, line {ours[-1].lineno}" if ours else str(file)
        if isinstance(error, ImportError) and (self.folder / f"{error.name}.py").exists():
            return (
                f"{where}: a file of the workspace is imported with a dot: `from .{error.name} import ...`."
            )
        return f"{where}: {error if isinstance(error, SetupError) else f'{type(error).__name__}: {error}'}"

    @property
    def _package(self) -> str:
        return f"workspace_{self._mark}"

    @property
    def _mark(self) -> str:
        return hashlib.sha256(bytes(self.folder)).hexdigest()[:8]


def create(folder: Path, template: str) -> None:
    """Start a workspace as a copy of one that ships with Deskhand."""
    known = sorted(path.parent.name for path in TEMPLATES.glob("*/desk.toml"))
    if template not in known:
        raise SetupError(f"There is no template {template!r}. Choose from: {', '.join(known)}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SetupError(f"{folder} is not empty. Name a new folder.")
    try:
        shutil.copytree(
            TEMPLATES / template, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__*")
        )
        (folder / "knowledge").mkdir(exist_ok=True)
    except OSError as error:
        raise SetupError(f"Cannot write {folder} ({error.strerror or error}). Name another folder.") from None
