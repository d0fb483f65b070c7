"""Formats the suite's results as Markdown."""

from collections.abc import Mapping, Sequence
from statistics import mean, median

from suite_results import RunKey, RunResult, make_untrained_key
from suite_statistics import compute_bootstrap_interval, compute_interquartile_mean, normalise_return
from suite_tasks import DMC_NAMES, Task

COLUMNS = ("Task", "Budget", "Median", "Min", "Max", "Each seed", "Untrained", "Reference", "Median score", "Seconds")


def format_return(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.1f}"


def compute_scores(task: Task, returns: Sequence[float], untrained_return: float | None) -> list[float]:
    """Returns no scores unless the task has a reference return above its untrained return."""
    if task.reference_return is None or untrained_return is None or task.reference_return <= untrained_return:
        return []
    return [normalise_return(value, untrained_return, task.reference_return) for value in returns]


def format_aggregate(scores: Sequence[Sequence[float]]) -> str:
    text = f"Interquartile mean of normalised scores: {compute_interquartile_mean(scores):.3f}"
    if len(scores[0]) > 1:
        low, high = compute_bootstrap_interval(scores)
        text += f", 95% interval {low:.3f} to {high:.3f}"
    return f"{text} (tasks: {len(scores)}, seeds: {len(scores[0])})"


def format_report(keys_by_task: Mapping[Task, Sequence[RunKey]], results: Mapping[RunKey, RunResult]) -> str:
    """Every task must have the same number of keys. The aggregates include only tasks with a result for each key."""
    rows: list[Sequence[str]] = [COLUMNS, ["---"] * len(COLUMNS)]
    dmc_means, complete_scores, notes = [], [], []
    for task, keys in keys_by_task.items():
        runs = [results[key] for key in keys if key in results]
        returns = [run.mean_return for run in runs]
        untrained = results.get(make_untrained_key(task.name))
        untrained_return = untrained.mean_return if untrained else None
        scores = compute_scores(task, returns, untrained_return)
        rows.append(
            [
                task.name,
                keys[0].budget,
                *(format_return(reduce(returns) if returns else None) for reduce in (median, min, max)),
                ", ".join(format_return(results[key].mean_return if key in results else None) for key in keys),
                format_return(untrained_return),
                format_return(task.reference_return),
                f"{median(scores):.3f}" if scores else "-",
                f"{median(run.seconds for run in runs):.1f}" if runs else "-",
            ]
        )
        if diverged_count := sum(run.diverged_episodes for run in runs):
            notes.append(f"{task.name}: {diverged_count} evaluation episodes diverged")
        if len(runs) < len(keys):
            notes.append(f"{task.name} is not in the aggregates: it has {len(runs)} of {len(keys)} runs")
            continue
        if task.group == "dmc":
            dmc_means.append(mean(returns))
        if scores:
            complete_scores.append(scores)
        else:
            notes.append(f"{task.name} has no score: it needs an untrained return, and a reference return above that")
    lines = [f"| {' | '.join(row)} |" for row in rows] + [""]
    if dmc_means:
        lines.append(f"DMC mean: {mean(dmc_means):.1f} (tasks: {len(dmc_means)} of {len(DMC_NAMES)})")
    if complete_scores:
        lines.append(format_aggregate(complete_scores))
    return "\n".join(lines + notes)
