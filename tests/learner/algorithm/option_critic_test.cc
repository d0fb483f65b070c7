// The whole update, on problems with known solutions.
#include "learner/algorithm/option_critic.h"

#include <cmath>
#include <string>
#include <utility>

#include "common/base/parallel.h"
#include "common/codec/policy_codec.h"
#include "common/policy/option_executor.h"
#include "tests/learner/algorithm/test_problems.h"
#include "tests/support/fixtures.h"
#include "tests/support/variants.h"

namespace okra {
namespace {

// The problems have 2 observations and 1 action, which does not affect the next state.
class OptionCriticTest : public testing::Test {
 protected:
  static v1::Settings MakeSettings(const std::string& assignments) {
    return ResolveAssignments("steps=75000 centres=40 refresh=4000 gamma=0.8 " + assignments, 2, 1).values;
  }

  // 500 steps at normal random states. `compute_reward` takes the state, the option and the action.
  static Trajectory CollectBatch(const Policy& policy, int episode_length, StepType final_step_type,
                                 const auto& compute_reward, Rng& rng) {
    Trajectory trajectory;
    trajectory.observation_dim = 2;
    trajectory.action_dim = 1;
    OptionExecutor executor;
    for (int step = 0; step < 500; ++step) {
      const bool is_first = step % episode_length == 0;
      if (is_first) executor.Reset();
      const RowVector state = SampleNormalMatrix(1, 2, rng);
      const RowVector noise = SampleNormalMatrix(1, 1, rng);
      const RowVector action = executor.Step(policy, state, rng) + std::exp(policy.log_sigma[0]) * noise;
      trajectory.AddStep(is_first ? StepType::kFirst : StepType::kMid, executor.option(), state, action,
                         -0.5F * noise.squaredNorm() - policy.log_sigma[0],
                         compute_reward(state, executor.option(), action[0]));
      if ((step + 1) % episode_length == 0)
        trajectory.AddFinalObservation(final_step_type, SampleNormalMatrix(1, 2, rng));
    }
    return trajectory;
  }

  static OptionCritic RunTraining(const std::string& assignments, int episode_length, StepType final_step_type,
                                  const auto& compute_reward) {
    const v1::Settings settings = MakeSettings(assignments);
    Rng rng = MakeTestRng();
    OptionCritic agent = MakeAgent(settings, MakeTestSpec(2, 1));
    while (agent.step_count() < settings.steps()) {
      agent.Update(CollectBatch(agent.policy(), episode_length, final_step_type, compute_reward, rng));
    }
    return agent;
  }

  static float ComputeSineReward(const RowVector& state, Index /*option*/, float action) {
    return -std::abs(action - 0.7F * std::sin(2 * state[0]));
  }
};

TEST_F(OptionCriticTest, KernelCriticBootstrapsOnTruncationButNotOnTermination) {
  for (const auto& [final_step_type, expected] :
       {std::pair{StepType::kTruncated, 1 / (1 - 0.8)}, {StepType::kTerminated, 1.0}}) {
    const OptionCritic agent =
        RunTraining("critic=kernel", 1, final_step_type, [](const RowVector&, Index, float) { return 1.0F; });
    const Matrix values = EvaluateAtTestStates(agent, agent.SaveState().critic_coefficients.values);
    EXPECT_LT((values.array() - expected).abs().maxCoeff(), 0.02 * expected);
  }
}

TEST_F(OptionCriticTest, ConvergesToNonlinearOptimalPolicy) {
  const OptionCritic agent = RunTraining("", 1, StepType::kTerminated, ComputeSineReward);
  const Matrix outputs = EvaluateAtTestStates(agent, agent.policy().coefficients);
  const Eigen::VectorXf expected = 0.7F * (2 * GetTestStates().col(0)).array().sin();
  EXPECT_LT((outputs.leftCols(2).colwise() - expected).cwiseAbs().maxCoeff(), 0.07);
  EXPECT_LT(std::exp(agent.policy().log_sigma[0]), 0.2);
}

TEST_F(OptionCriticTest, ResultIsIndependentOfThreadCount) {
  const auto train_policy = [](int thread_count) {
    std::string bytes;
    ThreadPool(thread_count).Execute([&] {
      bytes = EncodePolicy(RunTraining("steps=7000", 1, StepType::kTerminated, ComputeSineReward).policy())
                  .SerializeAsString();
    });
    return bytes;
  };
  EXPECT_EQ(train_policy(3), train_policy(1));
}

TEST_F(OptionCriticTest, AveragingReducesErrorUnderRewardNoise) {
  Rng rng = MakeTestRng(1);
  const auto sample_reward = [&](const RowVector& /*state*/, Index /*option*/, float action) {
    return SampleNormalMatrix(1, 1, rng)(0) - 3 * (action - 0.4F) * (action - 0.4F);
  };
  const OptionCritic agent = RunTraining("kl=0.08 final_kl=0.08 sigma=0.35 final_sigma=0.35 averaging=0.2", 1,
                                         StepType::kTerminated, sample_reward);
  const Matrix states = SampleNormalMatrix(1000, 2, rng);
  const auto compute_error = [&](const Policy& policy) {
    return (policy.dictionary->EvaluateFunctions(states, policy.coefficients).leftCols(2).array() - 0.4F)
        .square()
        .mean();
  };
  EXPECT_LT(compute_error(agent.GetAveragedPolicy()), 0.5 * compute_error(agent.policy()));
}

TEST_F(OptionCriticTest, PrefersHigherValuedOptionInEachState) {
  const auto compute_reward = [](const RowVector& state, Index option, float /*action*/) {
    return (state[0] > 0) == (option == 1) ? 1.0F : 0.0F;
  };
  const OptionCritic agent = RunTraining("", 20, StepType::kTruncated, compute_reward);
  const OptionValues values(agent.policy().layout, EvaluateAtTestStates(agent, agent.policy().coefficients),
                            Matrix::Zero(4, 2));
  for (Index row = 0; row < 4; ++row) {
    const Index best_option = GetTestStates()(row, 0) > 0 ? 1 : 0;
    EXPECT_GT(values.option_probability(row, best_option), 0.6) << row;
    EXPECT_LT(values.termination_probability(row, best_option),
              0.7 * values.termination_probability(row, 1 - best_option))
        << row;
  }
}

TEST_F(OptionCriticTest, UpdateHasScheduledKl) {
  Rng rng = MakeTestRng();
  OptionCritic agent = MakeAgent(
      MakeSettings("centres=300 option_rate=0 kl=0.08 final_kl=0.08 sigma=0.35 final_sigma=0.35 refresh=1000000"),
      MakeTestSpec(2, 1));
  const auto update_agent = [&] {
    return agent.Update(CollectBatch(agent.policy(), 1, StepType::kTerminated, ComputeSineReward, rng));
  };
  for (int update = 0; update < 4; ++update) update_agent();
  const Policy previous = agent.policy();
  const UpdateSummary summary = update_agent();
  const double expected = 0.08 * std::pow(500 / 2048.0, 0.75);
  EXPECT_NEAR(summary.kl, expected, 0.01 * expected);
  EXPECT_NEAR(ComputeKlDivergence(previous, agent.policy(), SampleNormalMatrix(5000, 2, rng)), expected,
              0.25 * expected);
}

TEST_F(OptionCriticTest, ImportanceRatiosSuppressOffPolicyActions) {
  Rng rng = MakeTestRng();
  // The off-policy steps have a larger gradient than the on-policy steps, in the opposite direction.
  const auto compute_updated_mean = [&](float log_prob_offset) {
    OptionCritic agent = MakeAgent(MakeSettings("window=1 critic=kernel"), MakeTestSpec(2, 1));
    Policy behaviour_policy = agent.policy();
    behaviour_policy.coefficients.topRightCorner(2, 1).setConstant(1.5F);
    Trajectory batch = CollectBatch(
        behaviour_policy, 1, StepType::kTerminated, [](const RowVector&, Index, float) { return 3.0F; }, rng);
    for (float& log_prob : batch.log_prob) log_prob += log_prob_offset;
    batch.Append(CollectBatch(
        agent.policy(), 1, StepType::kTerminated, [](const RowVector&, Index, float action) { return -3 * action; },
        rng));
    agent.Update(batch);
    return EvaluateAtTestStates(agent, agent.policy().coefficients).leftCols(2).mean();
  };
  EXPECT_LT(compute_updated_mean(0), -0.05);
  EXPECT_GT(compute_updated_mean(-30), 0.05);  // All truncated ratios are then 1, so the off-policy steps dominate.
}

TEST_F(OptionCriticTest, RejectsDeterministicGradientWithKernelCritic) {
  AgentOptions options = MakeAgentOptions(MakeSettings("rule=deterministic"), 2, 1);
  options.critic = CriticType::kKernel;
  EXPECT_ERROR(OptionCritic(options, nullptr), "compatible or neural critic");
}

TEST_F(OptionCriticTest, WarmStartContinuesFromInitialPolicy) {
  Rng rng = MakeTestRng();
  const Policy initial = MakeRandomPolicy(3, 30, {.option_count = 2, .action_dim = 2}, rng);
  OptionCritic agent = MakeTestAgent("kl=1e-4", 3, 2);
  agent.WarmStart(initial);
  for (int i = 0; i < 5; ++i) agent.Update(MakeRandomExperience(3, initial.layout, 200, rng).trajectory);
  EXPECT_THAT(ComputeKlDivergence(initial, agent.policy(), SampleNormalMatrix(200, 3, rng)),
              testing::AllOf(testing::Gt(0), testing::Lt(0.01)));
}

TEST_F(OptionCriticTest, WarmStartRejectsIncompatiblePolicy) {
  Rng rng = MakeTestRng();
  const Policy initial = MakeRandomPolicy(3, 30, {.option_count = 2, .action_dim = 2}, rng);
  EXPECT_ERROR(MakeTestAgent("", 4, 2).WarmStart(initial), "maps 3 observations to 2 actions, but the task has 4");
  EXPECT_ERROR(MakeTestAgent("centres=29", 3, 2).WarmStart(initial), "centres=30");
  EXPECT_ERROR(MakeTestAgent("options=3", 3, 2).WarmStart(initial), "options=2");
  EXPECT_ERROR(MakeTestAgent("kernel=matern", 3, 2).WarmStart(initial), "kernel=gaussian+linear");
}

}  // namespace
}  // namespace okra
