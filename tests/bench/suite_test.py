"""Tests the suite's statistics, and its resumption with a mock okra and with the real one."""

import contextlib
import io
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.stats

import suite
from suite_results import HEADER, ResultFile, RunKey, make_untrained_key
from suite_statistics import compute_bootstrap_interval, compute_interquartile_mean, normalise_return
from suite_tasks import select_tasks

OKRA = Path(os.environ["OKRA_BUILD"], "bin/okra")

# Logs each command. An untrained policy returns 100, and a trained one 100 + 90 * seed. A seed of 13 fails.
MOCK_OKRA = """#!/bin/sh
echo "$*" >>"$(dirname "$0")/commands"
if [ "$1" = eval ]; then
  echo '{"mean_return": '"$(cat "$2/return")"', "std_return": 1, "diverged_episodes": 0, "trained_steps": 5}'
  exit
fi
task_file=$2 seed=0
while [ $# -gt 0 ]; do
  case $1 in --seed) seed=$2 ;; --out) output_directory=$2 ;; esac
  shift
done
[ "$seed" != 13 ] || { echo 'okra: mock failure' >&2; exit 1; }
mkdir "$output_directory"
echo 'time_limit: 500' >"$output_directory/task.yaml"
echo $((100 + 90 * seed)) >"$output_directory/return"
"""


class StatisticsTest(unittest.TestCase):
    def test_normalises_negative_returns(self):
        self.assertEqual([normalise_return(value, -12, -4) for value in (-12, -6, -4, -2)], [0, 0.75, 1, 1.25])

    def test_interquartile_mean_matches_scipy(self):
        for count in range(1, 14):
            scores = np.random.default_rng(count).exponential(size=count)
            self.assertAlmostEqual(compute_interquartile_mean(scores), scipy.stats.trim_mean(scores, 0.25))

    def test_bootstrap_does_not_resample_tasks(self):
        self.assertEqual(compute_bootstrap_interval([[0, 0], [1, 1], [2, 2], [9, 9]]), (1.5, 1.5))

    def test_bootstrap_interval_matches_scipy(self):
        scores = np.random.default_rng(1).normal(np.linspace(0, 1, 6)[:, None], 0.3, size=(6, 5))
        expected = scipy.stats.bootstrap(
            tuple(scores),
            lambda *samples, axis: scipy.stats.trim_mean(np.concatenate(samples, axis), 0.25, axis),
            method="percentile",
            rng=2,
        ).confidence_interval
        np.testing.assert_allclose(compute_bootstrap_interval(scores), expected, atol=0.005)


class SuiteTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))
        self.results_path = self.directory / "results" / "suite.csv"
        self.okra = self.directory / "okra"
        self.okra.write_text(MOCK_OKRA)
        self.okra.chmod(0o755)
        self.errors = self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def run_suite(self, arguments):
        """Returns the report."""
        with contextlib.redirect_stdout(io.StringIO()) as output:
            suite.main(["--okra", str(self.okra), "--results", str(self.results_path), *shlex.split(arguments)])
        return output.getvalue()

    def list_training_commands(self):
        return [line for line in (self.directory / "commands").read_text().splitlines() if line.startswith("train")]

    def test_reports_tasks_and_aggregates(self):
        report = self.run_suite("dmc-cup-catch InvertedPendulum-v5 dmc-walker-run --seeds 1,2,6")
        self.assertIn("| dmc-cup-catch | 250000 | 280 | 190 | 640 | 190, 280, 640 | 100 | 1000 | 0.200 |", report)
        self.assertIn("| InvertedPendulum-v5 | 1000000 |", report)
        self.assertIn("DMC mean: 370.0 (tasks: 2 of 10)", report)
        self.assertRegex(report, r"normalised scores: 0\.260, 95% interval 0\.1\d+ to 0\.5\d+ \(tasks: 3, seeds: 3\)")
        self.assertIn("--episodes 60 --json", (self.directory / "commands").read_text())

    def test_resumes_by_task_budget_seed_and_flags(self):
        for arguments, expected_count in [
            ("Arm --seeds 1,2", 2),
            ("Arm --seeds 2,1 --steps 1e6", 2),
            ("Arm Rooms --seeds 1,2,3 --report-only", 2),
            ("Arm --seeds 1,2,3", 3),
            ("Arm Rooms --seeds 1", 4),
            ("Arm --seeds 1 --steps 2k", 5),
            ("Arm --seeds 1 --task-settings", 6),
            ("Arm --seeds 1 --max-time 1m -- --set 'bandwidths=[1, 2]'", 7),
            ("Arm --seeds 1 --max-time 60 -- --set 'bandwidths=[1, 2]'", 7),
            ("Arm --seeds 1 --max-time 60", 8),
        ]:
            self.run_suite(arguments)
            self.assertEqual(len(self.list_training_commands()), expected_count, arguments)
        self.assertIn("--max-time 60s --seed 1 --set bandwidths=[1, 2]", self.list_training_commands()[6])

    def test_repeats_run_whose_row_is_partial(self):
        self.run_suite("Arm --seeds 1,2")
        self.results_path.write_text(self.results_path.read_text()[:-9])
        self.assertIn("| 190, 280 |", self.run_suite("Arm --seeds 1,2"))
        self.assertEqual(len(self.list_training_commands()), 3)
        self.assertEqual(len(ResultFile(self.results_path).results), 3)

    def test_failed_run_keeps_other_results_and_is_excluded(self):
        with self.assertRaisesRegex(SystemExit, "1 runs failed"):
            self.run_suite("dmc-cup-catch --seeds 1,13,2")
        self.assertIn("okra: mock failure", self.errors.getvalue())
        report = self.run_suite("dmc-cup-catch --seeds 1,13,2 --report-only")
        self.assertIn("| 190, -, 280 |", report)
        self.assertIn("it has 2 of 3 runs", report)
        self.assertNotIn("DMC mean", report)

    def test_rejects_invalid_input(self):
        (self.directory / "Arm.yaml").touch()
        for arguments, message in [
            ("Army", "unknown task 'Army'"),
            ("missing.yaml=3", "does not exist"),
            ("missing.yaml=high", "expected a finite number"),
            (shlex.quote(str(self.directory / "Arm.yaml")), "the name of the built-in task"),
            ("Arm --okra /missing", "expected an executable file"),
        ]:
            with self.assertRaisesRegex(SystemExit, message):
                self.run_suite(arguments)
        for arguments in ("--steps 0.5", "--max-time soon", "--seeds a"):
            with self.assertRaises(SystemExit):
                self.run_suite(arguments)
            self.assertIn(f"got '{arguments.split()[1]}'; expected", self.errors.getvalue())

    def test_does_not_modify_invalid_results_file(self):
        self.results_path.parent.mkdir()
        for text, message in [("a,b", "is not a results file"), (HEADER + "Arm,1\n", "suite.csv:2: invalid row")]:
            self.results_path.write_text(text)
            with self.assertRaisesRegex(SystemExit, message):
                self.run_suite("Arm")
            self.assertEqual(self.results_path.read_text(), text)

    def test_has_every_built_in_task(self):
        rows = subprocess.check_output([OKRA, "tasks"], text=True).splitlines()[1:]
        self.assertCountEqual([task.name for task in select_tasks(["all", "dmc"])], [row.split()[0] for row in rows])

    def test_real_okra_trains_task_file_without_its_settings(self):
        self.okra = OKRA
        task_file = self.directory / "swing.yaml"
        task_file.write_text("extends: dmc-pendulum-swingup\nsettings: {bandwidths: [1, 2, 3, 4, 5]}\n")
        arguments = f"{shlex.quote(f'{task_file}=1000')} --seeds 1 --steps 2k"
        self.assertIn("(tasks: 1, seeds: 1)", self.run_suite(arguments))
        results = ResultFile(self.results_path).results
        self.assertEqual(results[make_untrained_key("swing")].steps, 0)
        self.assertEqual(results[RunKey("swing", "2000", 1)].steps, 2000)
        with self.assertRaisesRegex(SystemExit, "1 runs failed"):  # The task has only 3 observations.
            self.run_suite(arguments + " --task-settings")
        self.assertIn("bandwidths", self.errors.getvalue())


if __name__ == "__main__":
    unittest.main()
