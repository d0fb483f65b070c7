#include "learner/training/agent_codec.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/codec/arrays.h"
#include "common/codec/experience_codec.h"
#include "common/codec/policy_codec.h"

namespace okra {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr int64_t kMaxStepCount = int64_t{1} << 60;

void EncodeUpperTriangle(const MatrixD& matrix, google::protobuf::RepeatedField<double>& field) {
  field.Reserve(static_cast<int>(matrix.rows() * (matrix.rows() + 1) / 2));
  for (Index i = 0; i < matrix.rows(); ++i) field.Add(matrix.row(i).data() + i, matrix.row(i).data() + matrix.cols());
}

MatrixD DecodeUpperTriangle(const google::protobuf::RepeatedField<double>& field, Index size) {
  const auto values = MapValidatedMatrix("feature_gram", field, 1, size * (size + 1) / 2, kUnbounded);
  MatrixD matrix = MatrixD::Zero(size, size);
  for (Index i = 0, offset = 0; i < size; offset += size - i, ++i) {
    matrix.row(i).tail(size - i) = values.middleCols(offset, size - i);
  }
  return matrix;
}

v1::Experience EncodeTrajectory(const Trajectory& trajectory, const Policy& policy) {
  Experience experience;
  experience.trajectory = trajectory;
  experience.option_selection_counts.resize(policy.layout.option_count);
  return EncodeExperience(experience, 0);
}

Trajectory DecodeTrajectory(const v1::Experience& message, const Policy& policy) {
  Trajectory trajectory =
      DecodeExperience(message, policy.dictionary->observation_dim(), policy.layout, std::numeric_limits<int>::max())
          .trajectory;
  if (trajectory.row_count() == 0) throw Error("a stored trajectory has 0 rows; expected at least one step");
  return trajectory;
}

int64_t ValidateCount(std::string_view name, int64_t count, int64_t max_count) {
  if (count < 0 || count > max_count) throw Error(name, " is ", count, "; expected 0 to ", max_count);
  return count;
}

Policy DecodeAgentPolicy(const v1::Policy& message, const AgentOptions& options) {
  Policy policy = DecodePolicy(message);
  const auto expect_equal = [](std::string_view name, int64_t value, int64_t expected) {
    if (value != expected) throw Error("the stored policy's ", name, " is ", value, "; expected ", expected);
  };
  expect_equal("option count", policy.layout.option_count, options.layout.option_count);
  expect_equal("action count", policy.layout.action_dim, options.layout.action_dim);
  expect_equal("observation count", policy.dictionary->observation_dim(), options.observation_dim);
  expect_equal("kernel type", std::to_underlying(policy.dictionary->kernel().type),
               std::to_underlying(options.kernel.type));
  expect_equal("covariance factor size", policy.covariance_unit_lower.rows(),
               options.has_full_covariance ? options.layout.action_dim : 0);
  ValidateCount("the stored policy's centre count", policy.dictionary->centres().rows(),
                options.kernel.max_centre_count());
  return policy;
}

void EncodeFunctionSpace(const FunctionSpace::State& space, v1::Agent& message) {
  EncodeUpperTriangle(space.feature_gram, *message.mutable_feature_gram());
  CopyToRepeatedField(space.state_sample, message.mutable_state_sample());
  CopyToRepeatedField(space.moments.sums, message.mutable_moment_sums());
  message.set_moment_weight(space.moments.weight);
  CopyToRepeatedField(space.moments.max_stddev, message.mutable_max_stddev());
  CopyToRepeatedField(space.dynamics_importance, message.mutable_dynamics_importance());
  message.set_replacement_fraction(space.replacement_fraction);
  message.set_last_dictionary_update_step(space.last_dictionary_update_step);
  message.set_last_gram_update_step(space.last_gram_update_step);
  message.set_policy_damping(space.policy_damping);
  message.set_critic_damping(space.critic_damping);
  message.set_projection_error(space.projection_error);
}

FunctionSpace::State DecodeFunctionSpace(const v1::Agent& message,
                                         const std::shared_ptr<const Dictionary>& dictionary) {
  const Index observation_dim = dictionary->observation_dim();
  const Index feature_count = dictionary->feature_count();
  if (!(message.moment_weight() >= 0))
    throw Error("moment_weight is ", message.moment_weight(), "; expected at least 0");
  const float fraction = message.replacement_fraction();
  if (std::isnan(fraction) || fraction <= 0 || fraction > 1) {
    throw Error("replacement_fraction is ", fraction, "; expected more than 0 and at most 1");
  }
  const bool has_gram = message.step_count() > 0 || dictionary->centres().rows() > 0;
  return {
      .dictionary = dictionary,
      .feature_gram = has_gram ? DecodeUpperTriangle(message.feature_gram(), feature_count)
                               : MatrixD::Zero(feature_count, feature_count),
      .state_sample = MapValidatedMatrix("state_sample", message.state_sample(),
                                         message.state_sample_size() / observation_dim, observation_dim),
      .moments = {.sums = MapValidatedMatrix("moment_sums", message.moment_sums(), 2, observation_dim, kUnbounded),
                  .weight = message.moment_weight(),
                  .max_stddev = MapValidatedMatrix("max_stddev", message.max_stddev(), 1, observation_dim, kUnbounded)},
      .dynamics_importance = MapValidatedMatrix("dynamics_importance", message.dynamics_importance(), 1,
                                                message.dynamics_importance().empty() ? 0 : observation_dim),
      .replacement_fraction = fraction,
      .last_dictionary_update_step =
          ValidateCount("last_dictionary_update_step", message.last_dictionary_update_step(), message.step_count()),
      .last_gram_update_step =
          ValidateCount("last_gram_update_step", message.last_gram_update_step(), message.step_count()),
      .policy_damping = message.policy_damping(),
      .critic_damping = message.critic_damping(),
      .projection_error = message.projection_error(),
  };
}

void EncodeCriticNetworks(const CriticNetworkState& state, v1::Agent& message) {
  if (state.networks.empty()) return;
  for (const Mlp::State& network : state.networks) {
    v1::Agent::Network& entry = *message.add_networks();
    CopyToRepeatedField(network.parameters, entry.mutable_parameters());
    CopyToRepeatedField(network.first_moment, entry.mutable_first_moment());
    CopyToRepeatedField(network.second_moment, entry.mutable_second_moment());
    entry.set_update_count(network.update_count);
  }
  CopyToRepeatedField(state.target_statistics, message.mutable_target_statistics());
  CopyToRepeatedField(state.novelty.reservoir, message.mutable_novelty_reservoir());
  message.set_novelty_step_count(state.novelty.step_count);
}

// Overwrites `state`, which gives the expected sizes.
void DecodeCriticNetworks(const v1::Agent& message, CriticNetworkState& state) {
  if (state.networks.empty()) return;
  if (message.networks_size() != std::ssize(state.networks)) {
    throw Error("networks has ", message.networks_size(), " entries; expected ", state.networks.size());
  }
  for (int index = 0; Mlp::State& network : state.networks) {
    const v1::Agent::Network& entry = message.networks(index++);
    const Index size = network.parameters.size();
    network = {
        .parameters = MapValidatedMatrix("networks.parameters", entry.parameters(), 1, size),
        .first_moment = MapValidatedMatrix("networks.first_moment", entry.first_moment(), 1, size, kUnbounded),
        .second_moment = MapValidatedMatrix("networks.second_moment", entry.second_moment(), 1, size, kUnbounded),
        .update_count = ValidateCount("networks.update_count", entry.update_count(), kMaxStepCount)};
    if (const float min_moment = network.second_moment.minCoeff(); min_moment < 0) {
      throw Error("networks.second_moment has the value ", min_moment, "; expected at least 0");
    }
  }
  state.target_statistics = MapValidatedMatrix("target_statistics", message.target_statistics(), 2,
                                               state.target_statistics.cols(), kUnbounded);
  if (const float min_stddev = state.target_statistics.row(1).minCoeff(); min_stddev < 0) {
    throw Error("target_statistics has the standard deviation ", min_stddev, "; expected at least 0");
  }
  Matrix& reservoir = state.novelty.reservoir;
  reservoir = MapValidatedMatrix("novelty_reservoir", message.novelty_reservoir(), reservoir.rows(), reservoir.cols());
  state.novelty.step_count = ValidateCount("novelty_step_count", message.novelty_step_count(), kMaxStepCount);
}

v1::Agent::Controller EncodeController(const ControllerState& state) {
  v1::Agent::Controller message;
  message.set_max_remaining_fraction(state.max_remaining_fraction);
  message.set_hurst_exponent(state.hurst_exponent);
  message.set_log_sigma(state.noise.log_sigma);
  message.set_noise_cost_sum(state.noise.cost_sum);
  message.set_noise_variance_sum(state.noise.variance_sum);
  message.set_min_reward(state.rewards.min_reward);
  message.set_max_reward(state.rewards.max_reward);
  message.set_sparsity(state.rewards.sparsity);
  message.set_termination_rate(state.rewards.termination_rate);
  message.set_batch_count(state.rewards.batch_count);
  return message;
}

ControllerState DecodeController(const v1::Agent::Controller& message) {
  constexpr double kMax = std::numeric_limits<float>::max();
  const auto validate = [](std::string_view name, double value, double min_value, double max_value) {
    if (value >= min_value && value <= max_value) return value;
    throw Error("controller.", name, " is ", value, "; expected ", min_value, " to ", max_value);
  };
  return {.max_remaining_fraction = validate("max_remaining_fraction", message.max_remaining_fraction(), 0, 1),
          .hurst_exponent = validate("hurst_exponent", message.hurst_exponent(), 0, 1),
          .noise = {.log_sigma = validate("log_sigma", message.log_sigma(), -10, 10),
                    .cost_sum = validate("noise_cost_sum", message.noise_cost_sum(), -kMax, kMax),
                    .variance_sum = validate("noise_variance_sum", message.noise_variance_sum(), 1e-12, kMax)},
          .rewards = {.min_reward = validate("min_reward", message.min_reward(), -kMax, kMax),
                      .max_reward = validate("max_reward", message.max_reward(), -kMax, kMax),
                      .sparsity = validate("sparsity", message.sparsity(), 0, 1),
                      .termination_rate = validate("termination_rate", message.termination_rate(), 0, 1),
                      .batch_count = ValidateCount("controller.batch_count", message.batch_count(), kMaxStepCount)}};
}

}  // namespace

v1::Agent EncodeAgentState(const OptionCritic::State& state) {
  v1::Agent message;
  *message.mutable_policy() = EncodePolicy(state.policy);
  CopyToRepeatedField(state.averaged_coefficients, message.mutable_averaged_coefficients());
  CopyToRepeatedField(state.critic_coefficients.values, message.mutable_value_coefficients());
  CopyToRepeatedField(state.critic_coefficients.advantages, message.mutable_advantage_coefficients());
  EncodeCriticNetworks(state.critic_networks, message);
  EncodeFunctionSpace(state.space, message);
  *message.mutable_controller() = EncodeController(state.controller);
  for (const auto& [trajectory, age] : state.recent_batches) {
    v1::Agent::Chunk& entry = *message.add_recent_batches();
    *entry.mutable_experience() = EncodeTrajectory(trajectory, state.policy);
    entry.set_age(age);
  }
  for (const auto& sequence : state.replay_buffer)
    *message.add_replay_buffer() = EncodeTrajectory(*sequence, state.policy);
  message.set_rng(SerialiseRng(state.rng));
  message.set_step_count(state.step_count);
  message.set_update_count(state.update_count);
  return message;
}

void RestoreAgent(const v1::Agent& message, OptionCritic& agent) {
  OptionCritic::State state = agent.SaveState();  // It has the expected sizes.
  state.step_count = ValidateCount("step_count", message.step_count(), kMaxStepCount);
  state.update_count = ValidateCount("update_count", message.update_count(), state.step_count);
  const Policy& policy = state.policy = DecodeAgentPolicy(message.policy(), agent.options());
  const Index feature_count = policy.dictionary->feature_count();
  state.averaged_coefficients = MapValidatedMatrix("averaged_coefficients", message.averaged_coefficients(),
                                                   policy.layout.output_dim(), feature_count);
  auto& [values, advantages] = state.critic_coefficients;
  values =
      MapValidatedMatrix("value_coefficients", message.value_coefficients(), values.rows(), feature_count, kUnbounded);
  advantages = MapValidatedMatrix("advantage_coefficients", message.advantage_coefficients(), advantages.rows(),
                                  feature_count, kUnbounded);
  DecodeCriticNetworks(message, state.critic_networks);
  state.space = DecodeFunctionSpace(message, policy.dictionary);
  if (message.has_controller()) state.controller = DecodeController(message.controller());
  state.recent_batches.clear();
  for (const v1::Agent::Chunk& entry : message.recent_batches()) {
    state.recent_batches.push_back({.trajectory = DecodeTrajectory(entry.experience(), policy), .age = entry.age()});
  }
  state.replay_buffer.clear();
  for (const v1::Experience& sequence : message.replay_buffer()) {
    state.replay_buffer.push_back(std::make_shared<const Trajectory>(DecodeTrajectory(sequence, policy)));
  }
  RestoreRng(message.rng(), state.rng);
  agent.RestoreState(std::move(state));
}

}  // namespace okra
