// Small control problems with 2 observations and 2 actions, and agents that train on them.
#pragma once

#include <functional>
#include <string>

#include "common/policy/gaussian.h"
#include "common/policy/option_executor.h"
#include "learner/algorithm/option_critic.h"
#include "tests/support/fixtures.h"
#include "tests/support/variants.h"

namespace okra {

inline constexpr const char* kSmallAgentSettings =
    "steps=60k centres=40 refresh=4000 gamma=0.8 hidden=32 reuse=16 critic_rate=0.003 ";

using TransitionFunction = std::function<float(RowVector& state, const RowVector& clipped_action)>;

// Collects 500 steps from normal start states. Episodes terminate if `episode_length` is 1, and are otherwise
// truncated. `apply_action(state, clipped_action)` updates the state and returns the reward.
inline Trajectory CollectTrajectory(const Policy& policy, int episode_length, const TransitionFunction& apply_action,
                                    Rng& rng) {
  Trajectory trajectory;
  trajectory.observation_dim = trajectory.action_dim = 2;
  OptionExecutor executor;
  const Matrix noise_factor = ComputeCholeskyFactor(policy);
  for (int episode = 0; episode < 500 / episode_length; ++episode) {
    executor.Reset();
    RowVector state = SampleNormalMatrix(1, 2, rng);
    for (int step = 0; step < episode_length; ++step) {
      const RowVector noise = SampleNormalMatrix(1, 2, rng);
      const RowVector action = executor.Step(policy, state, rng) + noise * noise_factor.transpose();
      const RowVector observation = state;
      const float reward = apply_action(state, RowVector(action.cwiseMax(-1).cwiseMin(1)));
      trajectory.AddStep(step == 0 ? StepType::kFirst : StepType::kMid, executor.option(), observation, action,
                         -0.5F * noise.squaredNorm() - policy.log_sigma.sum(), reward);
    }
    trajectory.AddFinalObservation(episode_length == 1 ? StepType::kTerminated : StepType::kTruncated, state);
  }
  return trajectory;
}

// `assignments` override kSmallAgentSettings.
inline OptionCritic TrainAgent(const std::string& assignments, int episode_length,
                               const TransitionFunction& apply_action) {
  const v1::Settings settings = ResolveAssignments(kSmallAgentSettings + assignments, 2, 2).values;
  Rng rng = MakeTestRng();
  OptionCritic agent = MakeAgent(settings, MakeTestSpec(2, 2));
  while (agent.step_count() < settings.steps()) {
    agent.Update(CollectTrajectory(agent.policy(), episode_length, apply_action, rng));
  }
  return agent;
}

inline Matrix GetTestStates() { return Matrix{{-1, 0.5}, {-0.5, -1}, {0.5, 1}, {1, 0}}; }

// Evaluates functions that are expanded in the agent's dictionary.
inline Matrix EvaluateAtTestStates(const OptionCritic& agent, const Matrix& coefficients) {
  return agent.policy().dictionary->EvaluateFunctions(GetTestStates(), coefficients);
}

// Trains the critic on one-step episodes with Q_U = 1 + 2 s0 + s1 a0 - 3 a1, under a nearly constant zero-mean policy.
inline OptionCritic TrainCriticOnBilinearReward(const std::string& critic) {
  return TrainAgent("steps=10k kl=1e-6 sigma=0.3 exploration=fixed options=1 damping=1e-4 critic=" + critic, 1,
                    [](const RowVector& state, const RowVector& action) {
                      return 1 + 2 * state[0] + state[1] * action[0] - 3 * action[1];
                    });
}

}  // namespace okra
