#include "learner/algorithm/basis/function_space.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/base/parallel.h"
#include "learner/algorithm/basis/length_scales.h"

namespace okra {
namespace {

// The first batches are unrepresentative, so each of the first updates changes the dictionary and the Gram matrix.
constexpr int64_t kInitialUpdateCount = 4;
constexpr Index kSampledStatesPerFeature = 8;
constexpr Index kProjectionValidationStateCount = 1024;
constexpr Index kSensitivityStateCount = 192;

std::shared_ptr<const Dictionary> MakeEmptyDictionary(const KernelOptions& options, Index observation_dim) {
  const Dictionary::KernelParameters kernel{.mean = RowVector::Zero(observation_dim),
                                            .inverse_std = RowVector::Ones(observation_dim),
                                            .inverse_length_scale = RowVector::Zero(observation_dim),
                                            .linear_scale = options.has_linear_term ? 1.0F : 0.0F,
                                            .type = options.type};
  return std::make_shared<Dictionary>(kernel, Dictionary::QuantisedCentres(0, observation_dim));
}

GramMatrices MakeInitialGramMatrices(const Dictionary& dictionary) {
  return {.feature_gram = MatrixD::Zero(dictionary.feature_count(), dictionary.feature_count()),
          .kernel_matrix = dictionary.ComputeKernelMatrix()};
}

Matrix StackRows(const std::vector<Matrix*>& matrices) {
  Matrix stacked(0, matrices.front()->cols());
  for (const Matrix* matrix : matrices) {
    stacked.conservativeResize(stacked.rows() + matrix->rows(), Eigen::NoChange);
    stacked.bottomRows(matrix->rows()) = *matrix;
  }
  return stacked;
}

}  // namespace

FunctionSpace::FunctionSpace(KernelOptions options, Index observation_dim)
    : options_(std::move(options)),
      dictionary_(MakeEmptyDictionary(options_, observation_dim)),
      gram_(MakeInitialGramMatrices(*dictionary_)),
      moments_(observation_dim),
      state_sample_(std::max(kSampledStatesPerFeature * (options_.centre_budget + observation_dim),
                             2 * kProjectionValidationStateCount),
                    observation_dim),
      updater_(options_.max_centre_count()) {}

void FunctionSpace::WarmStart(std::shared_ptr<const Dictionary> dictionary) {
  dictionary_ = std::move(dictionary);
  gram_ = MakeInitialGramMatrices(*dictionary_);
  if (dictionary_->centres().rows() > 0) updater_.set_replacement_fraction(0.1F);
}

bool FunctionSpace::UpdateDictionary(const ConstMatrixRef& states, const Trajectory& batch,
                                     const ExpandedFunctions& functions, const Hyperparameters& hyperparameters,
                                     const TrainingProgress& progress, Rng& rng) {
  moments_.Update(states);
  state_sample_.Add(states, rng);

  const auto sample = state_sample_.states();
  const Index centre_count = dictionary_->centres().rows();
  const bool is_warm_started = last_dictionary_update_step_ == 0 && centre_count > 0;
  // An observation that has begun to vary has no length scale yet, and the functions have no sensitivity to it.
  const ObservationMask is_new =
      dictionary_->kernel().inverse_length_scale.array() == 0 && moments_.FindVaryingObservations();
  const bool is_due = (progress.update_index < kInitialUpdateCount && (!is_warm_started || is_new.any())) ||
                      progress.step_count - last_dictionary_update_step_ >= hyperparameters.dictionary_update_period;
  if (!is_due || sample.rows() < centre_count) return false;
  last_dictionary_update_step_ = progress.step_count;

  dynamics_relevance_.Update(batch, moments_);
  const Matrix validation_states =
      SampleRowsStratified(batch.observation_matrix(), kProjectionValidationStateCount, rng);
  const Matrix sensitivity_states = SampleRowsStratified(sample, kSensitivityStateCount, rng);
  const RowVector sensitivity = ComputeInputSensitivity(*dictionary_, functions.sensitivity_groups, sensitivity_states,
                                                        functions.compute_external_sensitivity
                                                            ? functions.compute_external_sensitivity(sensitivity_states)
                                                            : RowVector::Zero(sample.cols()));
  const RowVector relevance =
      is_new.select(sensitivity.mean(), sensitivity).matrix().cwiseProduct(dynamics_relevance_.ComputeWeightPrior());
  std::shared_ptr<const Dictionary> proposal = updater_.ProposeDictionary(
      *dictionary_, FitKernelParameters(options_, moments_, relevance, hyperparameters.bandwidth), sample, rng);
  Projection projection = ProjectFunctions(*dictionary_, StackRows(functions.coefficients), *proposal, sample);

  const double error = functions.compute_error(
      proposal, projection.coefficients.topRows(functions.coefficients.front()->rows()), validation_states);
  updater_.AdaptReplacementFraction(error, hyperparameters.max_projection_kl);
  if (!(error <= hyperparameters.max_projection_kl)) return false;

  for (Index first_row = 0; Matrix* coefficients : functions.coefficients) {
    *coefficients = projection.coefficients.middleRows(first_row, coefficients->rows());
    first_row += coefficients->rows();
  }
  dictionary_ = std::move(proposal);
  gram_ = std::move(projection.gram);
  projection_error_ = error;
  dictionary_changed_ = true;
  return true;
}

void FunctionSpace::UpdateGramMatrix(const ConstMatrixRef& states, const Hyperparameters& hyperparameters,
                                     const TrainingProgress& progress, Rng& rng) {
  const bool is_due = progress.update_index < kInitialUpdateCount ||
                      progress.step_count - last_gram_update_step_ >= hyperparameters.gram_update_period;
  if (!is_due && !dictionary_changed_) return;
  const Matrix sample = SampleRowsStratified(states, hyperparameters.gram_sample_size, rng);
  UpdateFeatureGramEma(dictionary_->ComputeFeatures(sample), hyperparameters.gram_ema_rate, gram_.feature_gram);
  last_gram_update_step_ = progress.step_count;
  policy_damping_ = hyperparameters.policy_damping;
  critic_damping_ = hyperparameters.critic_damping;
  FactoriseSolvers();
}

void FunctionSpace::FactoriseSolvers() {
  const auto& [feature_gram, kernel_matrix] = gram_;
  const Index linear_count = dictionary_->observation_dim() + 1;
  ParallelFor(std::ssize(solvers_), [&](Index i) {
    auto& [type, solver] = *std::next(solvers_.begin(), i);
    switch (type) {
      case SolverType::kPolicyGram:
        solver.Factorise(feature_gram, policy_damping_, kernel_matrix);
        break;
      case SolverType::kCriticGram:
        solver.Factorise(feature_gram, critic_damping_, kernel_matrix);
        break;
      case SolverType::kLinearCriticGram:
        solver.Factorise(feature_gram.bottomRightCorner(linear_count, linear_count), critic_damping_,
                         MatrixD::Identity(linear_count, linear_count));
        break;
      case SolverType::kKernel:
        if (dictionary_changed_) solver.Factorise(0 * feature_gram, 1, kernel_matrix);
        break;
    }
  });
  dictionary_changed_ = false;
}

FunctionSpace::State FunctionSpace::SaveState() const {
  return {.dictionary = dictionary_,
          .feature_gram = gram_.feature_gram,
          .state_sample = state_sample_.states(),
          .moments = moments_.state(),
          .dynamics_importance = dynamics_relevance_.importance(),
          .replacement_fraction = updater_.replacement_fraction(),
          .last_dictionary_update_step = last_dictionary_update_step_,
          .last_gram_update_step = last_gram_update_step_,
          .policy_damping = policy_damping_,
          .critic_damping = critic_damping_,
          .projection_error = projection_error_};
}

void FunctionSpace::RestoreState(State state) {
  dictionary_ = std::move(state.dictionary);
  gram_ = {.feature_gram = std::move(state.feature_gram), .kernel_matrix = dictionary_->ComputeKernelMatrix()};
  state_sample_.RestoreStates(state.state_sample);
  moments_.RestoreState(std::move(state.moments));
  dynamics_relevance_.RestoreImportance(std::move(state.dynamics_importance));
  updater_.set_replacement_fraction(state.replacement_fraction);
  last_dictionary_update_step_ = state.last_dictionary_update_step;
  last_gram_update_step_ = state.last_gram_update_step;
  policy_damping_ = state.policy_damping;
  critic_damping_ = state.critic_damping;
  projection_error_ = state.projection_error;
  dictionary_changed_ = true;
  if (last_gram_update_step_ > 0) FactoriseSolvers();
}

}  // namespace okra
