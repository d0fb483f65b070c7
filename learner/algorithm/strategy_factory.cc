#include "learner/algorithm/strategy_factory.h"

#include <utility>

#include "common/base/error.h"
#include "learner/algorithm/critic/compatible_critic.h"
#include "learner/algorithm/critic/kernel_critic.h"
#include "learner/algorithm/critic/neural_critic.h"
#include "learner/algorithm/critic/value_network_critic.h"

namespace okra {
namespace {

std::unique_ptr<Critic> MakeCritic(const AgentOptions& options, FunctionSpace& space, ReplayBuffer& replay_buffer,
                                   Rng& rng) {
  switch (options.critic) {
    case CriticType::kValueNetwork:
      return std::make_unique<ValueNetworkCritic>(options.layout, *space.dictionary(), options.critic_hidden_dim,
                                                  replay_buffer, rng);
    case CriticType::kKernel:
      return std::make_unique<KernelCritic>(options.layout, space);
    case CriticType::kLinear:
      return std::make_unique<LinearCritic>(options.layout, space);
    case CriticType::kCompatible:
      return std::make_unique<CompatibleCritic>(options.layout, space);
    case CriticType::kNeural:
      return std::make_unique<NeuralCritic>(options.layout, *space.dictionary(), options.critic_hidden_dim, rng);
  }
  std::unreachable();
}

std::unique_ptr<GradientEstimator> MakeGradientEstimator(const AgentOptions& options, const Critic& critic) {
  if (options.gradient == GradientType::kStochastic && options.critic != CriticType::kCompatible) {
    return std::make_unique<StochasticGradientEstimator>();
  }
  const auto* source = dynamic_cast<const ActionGradientSource*>(&critic);
  if (source == nullptr) throw Error("the deterministic gradient needs a compatible or neural critic");
  if (options.gradient == GradientType::kStochastic) return std::make_unique<CompatibleGradientEstimator>(*source);
  return std::make_unique<DeterministicGradientEstimator>(*source);
}

std::unique_ptr<Preconditioner> MakePreconditioner(const AgentOptions& options, FunctionSpace& space) {
  if (options.preconditioner == PreconditionerType::kPlain) return std::make_unique<PlainPreconditioner>(space);
  return std::make_unique<NaturalPreconditioner>(space);
}

std::unique_ptr<UpdateDriver> MakeUpdateDriver(const AgentOptions& options, ReplayBuffer& replay_buffer) {
  if (options.critic != CriticType::kNeural) return std::make_unique<OnPolicyDriver>();
  return std::make_unique<ReplayDriver>(replay_buffer,
                                        /*updates_policy_on_replay=*/options.gradient == GradientType::kDeterministic);
}

}  // namespace

Strategies MakeStrategies(const AgentOptions& options, FunctionSpace& space, Rng& rng) {
  // A value network has longer horizons.
  const Index sequence_length = options.critic == CriticType::kValueNetwork ? 32 : 16;
  auto replay_buffer = std::make_unique<ReplayBuffer>(options.replay_capacity, sequence_length);
  std::unique_ptr<UpdateDriver> driver = MakeUpdateDriver(options, *replay_buffer);
  std::unique_ptr<Critic> critic = MakeCritic(options, space, *replay_buffer, rng);
  std::unique_ptr<GradientEstimator> estimator = MakeGradientEstimator(options, *critic);
  return {.replay_buffer = std::move(replay_buffer),
          .critic = std::move(critic),
          .policy_update = {.estimator = std::move(estimator),
                            .preconditioner = MakePreconditioner(options, space),
                            .covariance_updater = CovarianceUpdater(options)},
          .driver = std::move(driver)};
}

}  // namespace okra
