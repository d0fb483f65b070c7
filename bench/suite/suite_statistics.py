"""Normalised scores, and their interquartile mean with a stratified bootstrap interval (Agarwal et al. 2021)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLE_COUNT = 10_000


def normalise_return(mean_return: float, untrained_return: float, reference_return: float) -> float:
    return (mean_return - untrained_return) / (reference_return - untrained_return)


def compute_row_interquartile_means(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    trimmed_count = rows.shape[1] // 4
    return np.asarray(np.sort(rows)[:, trimmed_count : rows.shape[1] - trimmed_count].mean(axis=1))


def compute_interquartile_mean(scores: ArrayLike) -> float:
    """Returns the mean of all scores without the lowest and the highest quarter, each rounded down."""
    return float(compute_row_interquartile_means(np.asarray(scores, np.float64).reshape(1, -1))[0])


def compute_bootstrap_interval(scores: ArrayLike) -> tuple[float, float]:
    """Returns the 95% percentile interval of the interquartile mean.

    `scores` has a row for each task and a column for each seed. Each task's seeds are resampled independently.
    """
    matrix = np.asarray(scores, np.float64)
    task_count, seed_count = matrix.shape
    seed_indices = np.random.default_rng(0).integers(seed_count, size=(RESAMPLE_COUNT, task_count, seed_count))
    resamples = matrix[np.arange(task_count)[:, None], seed_indices].reshape(RESAMPLE_COUNT, -1)
    low, high = np.percentile(compute_row_interquartile_means(resamples), [2.5, 97.5])
    return float(low), float(high)
