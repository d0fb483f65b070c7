"""Records results of dm_control as float64 values, for dm_control_test.cc to compare with.

dm_control_oracle.py PACKAGE_DIRECTORY episodes DOMAIN TASK OUTPUT
    The episode count; then for each episode its state, first observation and length, and for each action of two control
    steps the action, the observation and the summed reward.
dm_control_oracle.py PACKAGE_DIRECTORY resets DOMAIN TASK OUTPUT
    The reset count; then the state and the first observation of each reset.
dm_control_oracle.py PACKAGE_DIRECTORY tolerance SIGMOID OUTPUT
    Rows of x, low, high, margin, value_at_margin and the result.

A state is the reacher's target, or two zeros, followed by qpos and qvel.
"""

import importlib
import itertools
import os
import sys
from typing import Any

import numpy as np

ACTION_REPEAT = 2
RESET_COUNT = 2000

# These leading elements of qpos and qvel give a state that earns reward. The other elements are 0.
REWARDED_STATES: dict[str, tuple[list[float], list[float]]] = {
    "acrobot": ([0.01], []),
    "ball_in_cup": ([0, 0, 0.01, 0.36], []),
    "cartpole": ([0.2, 0.01], [0.3]),
    "cheetah": ([0, 0.2], [11]),
    "finger": ([-1.9], [0, 0, -40]),
    "hopper": ([0, 0.1, 0, 0, 0, 0.1], [2.5]),
    "pendulum": ([0.01], []),
    "reacher": ([0.3, 2], []),
    "walker": ([], [0, 9]),
}


def load_environment(domain: str, task: str) -> Any:
    return importlib.import_module("dm_control.suite").load(domain, task, task_kwargs={"random": 0})


def get_state(physics: Any, domain: str) -> Any:
    target = physics.named.model.geom_pos["target"][:2] if domain == "reacher" else [0, 0]
    return np.hstack([target, physics.data.qpos, physics.data.qvel])


def record_episode(env: Any, domain: str, rng: np.random.Generator, starts_rewarded: bool) -> list[Any]:
    env.reset()
    physics = env.physics
    qpos, qvel = REWARDED_STATES[domain] if starts_rewarded else (physics.position(), physics.velocity())
    with physics.reset_context():  # This also clears the solver's warm start, which the recorded state omits.
        physics.data.qpos[: len(qpos)] = qpos
        physics.data.qvel[: len(qvel)] = qvel
    if starts_rewarded and domain == "reacher":
        physics.named.model.geom_pos["target"][:2] = physics.named.data.xpos["finger"][:2] + 0.01
        physics.forward()
    start = np.hstack([get_state(physics, domain), *env.task.get_observation(physics).values()])
    steps: list[Any] = []
    while True:
        action = rng.uniform(-1, 1, env.action_spec().shape) * (0.05 if starts_rewarded else 1)
        time_steps = [env.step(action) for _ in range(ACTION_REPEAT)]
        steps.append(np.hstack([action, *time_steps[-1].observation.values(), sum(step.reward for step in time_steps)]))
        if time_steps[-1].last():
            return [start, len(steps), *steps]


def record_episodes(domain: str, task: str) -> list[Any]:
    env, rng = load_environment(domain, task), np.random.default_rng(0)
    episodes = [record_episode(env, domain, rng, starts_rewarded) for starts_rewarded in (False, False, True)]
    return [len(episodes), *itertools.chain(*episodes)]


def record_resets(domain: str, task: str) -> list[Any]:
    env = load_environment(domain, task)
    parts: list[Any] = [RESET_COUNT]
    for _ in range(RESET_COUNT):
        observation = env.reset().observation
        parts += [get_state(env.physics, domain), *observation.values()]
    return parts


def record_tolerance(sigmoid: str) -> list[Any]:
    tolerance = importlib.import_module("dm_control.utils.rewards").tolerance
    values_at_margin = [0.1, 0.8, *([0] if sigmoid in ("cosine", "linear", "quadratic") else [])]
    grid = itertools.product(np.linspace(-6, 6, 49), [(0, 0), (-1, 2), (1, np.inf)], [0, 0.7, 3], values_at_margin)
    return [
        [x, *bounds, margin, value, tolerance(x, bounds, margin, sigmoid, value)] for x, bounds, margin, value in grid
    ]


def main() -> None:
    package_directory, mode, *arguments, path = sys.argv[1:]
    sys.path.append(package_directory)
    os.environ["MUJOCO_GL"] = "disable"
    path = os.path.abspath(path)
    os.chdir(os.path.dirname(path))  # MuJoCo writes its warnings to MUJOCO_LOG.TXT in the working directory.
    recorders: dict[str, Any] = {"episodes": record_episodes, "resets": record_resets, "tolerance": record_tolerance}
    np.hstack(recorders[mode](*arguments)).astype(np.float64).tofile(path)


if __name__ == "__main__":
    main()
