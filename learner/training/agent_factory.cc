#include "learner/training/agent_factory.h"

#include <memory>
#include <utility>

#include "common/config/automatic_value.h"
#include "learner/training/settings_resolver.h"

namespace okra {
namespace {

CriticType ToCriticType(v1::Settings::Critic critic) {
  switch (critic) {
    case v1::Settings::VALUE_NETWORK:
      return CriticType::kValueNetwork;
    case v1::Settings::KERNEL:
      return CriticType::kKernel;
    case v1::Settings::LINEAR:
      return CriticType::kLinear;
    case v1::Settings::COMPATIBLE:
      return CriticType::kCompatible;
    case v1::Settings::NEURAL:
      return CriticType::kNeural;
  }
  std::unreachable();
}

ExplorationType ToExplorationType(v1::Settings::Exploration exploration) {
  switch (exploration) {
    case v1::Settings::LEARNED:
      return ExplorationType::kLearned;
    case v1::Settings::SCHEDULED:
      return ExplorationType::kScheduled;
    case v1::Settings::FIXED:
      return ExplorationType::kFixed;
  }
  std::unreachable();
}

}  // namespace

AgentOptions MakeAgentOptions(const v1::Settings& settings, Index observation_dim, Index action_dim) {
  KernelOptions kernel = ParseKernelOptions(settings.kernel());
  kernel.centre_budget = settings.centres();
  kernel.fixed_bandwidths =
      Eigen::Map<const RowVectorD>(settings.bandwidths().data(), settings.bandwidths_size()).cast<float>();
  return {
      .observation_dim = observation_dim,
      .layout = {.option_count = settings.options(), .action_dim = action_dim},
      .seed = static_cast<uint64_t>(settings.seed()),
      .kernel = std::move(kernel),
      .critic = ToCriticType(settings.critic()),
      .gradient =
          settings.rule() == v1::Settings::DETERMINISTIC ? GradientType::kDeterministic : GradientType::kStochastic,
      .preconditioner =
          settings.rule() == v1::Settings::PLAIN ? PreconditionerType::kPlain : PreconditionerType::kNatural,
      .exploration = ToExplorationType(settings.exploration()),
      .initial_sigma = GetInitialSigma(settings),
      .has_full_covariance = settings.covariance() == v1::Settings::FULL,
      .action_correlations = {settings.correlations().begin(), settings.correlations().end()},
      .recent_batch_count = settings.window(),
      .batch_size = settings.batch(),
      .critic_hidden_dim = settings.hidden(),
      .replay_capacity = settings.replay(),
  };
}

ScheduleOptions MakeScheduleOptions(const v1::Settings& settings, int max_episode_steps) {
  return {
      .total_step_count = settings.steps(),
      .annealing_step_count = settings.settling(),
      .averaging_fraction = settings.averaging(),
      .max_episode_steps = max_episode_steps,
      .gamma = GetFixedValue(settings.gamma()),
      .initial_gae_lambda = GetFixedValue(settings.trace()),
      .final_gae_lambda = settings.final_trace(),
      .td_lambda = settings.critic_trace(),
      .bandwidth = GetFixedValue(settings.bandwidth()),
      .dictionary_update_period = settings.refresh(),
      .max_projection_kl = settings.compression_kl(),
      .initial_policy_damping = GetFixedValue(settings.damping()),
      .critic_damping = settings.critic_damping(),
      .critic_learning_rate = settings.critic_rate(),
      .replay_ratio = settings.reuse(),
      .initial_kl = GetFixedValue(settings.kl()).value_or(v1::Settings().kl()),
      .tunes_kl = settings.kl() == kAutomaticValue,
      .final_kl = settings.final_kl(),
      .tunes_sigma = settings.sigma() == kAutomaticValue,
      .final_min_sigma = GetFixedValue(settings.final_sigma()),
      .max_novelty_weight = settings.novelty(),
      .option_coupling = settings.coupling(),
      .deliberation_cost = settings.deliberation(),
      .option_learning_rate = settings.option_rate(),
  };
}

OptionCritic MakeAgent(const v1::Settings& settings, const EnvironmentSpec& spec) {
  const AgentOptions options = MakeAgentOptions(settings, spec.observation_dim(), spec.action_dim());
  return {options,
          std::make_unique<ScheduleController>(MakeScheduleOptions(settings, spec.max_episode_steps), options)};
}

}  // namespace okra
