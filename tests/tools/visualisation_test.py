"""Checks event files with TensorBoard, plots with NumPy and videos with ffmpeg."""

import csv
import os
import shutil
import unittest
from xml.etree import ElementTree

import numpy as np
from harness import RENDER, SLIDER, OkraTestCase
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

RENDER_ENV = {"PATH": f"{RENDER}/bin", "LD_PRELOAD": f"{RENDER}/lib/libEGL.so.1"}


class VisualisationTest(OkraTestCase):
    def read_progress(self, run):
        return np.genfromtxt(self.directory / run / "progress.csv", delimiter=",", names=True)

    def test_tensorboard_discards_events_after_the_resumed_checkpoint(self):
        self.run_okra("train", SLIDER, "--steps=40k", "--out=run")
        shutil.copytree(self.directory / "run", self.directory / "early")
        self.run_okra("train", SLIDER, "--steps=90k", "--out=run")
        for checkpoint in (self.directory / "early").glob("checkpoint.*"):
            (self.directory / "run" / checkpoint.name).unlink()
            shutil.copy(checkpoint, self.directory / "run")
        (self.directory / "run/events.out.tfevents.000001").rename(
            self.directory / "run/events.out.tfevents.000000.lost"
        )
        self.run_okra("train", SLIDER, "--steps=70k", "--out=run")

        events = EventAccumulator(str(self.directory / "run"), tensor_size_guidance={"scalars": 0})
        events.Reload()
        progress = self.read_progress("run")
        for tag in ["episodes/mean_return", "learning/kl", "learning/sigma", "speed/policy_lag"]:
            points = events.Tensors(tag)
            np.testing.assert_array_equal([point.step for point in points], progress["steps"])
            values = [point.tensor_proto.float_val[0] for point in points]
            np.testing.assert_allclose(values, progress[tag.split("/")[1]], rtol=1e-5)
        for tag in ["rewards/distance", "learning/critic_fit", "options/share_1", "episodes/evaluation_return"]:
            self.assertEqual(events.Tensors(tag)[-1].step, 70000)

    def test_plot_aggregates_seeds_under_an_escaped_label(self):
        (self.directory / "=a<b&.yaml").write_text(f"extends: {SLIDER}")
        for run, flags in {"a": ["--seed=1"], "b": ["--seed=2"], "c": ["--seed=3"], "d": ["--set=kl=0.01"]}.items():
            self.run_okra("train", "./=a<b&.yaml", "--steps=10k", "--out", run, *flags)
        self.run_okra("plot", "a", "d", "b", "c", "--out=curves.svg", "--csv=curves.csv")
        svg = ElementTree.parse(self.directory / "curves.svg")
        self.assertIn("=a<b& kl=auto (3 runs)", [text.text for text in svg.findall(".//{*}text")])
        self.assertEqual(len(svg.findall("{*}polygon")), 2)

        rows = list(csv.DictReader((self.directory / "curves.csv").read_text().splitlines()))
        self.assertEqual({row["group"] for row in rows}, {"'=a<b& kl=auto", "'=a<b& kl=0.01"})
        row = next(row for row in rows if row["steps"] == "6000")
        values = [run["mean_return"][run["steps"] <= 6000][-1] for run in map(self.read_progress, "abc")]
        for name in ["mean", "std", "median", "min", "max"]:
            self.assertAlmostEqual(float(row[name]), getattr(np, name)(values), places=4)

    def test_plot_rejects_a_directory_without_progress_csv(self):
        self.assertIn("progress.csv: No such file", self.run_okra("plot", ".", "--out=x.svg", exit_code=1))

    def test_plot_groups_runs_by_model_content(self):
        self.run_okra("train", str(SLIDER), "--steps=3k", "--out=a")
        repeat_command = ["train", "a/task.yaml", "--config=a/config.yaml", "--seed=1"]
        self.run_okra(*repeat_command, "--out=b")
        (model,) = (self.directory / "a/model").rglob("*.xml")
        model.write_text(model.read_text().replace("<worldbody>", '<option density="9"/><worldbody>'))
        self.run_okra(*repeat_command, "--out=c")
        self.run_okra("plot", "a", "b", "c", "--out=curves.svg", "--csv=curves.csv")
        rows = csv.DictReader((self.directory / "curves.csv").read_text().splitlines())
        groups = {row["group"]: row["runs"] for row in rows}
        self.assertEqual(groups, {"slider as in a": "2", "slider as in c": "1"})

    def test_option_plot_draws_each_step_in_the_scene(self):
        self.run_okra("train", "Rooms", "--steps=2k", "--set=centres=8", "--set=options=3", "--out=run")
        self.run_okra("options", "run", "--episodes=4", "--out=top_view.svg")
        svg = ElementTree.parse(self.directory / "top_view.svg")
        self.assertEqual(len(svg.findall("{*}path[@fill]")), 10)
        colours = [point.get("fill") for point in svg.findall("{*}circle")]
        self.assertEqual((len(colours), len(set(colours))), (400, 3))
        legend_label = f"option 1: {colours.count('#e69f00') / 4:.0f}% of steps"
        self.assertIn(legend_label, [text.text for text in svg.findall("{*}text")])

        self.run_okra("options", "run", "--episodes=1", "--axes", "time", "place[1]", "--out=time.svg")
        x_coordinates = [
            int(point.get("cx")) for point in ElementTree.parse(self.directory / "time.svg").findall("{*}circle")
        ]
        np.testing.assert_allclose(x_coordinates, np.linspace(80, 770, 101)[:-1], atol=0.51)
        self.assertIn(
            "velocity[0]", self.run_okra("options", "run", "--axes", "time", "velocty[0]", "--out=x.svg", exit_code=1)
        )
        self.assertIn("from 0 to 2, not '3'", self.run_okra("eval", "run", "--option=3", exit_code=1))

    def test_option_plot_tracks_the_heaviest_kinematic_tree(self):
        ball = '<worldbody><body pos="0 3 0"><joint/><geom size="0.01"/></body>'
        (self.directory / "ball.xml").write_text(SLIDER.with_suffix(".xml").read_text().replace("<worldbody>", ball))
        (self.directory / "ball.yaml").write_text(
            f'extends: {SLIDER}\nmodel: ball.xml\nname: "a\\uFFFF"\nresets: {{name: position, of: x}}'
        )
        self.run_okra("train", "ball.yaml", "--steps=2k", "--out=run")
        self.run_okra("options", "run", "--out=map.svg")
        x_coordinates = {
            point.get("cx") for point in ElementTree.parse(self.directory / "map.svg").findall("{*}circle")
        }
        self.assertGreater(len(x_coordinates), 50)

    def test_plot_escapes_characters_that_are_invalid_in_xml(self):
        (self.directory / "task.yaml").write_text(f'extends: {SLIDER}\nname: "a\\uFFFF"')
        self.run_okra("train", "task.yaml", "--steps=2k", "--out=run")
        self.run_okra("plot", "run", "--out=curves.svg")
        labels = [text.text for text in ElementTree.parse(self.directory / "curves.svg").findall(".//{*}text")]
        self.assertIn("a\\uffff (1 run)", labels)

    def test_render_tracks_the_robot_with_an_option_overlay(self):
        (self.directory / "launched.yaml").write_text(
            "extends: Quadruped\nwithout: terminations\nresets: {field: qvel, to: 3, centre: [4, 0, 6]}"
        )
        self.run_okra("train", "launched.yaml", "--steps=1k", "--set=centres=8", "--set=lock_step=true", "--out=run")
        for name in ["-a:b.mp4", "c.gif"]:
            self.run_okra("render", "run", "--seconds=1.2", f"--out={name}", env=RENDER_ENV)
            self.run_program(RENDER / "bin/ffmpeg", "-y", "-i", f"file:{name}", "-pix_fmt", "rgb24", "frames.rgb")
            frames = np.fromfile(self.directory / "frames.rgb", np.uint8).reshape(-1, 480, 640, 3).astype(int)
            self.assertEqual(len(frames), 30)
            for frame in frames[::9]:
                green = frame[..., 1] > np.maximum(frame[..., 0], frame[..., 2]) + 30
                self.assertGreater(green.sum(), 150, "the green trunk is outside the frame")
            for colour in [(0, 114, 178), (230, 159, 0)]:
                self.assertLess(np.abs(frames[-1, -8] - colour).max(axis=1).min(), 20)

    def test_render_reports_a_missing_dependency(self):
        self.run_okra("train", SLIDER, "--steps=600", "--out=run")
        self.assertIn(
            "needs the program ffmpeg",
            self.run_okra("render", "run", "--out=d.mp4", exit_code=1, env=RENDER_ENV | {"PATH": "/-"}),
        )
        env_without_driver = RENDER_ENV | {"__EGL_VENDOR_LIBRARY_DIRS": os.devnull}
        self.assertIn(
            "needs an OpenGL driver", self.run_okra("render", "run", "--out=d.mp4", exit_code=1, env=env_without_driver)
        )
        self.assertEqual(list(self.directory.glob("d.*")) + list(self.directory.glob("*.partial")), [])


if __name__ == "__main__":
    unittest.main()
