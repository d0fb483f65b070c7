"""Trains and evaluates one run through the okra command."""

import json
import math
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from suite_results import UNTRAINED_BUDGET, RunKey, RunResult
from suite_tasks import Task

EVALUATION_STEPS = 30_000
DEFAULT_TIME_LIMIT = 1000  # The default of a task file.


class RunError(Exception):
    pass


def run_okra(okra: str, *arguments: str) -> str:
    """Returns the standard output. Raises RunError if the command fails."""
    process = subprocess.run([okra, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if process.returncode != 0:
        last_lines = "\n".join(process.stderr.splitlines()[-5:])
        raise RunError(f"okra {arguments[0]} exited with code {process.returncode}:\n{last_lines}")
    return process.stdout


def make_training_arguments(key: RunKey, task_file: Path) -> list[str]:
    if key.budget == UNTRAINED_BUDGET:  # A learner without actors saves its initial policy.
        return ["learner", str(task_file), "--max-time", "0"]
    budget = ["--max-time" if key.budget.endswith("s") else "--steps", key.budget]
    return ["train", str(task_file), *budget, "--seed", str(key.seed), *shlex.split(key.flags)]


def compute_episode_count(run_directory: Path) -> int:
    match = re.search(r"^time_limit: (\d+)$", (run_directory / "task.yaml").read_text(), re.MULTILINE)
    return max(1, EVALUATION_STEPS // (int(match[1]) if match else DEFAULT_TIME_LIMIT))


def measure_run(okra: str, task: Task, key: RunKey) -> RunResult:
    """Raises RunError."""
    with tempfile.TemporaryDirectory(prefix="okra-suite-") as directory:
        task_file, run_directory = Path(directory, f"{task.name}.yaml"), Path(directory, "run")
        base = json.dumps(str(task.path or task.name), ensure_ascii=False)
        task_file.write_text(f"extends: {base}\n" + ("" if key.task_settings else "without: [settings]\n"))
        start_time = time.monotonic()
        run_okra(okra, *make_training_arguments(key, task_file), "--out", str(run_directory))
        seconds = round(time.monotonic() - start_time, 2)
        episode_count = compute_episode_count(run_directory)
        evaluation = json.loads(run_okra(okra, "eval", str(run_directory), "--episodes", str(episode_count), "--json"))
    mean_return = float(evaluation["mean_return"])
    if not math.isfinite(mean_return):
        raise RunError(f"okra eval reported a mean return of {mean_return}; expected a finite number")
    return RunResult(
        mean_return=mean_return,
        std_return=float(evaluation["std_return"]),
        diverged_episodes=int(evaluation["diverged_episodes"]),
        steps=int(evaluation["trained_steps"]),
        seconds=seconds,
    )
