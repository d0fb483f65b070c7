#include "learner/training/trainer.h"

#include <utility>

#include "common/codec/arrays.h"
#include "common/codec/delta_codec.h"
#include "common/policy/gaussian.h"
#include "learner/training/agent_codec.h"
#include "learner/training/agent_factory.h"

namespace okra {

Trainer::Trainer(const ResolvedSettings& settings, const EnvironmentSpec& spec, const v1::Checkpoint& checkpoint,
                 const std::optional<Policy>& initial_policy, int thread_count)
    : thread_pool_(thread_count),
      agent_(MakeAgent(settings.values, spec)),
      max_broadcast_kl_(settings.values.broadcast_kl()),
      validation_rng_(MakeRng(settings.values.seed(), RngStream::kBroadcastValidation)) {
  if (checkpoint.has_agent()) {
    RestoreState(checkpoint);
    return;
  }
  if (initial_policy) agent_.WarmStart(*initial_policy);
  broadcast_policy_ = agent_.policy();
}

Trainer::Update Trainer::TrainOnBatch(const Trajectory& batch, double time_fraction) {
  constexpr Index kValidationStateCount = 256;  // The states at which the broadcast's quantisation error is measured.
  const Matrix validation_states =
      SampleRowsStratified(batch.observation_matrix(), kValidationStateCount, validation_rng_);
  UpdateSummary summary;
  EncodedDelta delta;
  thread_pool_.Execute([&] {
    summary = agent_.Update(batch, time_fraction);
    delta = EncodeDelta(broadcast_policy_, agent_.policy(), validation_states, max_broadcast_kl_);
  });
  broadcast_policy_ = std::move(delta.decoded);

  v1::Status metrics;
  metrics.set_batch(batch.step_count());
  metrics.set_kl(summary.kl);
  metrics.set_sigma(ComputeCholeskyFactor(agent_.policy()).rowwise().norm().mean());
  metrics.set_critic_fit(summary.explained_variance);
  metrics.set_option_divergence(summary.option_kl);
  metrics.set_dictionary_size(agent_.policy().dictionary->centres().rows());
  metrics.set_compression_error(summary.projection_kl);
  metrics.set_broadcast_error(delta.error);
  metrics.set_gamma(ComputeMeanGamma(summary.hyperparameters));
  metrics.set_trace(summary.hyperparameters.gae_lambda);
  metrics.set_damping(summary.hyperparameters.policy_damping);
  if (const double norm = agent_.policy().dictionary->kernel().inverse_length_scale.norm(); norm > 0) {
    metrics.set_bandwidth(1 / norm);
  }
  metrics.set_novelty(summary.hyperparameters.auxiliary_returns[kNoveltyReturn].weight);
  return {.delta = std::move(delta.message), .metrics = std::move(metrics)};
}

void Trainer::SaveState(v1::Checkpoint& checkpoint) const {
  *checkpoint.mutable_agent() = EncodeAgentState(agent_.SaveState());
  CopyToRepeatedField(broadcast_policy_.coefficients, checkpoint.mutable_broadcast_coefficients());
  checkpoint.set_validation_rng(SerialiseRng(validation_rng_));
}

void Trainer::RestoreState(const v1::Checkpoint& checkpoint) try {
  thread_pool_.Execute([&] { RestoreAgent(checkpoint.agent(), agent_); });
  broadcast_policy_ = agent_.policy();
  Matrix& coefficients = broadcast_policy_.coefficients;
  coefficients = MapValidatedMatrix("broadcast_coefficients", checkpoint.broadcast_coefficients(), coefficients.rows(),
                                    coefficients.cols());
  RestoreRng(checkpoint.validation_rng(), validation_rng_);
} catch (const Error& error) {
  throw Error("cannot resume from the checkpoint: ", error.what());
}

}  // namespace okra
