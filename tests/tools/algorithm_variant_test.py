"""Runs each rule, critic, kernel and covariance through training, resuming, compression, fine-tuning and export."""

import json
import re
import unittest

import numpy as np
import onnxruntime
from harness import BUILD, OkraTestCase

VARIANTS = [
    "rule=plain kernel=matern+linear critic=linear",
    "critic=compatible kernel=gaussian+matern covariance=full",
    "critic=neural kernel=linear exploration=fixed covariance=full correlations=0.3",
    "rule=deterministic kernel=fourier+linear",
    "rule=deterministic critic=compatible bandwidths=1,1,2,2",
]
TASK = """
extends: Rooms
without: [changes, quantities.miss, success, settings]
time_limit: 30
resets: {name: place, centre: [0.5, 0.5], uniform: 0.35}
rewards: {name: home, formula: "-abs(place[0] - 0.6) - abs(place[1] - 0.6)"}
settings: {centres: 32, batch: 512, horizon: 64, hidden: 32, reuse: 16, lock_step: true}
"""
# An untrained policy scores about -15, and 2,000 steps from scratch about -7.
MAX_UNTRAINED_RETURN = -12
MIN_TRAINED_RETURN = -4.5


class AlgorithmVariantTest(OkraTestCase):
    def evaluate_return(self, policy):
        return json.loads(self.run_okra("eval", policy, "--json"))["mean_return"]

    def read_kernel_setting(self, run):
        (kernel,) = re.findall(r"^kernel: (.*)", (self.directory / str(run) / "config.yaml").read_text(), re.MULTILINE)
        return kernel

    def test_each_variant_completes_the_workflow(self):
        (self.directory / "task.yaml").write_text(TASK)
        for run, variant in enumerate(VARIANTS):
            with self.subTest(variant):
                flags = [f"--set={assignment}" for assignment in variant.split()]
                self.run_okra("train", "task.yaml", "--steps=16", f"--out={run}", *flags)
                self.assertLess(self.evaluate_return(run), MAX_UNTRAINED_RETURN)
                for steps in ["10k", "30k"]:
                    self.run_okra(
                        "train", f"{run}/task.yaml", f"--config={run}/config.yaml", "--steps", steps, f"--out={run}"
                    )
                self.assertGreater(self.evaluate_return(run), MIN_TRAINED_RETURN)

                self.run_okra("compress", run, "--centres=16", "--out=small.policy")
                self.assertGreater(self.evaluate_return("small.policy"), MIN_TRAINED_RETURN)

                fine_tuned_run = f"fine-tuned-{run}"
                self.run_okra("train", "task.yaml", "--steps=2k", f"--init-from={run}", f"--out={fine_tuned_run}")
                self.assertGreater(self.evaluate_return(fine_tuned_run), MIN_TRAINED_RETURN)
                self.assertEqual(self.read_kernel_setting(fine_tuned_run), self.read_kernel_setting(run))

                self.run_okra("export", run, "--onnx=policy.onnx")
                states = np.float32(np.random.default_rng(0).normal([0.6, 0.6, 0, 0], 0.1, size=(300, 4)))
                text = "\n".join(" ".join(map(repr, state)) for state in states.tolist())
                outputs = np.loadtxt(self.run_program(BUILD / "bin/controller", run, stdin=text).splitlines())
                session = onnxruntime.InferenceSession(self.directory / "policy.onnx")
                (actions,) = session.run(["actions"], {"observation": states})
                self.assertGreater(outputs[:, 2:].std(), 0.1)
                np.testing.assert_allclose(outputs[:, 2:], actions[range(300), outputs[:, 0].astype(int)], atol=1e-4)


if __name__ == "__main__":
    unittest.main()
