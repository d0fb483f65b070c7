"""Trains and evaluates each task with each seed, and reports the returns and their aggregates.

Each finished run is appended to the results file. A run that the file already has is not repeated.
"""

import argparse
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from suite_report import format_report, format_return
from suite_results import ResultFile, RunKey, make_untrained_key
from suite_runner import RunError, measure_run
from suite_tasks import GROUPS, Task, select_tasks


def parse_scaled_number(text: str, multipliers: Mapping[str, int]) -> Decimal:
    """Returns 0 if `text` is not a number with an optional suffix from `multipliers`."""
    match = re.fullmatch(rf"(\d+(?:\.\d+)?(?:e\d\d?)?)([{''.join(multipliers)}]?)", text)
    return Decimal(match[1]) * multipliers.get(match[2], 1) if match else Decimal(0)


def parse_step_budget(text: str) -> str:
    steps = parse_scaled_number(text, {"k": 10**3, "M": 10**6, "G": 10**9})
    if steps < 1 or steps != int(steps):
        raise argparse.ArgumentTypeError(f"got '{text}'; expected a positive step count such as 250k or 1M")
    return str(int(steps))


def parse_time_budget(text: str) -> str:
    seconds = parse_scaled_number(text, {"s": 1, "m": 60, "h": 3600})
    if seconds <= 0:
        raise argparse.ArgumentTypeError(f"got '{text}'; expected a positive duration such as 30, 30s or 2m")
    return f"{seconds.normalize():f}s"


def parse_seeds(text: str) -> list[int]:
    if not re.fullmatch(r"\d+([, ]\d+)*", text):
        raise argparse.ArgumentTypeError(f"got '{text}'; expected non-negative integers such as 1,2,3")
    return list(dict.fromkeys(int(seed) for seed in re.split("[, ]", text)))


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run bench suite",
        usage="%(prog)s [TASK...] [OPTIONS] [-- FLAG...]",
        description=__doc__,
        epilog="Each FLAG after -- is passed to `okra train`.",
    )
    task_help = f"a group ({', '.join(GROUPS)}), a built-in task, or FILE.yaml[=REFERENCE_RETURN] [all]"
    parser.add_argument("selectors", nargs="*", metavar="TASK", help=task_help)
    parser.add_argument("--seeds", type=parse_seeds, default=[1, 2, 3], metavar="S,...", help="[1,2,3]")
    budget = parser.add_mutually_exclusive_group()
    step_help = "steps for each run [dmc: 250k, Humanoid-v5: 2M, others: 1M]"
    budget.add_argument("--steps", dest="budget", type=parse_step_budget, metavar="N", help=step_help)
    budget.add_argument("--max-time", dest="budget", type=parse_time_budget, metavar="TIME", help="time for each run")
    parser.add_argument("--task-settings", action="store_true", help="keep each task's own settings [remove them]")
    parser.add_argument("--okra", default="okra", metavar="BINARY", help="the okra to run [this build's]")
    parser.add_argument("--results", type=Path, default=Path("runs/suite.csv"), metavar="CSV", help="[runs/suite.csv]")
    parser.add_argument("--report-only", action="store_true", help="report the stored results, and run nothing")
    separator_index = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_intermixed_args(arguments[:separator_index])
    options.flags = shlex.join(arguments[separator_index + 1 :])
    return options


def measure_missing_runs(okra: str, keys_by_task: Mapping[Task, Sequence[RunKey]], result_file: ResultFile) -> int:
    """Returns the number of failed runs. Each seed runs on every task before the next seed starts."""
    schedule = [(task, make_untrained_key(task.name)) for task in keys_by_task]
    for seed_keys in zip(*keys_by_task.values(), strict=True):
        schedule += zip(keys_by_task, seed_keys, strict=True)
    pending = [(task, key) for task, key in schedule if key not in result_file.results]
    failure_count = 0
    for number, (task, key) in enumerate(pending, start=1):
        label = f"[{number}/{len(pending)}] {task.name}, budget {key.budget}, seed {key.seed}"
        try:
            result = measure_run(okra, task, key)
        except RunError as error:
            failure_count += 1
            print(f"{label}: {error}", file=sys.stderr)
            continue
        result_file.append_result(key, result)
        print(f"{label}: return {format_return(result.mean_return)} in {result.seconds:.1f} s", file=sys.stderr)
    return failure_count


def main(arguments: list[str]) -> None:
    options = parse_arguments(arguments)
    try:
        tasks = select_tasks(options.selectors or ["all"])
        if not options.report_only and shutil.which(options.okra) is None:
            raise ValueError(f"--okra is '{options.okra}'; expected an executable file")
        result_file = ResultFile(options.results)
    except (OSError, ValueError) as error:
        raise SystemExit(f"suite: {error}") from error
    keys_by_task = {
        task: [
            RunKey(task.name, options.budget or str(task.default_steps), seed, options.task_settings, options.flags)
            for seed in options.seeds
        ]
        for task in tasks
    }
    failure_count = 0 if options.report_only else measure_missing_runs(options.okra, keys_by_task, result_file)
    print(format_report(keys_by_task, result_file.results))
    if failure_count:
        raise SystemExit(f"suite: {failure_count} runs failed; the same command retries them")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        print("suite: interrupted; the same command resumes", file=sys.stderr)
        sys.exit(130)
