"""Stores finished runs as CSV, so that the suite can resume after an interruption."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

UNTRAINED_BUDGET = "untrained"
HEADER = "task,budget,seed,mean_return,std_return,diverged_episodes,steps,seconds,task_settings,flags\n"


@dataclass(frozen=True)
class RunKey:
    task: str
    budget: str  # A step count such as "250000", a duration such as "30s", or UNTRAINED_BUDGET.
    seed: int
    task_settings: bool = False
    flags: str = ""  # The extra arguments of `okra train`, quoted as for a shell.


@dataclass(frozen=True)
class RunResult:
    mean_return: float
    std_return: float
    diverged_episodes: int
    steps: int
    seconds: float


def make_untrained_key(task_name: str) -> RunKey:
    return RunKey(task_name, UNTRAINED_BUDGET, seed=0)


def parse_row(row: list[str]) -> tuple[RunKey, RunResult]:
    task, budget, seed, mean_return, std_return, diverged_episodes, steps, seconds, task_settings, flags = row
    return (
        RunKey(task, budget, int(seed), bool(int(task_settings)), flags),
        RunResult(float(mean_return), float(std_return), int(diverged_episodes), int(steps), float(seconds)),
    )


def format_row(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


class ResultFile:
    def __init__(self, path: Path) -> None:
        """Reads `path`, or creates it. Raises ValueError if it has other contents than results."""
        self._path = path
        self.results: dict[RunKey, RunResult] = {}
        text = path.read_text() if path.exists() else ""
        if text and not text.startswith(HEADER):
            raise ValueError(f"{path} is not a results file; expected the header {HEADER.strip()}")
        complete_text = text[: text.rfind("\n") + 1] or HEADER  # An interrupted append leaves a partial last line.
        for line_number, row in enumerate(csv.reader(io.StringIO(complete_text)), start=1):
            if line_number == 1 or not row:
                continue
            try:
                key, result = parse_row(row)
            except ValueError as error:
                raise ValueError(f"{path}:{line_number}: invalid row: {error}") from error
            self.results[key] = result
        if complete_text != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path = path.with_name(path.name + ".partial")
            temporary_path.write_text(complete_text)
            temporary_path.replace(path)

    def append_result(self, key: RunKey, result: RunResult) -> None:
        measurements = (result.mean_return, result.std_return, result.diverged_episodes, result.steps, result.seconds)
        with self._path.open("a") as file:
            file.write(format_row([key.task, key.budget, key.seed, *measurements, int(key.task_settings), key.flags]))
        self.results[key] = result
