#include "learner/algorithm/option_critic.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "common/base/error.h"
#include "common/policy/gaussian.h"
#include "learner/algorithm/advantages.h"

namespace okra {

OptionCritic::OptionCritic(AgentOptions options, std::unique_ptr<HyperparameterController> controller)
    : options_(std::move(options)),
      controller_(std::move(controller)),
      rng_(MakeRng(options_.seed, RngStream::kLearner)),
      space_(options_.kernel, options_.observation_dim),
      strategies_(MakeStrategies(options_, space_, rng_)),
      policy_{.layout = options_.layout,
              .dictionary = space_.dictionary(),
              .coefficients = Matrix::Zero(options_.layout.output_dim(), space_.dictionary()->feature_count()),
              .log_sigma = {}},
      recent_batches_(options_.recent_batch_count, options_.batch_size, options_.layout.option_count) {
  // The initial policy has zero means, the prior termination probability and a uniform policy over options.
  policy_.coefficients.rightCols(1)
      .middleRows(policy_.layout.termination_offset(), policy_.layout.option_count)
      .setConstant(kPriorTerminationLogit);
  strategies_.policy_update.covariance_updater.InitialiseCovariance(options_.initial_sigma, policy_);
  averaged_coefficients_ = policy_.coefficients;
}

UpdateSummary OptionCritic::Update(const Trajectory& batch, double time_fraction) {
  constexpr Index kKlStateCount = 512;
  const Index batch_step_count = batch.step_count();
  step_count_ += batch_step_count;
  const TrainingProgress progress{.step_count = step_count_,
                                  .batch_step_count = batch_step_count,
                                  .update_index = update_count_++,
                                  .time_fraction = time_fraction};
  const Hyperparameters hyperparameters = controller_->ComputeHyperparameters(progress);
  Critic& critic = *strategies_.critic;

  recent_batches_.AddBatch(batch);
  const std::optional<Trajectory> replay_sample = strategies_.driver->AddBatch(batch, rng_);
  const auto states = (replay_sample ? *replay_sample : batch).observation_matrix();

  // 1. Update the dictionary, and project all functions onto it.
  const bool dictionary_changed =
      space_.UpdateDictionary(states, batch, ListExpandedFunctions(), hyperparameters, progress, rng_);
  policy_.dictionary = space_.dictionary();

  // 2. Update the Gram matrix, and factorise it.
  space_.UpdateGramMatrix(states, hyperparameters, progress, rng_);
  if (dictionary_changed) critic.OnDictionaryChanged(space_);

  const auto compute_forward_pass = [&](RecentBatchBuffer& batches) {
    batches.ComputeForwardPass(
        policy_, [&](const TrajectoryChunk& chunk) { return critic.ComputeOptionValues(policy_, chunk); });
  };
  compute_forward_pass(recent_batches_);
  UpdateSummary summary{.projection_kl = space_.projection_error(),
                        .explained_variance = ComputeExplainedVariance(recent_batches_, hyperparameters),
                        .option_kl = ComputeMeanPairwiseOptionKl(policy_, recent_batches_[0].policy_outputs),
                        .hyperparameters = hyperparameters};

  // 3. Fit the critic. It comes first, so that the advantages have a baseline that is accurate at these states.
  const auto fit_critic = [&](RecentBatchBuffer& batches) { critic.Fit(policy_, hyperparameters, batches, rng_); };

  // 4. Update the policy.
  const auto update_policy = [&](const RecentBatchBuffer& batches, const Trajectory& newest, double target_kl) {
    const Matrix kl_states = SampleRowsStratified(newest.observation_matrix(), kKlStateCount, rng_);
    summary.kl += UpdatePolicy(strategies_.policy_update, batches, kl_states, target_kl, hyperparameters, policy_);
  };
  strategies_.driver->Run(
      {.compute_forward_pass = compute_forward_pass, .fit_critic = fit_critic, .update_policy = update_policy},
      recent_batches_, batch, hyperparameters, rng_);

  // 5. Average the policy.
  averaged_coefficients_ += hyperparameters.averaging_rate * (policy_.coefficients - averaged_coefficients_);

  // 6. Adapt the hyperparameters.
  controller_->Observe(batch,
                       {.noise = {.cost = EstimateNoiseCost(recent_batches_, hyperparameters),
                                  .variance = ComputeCovariance(policy_).diagonal().mean(),
                                  .gamma = hyperparameters.gamma},
                        .hurst_exponent = critic.EstimateHurstExponent(hyperparameters)},
                       progress);
  return summary;
}

ExpandedFunctions OptionCritic::ListExpandedFunctions() {
  auto& [values, advantages] = strategies_.critic->coefficients();
  return {
      .coefficients = {&policy_.coefficients, &values, &averaged_coefficients_, &advantages},
      // Options are coupled, so the first one represents all.
      .sensitivity_groups = {policy_.coefficients.topRows(policy_.layout.action_dim),
                             values.topRows(std::min<Index>(1, values.rows()))},
      .compute_external_sensitivity =
          [this](const Matrix& states) {
            return strategies_.critic->ComputeNetworkSensitivity(*policy_.dictionary, states);
          },
      .compute_error =
          [this](const std::shared_ptr<const Dictionary>& dictionary, const Matrix& projected, const Matrix& states) {
            Policy candidate = policy_;
            candidate.dictionary = dictionary;
            candidate.coefficients = projected;
            return ComputeKlDivergence(policy_, candidate, states);
          },
  };
}

void OptionCritic::WarmStart(const Policy& trained) {
  const Dictionary& dictionary = *trained.dictionary;
  if (dictionary.observation_dim() != options_.observation_dim ||
      trained.layout.action_dim != options_.layout.action_dim) {
    throw Error("the initial policy maps ", dictionary.observation_dim(), " observations to ",
                trained.layout.action_dim, " actions, but the task has ", options_.observation_dim, " and ",
                options_.layout.action_dim);
  }
  const std::string kernel_name = FormatKernelName(dictionary);
  const std::string own_kernel_name = FormatKernelName(options_.kernel);
  if (trained.layout.option_count != options_.layout.option_count ||
      dictionary.centres().rows() > options_.kernel.max_centre_count() || kernel_name != own_kernel_name) {
    throw Error("the initial policy needs the settings kernel=", kernel_name, ", options=", trained.layout.option_count,
                " and centres=", dictionary.centres().rows(), " or more; got ", own_kernel_name, ", ",
                options_.layout.option_count, " and ", options_.kernel.max_centre_count());
  }
  controller_->OnWarmStart();
  space_.WarmStart(trained.dictionary);
  policy_.dictionary = trained.dictionary;
  policy_.coefficients = averaged_coefficients_ = trained.coefficients;
  auto& [values, advantages] = strategies_.critic->coefficients();
  values.setZero(values.rows(), dictionary.feature_count());
  advantages.setZero(advantages.rows(), dictionary.feature_count());
}

Policy OptionCritic::GetAveragedPolicy() const {
  Policy averaged = policy_;
  averaged.coefficients = averaged_coefficients_;
  return averaged;
}

OptionCritic::State OptionCritic::SaveState() const {
  return {.policy = policy_,
          .averaged_coefficients = averaged_coefficients_,
          .critic_coefficients = strategies_.critic->coefficients(),
          .critic_networks = strategies_.critic->SaveNetworkState(),
          .space = space_.SaveState(),
          .recent_batches = recent_batches_.SaveState(),
          .replay_buffer = strategies_.replay_buffer->state(),
          .controller = controller_->SaveState(),
          .rng = rng_,
          .step_count = step_count_,
          .update_count = update_count_};
}

void OptionCritic::RestoreState(State state) {
  policy_ = std::move(state.policy);
  averaged_coefficients_ = std::move(state.averaged_coefficients);
  strategies_.critic->coefficients() = std::move(state.critic_coefficients);
  strategies_.critic->RestoreNetworkState(state.critic_networks);
  recent_batches_.RestoreState(std::move(state.recent_batches));
  strategies_.replay_buffer->RestoreState(state.replay_buffer);
  controller_->RestoreState(state.controller);
  rng_ = state.rng;
  step_count_ = state.step_count;
  update_count_ = state.update_count;
  space_.RestoreState(std::move(state.space));
}

}  // namespace okra
