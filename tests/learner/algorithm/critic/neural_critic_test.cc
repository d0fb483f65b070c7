#include "learner/algorithm/critic/neural_critic.h"

#include <cmath>

#include "tests/learner/algorithm/test_problems.h"
#include "tests/support/fixtures.h"

namespace okra {
namespace {

// The offset and the scale of the reward need PopArt.
TEST(NeuralCriticTest, ConvergesToTrueActionValueFunction) {
  Rng rng = MakeTestRng();
  Policy policy = MakeRandomPolicy(2, 0, {.option_count = 1, .action_dim = 2}, rng);
  policy.coefficients.setZero();
  NeuralCritic critic(policy.layout, *policy.dictionary, 32, rng);
  RecentBatchBuffer batches(1, 500, 1);
  const auto compute_forward_pass = [&] {
    batches.ComputeForwardPass(policy,
                               [&](const TrajectoryChunk& chunk) { return critic.ComputeOptionValues(policy, chunk); });
  };
  const auto compute_reward = [](const RowVector& state, const RowVector& action) {
    return 1000 + 100 * (std::sin(state[0]) + state[1] * action[0] - action[1]);
  };
  for (int update = 0; update < 500; ++update) {
    batches.AddBatch(CollectTrajectory(policy, 1, compute_reward, rng));
    compute_forward_pass();
    critic.Fit(policy, {.gamma = 0.8F, .td_lambda = 0.95F, .critic_learning_rate = 0.003F}, batches, rng);
  }
  compute_forward_pass();

  // Chunks 0 and 1 get their action gradients from different networks.
  for (const Index chunk_index : {0, 1}) {
    const TrajectoryChunk& chunk = batches[chunk_index];
    const Matrix states = chunk.trajectory.observation_matrix();
    Matrix expected_gradients = Matrix::Constant(states.rows(), 2, -100);
    expected_gradients.col(0) = 100 * states.col(1);
    EXPECT_LT((chunk.values.q.array() - 1000 - 100 * states.col(0).array().sin()).abs().mean(), 4);
    EXPECT_LT((critic.ComputeActionGradients(policy, batches, chunk_index) - expected_gradients).cwiseAbs().mean(), 16);
  }
}

}  // namespace
}  // namespace okra
