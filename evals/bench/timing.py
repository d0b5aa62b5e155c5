"""A measured figure, and the installed command run on a benchmark's home."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    target: float | None = None  # the most that it may be

    @property
    def holds(self) -> bool:
        return self.target is None or self.value < self.target


def seconds(work: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    taken = []
    for each in inputs:
        began = time.perf_counter()
        work(each)
        taken.append(time.perf_counter() - began)
    return taken


def command(home: Path, *args: object, **options: Any) -> "subprocess.Popen[str]":
    """None of the caller's settings reach it."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("DESKHAND_", "OPENAI_", "LANGFUSE_"))}
    words = [str(Path(sys.executable).with_name("deskhand")), *map(str, args)]
    return subprocess.Popen(
        words, env=env | {"DESKHAND_HOME": str(home)}, cwd=home, text=True, stdout=subprocess.PIPE, **options
    )


def peak_megabytes(home: Path, *args: object) -> float:
    with command(home, *args) as process:
        assert process.stdout
        process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
