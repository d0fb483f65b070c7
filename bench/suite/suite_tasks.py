"""The suite's tasks, with their reference returns and default budgets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Task:
    name: str
    group: str
    reference_return: float | None  # The return whose normalised score is 1.
    default_steps: int = 1_000_000
    path: Path | None = None  # It is None for a built-in task.


DMC_NAMES = (
    "dmc-cartpole-swingup",
    "dmc-cartpole-swingup-sparse",
    "dmc-acrobot-swingup",
    "dmc-pendulum-swingup",
    "dmc-cup-catch",
    "dmc-finger-spin",
    "dmc-reacher-hard",
    "dmc-cheetah-run",
    "dmc-hopper-hop",
    "dmc-walker-run",
)
BUILT_IN_TASKS = (
    *(Task(name, "dmc", 1000, default_steps=250_000) for name in DMC_NAMES),
    Task("HalfCheetah-v5", "gymnasium", 7500),
    Task("Hopper-v5", "gymnasium", 3500),
    Task("Walker2d-v5", "gymnasium", 4800),
    Task("Ant-v5", "gymnasium", 5200),
    Task("Swimmer-v5", "gymnasium", 330),
    Task("Reacher-v5", "gymnasium", -4.1),
    Task("Pusher-v5", "gymnasium", -23.4),
    Task("InvertedPendulum-v5", "gymnasium", 1000),
    Task("InvertedDoublePendulum-v5", "gymnasium", 9300),
    Task("Humanoid-v5", "gymnasium", 6000, default_steps=2_000_000),
    Task("HumanoidStandup-v5", "gymnasium", 127_871),
    Task("Arm", "okra", -0.7),
    Task("Quadruped", "okra", 794),
    Task("Rooms", "okra", 89.4),
)
GROUPS = ("all", *dict.fromkeys(task.group for task in BUILT_IN_TASKS))


def parse_task_file(selector: str) -> Task:
    """Parses FILE.yaml or FILE.yaml=REFERENCE. Raises ValueError."""
    path_text, reference = selector, None
    if not selector.endswith((".yaml", ".yml")):
        path_text, _, reference_text = selector.rpartition("=")
        if not path_text.endswith((".yaml", ".yml")):
            names = ", ".join([*GROUPS, *(task.name for task in BUILT_IN_TASKS)])
            raise ValueError(f"unknown task '{selector}'; expected FILE.yaml[=REFERENCE] or one of {names}")
        try:
            reference = float(reference_text)
        except ValueError:
            reference = math.nan
        if not math.isfinite(reference):
            raise ValueError(f"the reference return of {path_text} is '{reference_text}'; expected a finite number")
    path = Path(path_text).absolute()
    if not path.is_file():
        raise ValueError(f"the task file {path_text} does not exist")
    if any(task.name == path.stem for task in BUILT_IN_TASKS):
        raise ValueError(f"{path_text} has the name of the built-in task {path.stem}; rename the file")
    return Task(path.stem, "files", reference, path=path)


def select_tasks(selectors: Sequence[str]) -> list[Task]:
    """Resolves group names, task names and task files, without duplicates. Raises ValueError."""
    tasks: dict[str, Task] = {}
    for selector in selectors:
        matches = [task for task in BUILT_IN_TASKS if selector in ("all", task.group, task.name)]
        for task in matches or [parse_task_file(selector)]:
            if tasks.setdefault(task.name, task) != task:
                raise ValueError(f"two different tasks are named '{task.name}'; results are stored by name")
    return list(tasks.values())
