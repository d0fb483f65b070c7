#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "common/math/least_squares.h"
#include "learner/algorithm/basis/dictionary_updater.h"
#include "learner/algorithm/basis/dynamics_relevance.h"
#include "learner/algorithm/basis/kernel_options.h"
#include "learner/algorithm/basis/projection.h"
#include "learner/algorithm/buffer/state_sample_buffer.h"
#include "learner/algorithm/hyperparameters.h"

namespace okra {

// The matrix that a solver inverts, with G the feature Gram matrix and N the kernel matrix.
enum class SolverType : uint8_t {
  kPolicyGram,        // G + policy_damping N
  kCriticGram,        // G + critic_damping N
  kLinearCriticGram,  // The same, restricted to the linear and constant features.
  kKernel,            // N
};

// The functions that are expanded in a space, as a dictionary update needs them.
struct ExpandedFunctions {
  // Each is [functions, features], and is replaced by its projection onto a new dictionary.
  std::vector<Matrix*> coefficients;
  // The functions whose input gradients determine the length scales. See ComputeInputSensitivity.
  std::vector<Matrix> sensitivity_groups;
  // If it is set, it gives the sensitivity at raw `states` of one more function, which is not in the space.
  std::function<RowVector(const Matrix& states)> compute_external_sensitivity = nullptr;
  // The error at raw `states` of replacing the first of `coefficients` by its projection onto `dictionary`.
  std::function<double(const std::shared_ptr<const Dictionary>& dictionary, const Matrix& projected,
                       const Matrix& states)>
      compute_error;
};

// A finite-dimensional subspace of the RKHS that follows the state distribution: a dictionary with its observation
// normaliser, its Gram matrices and their factorisations. It does not depend on what the functions in it represent.
class FunctionSpace {
 public:
  struct State {
    std::shared_ptr<const Dictionary> dictionary;
    MatrixD feature_gram;
    Matrix state_sample;
    RunningMoments::State moments;
    RowVector dynamics_importance;
    float replacement_fraction = 1;
    int64_t last_dictionary_update_step = 0;  // Of the last attempt, whether or not it was accepted.
    int64_t last_gram_update_step = 0;
    double policy_damping = 0, critic_damping = 0;  // At the last update of the Gram matrix.
    double projection_error = 0;
  };

  // Starts with a dictionary that has no centres. Functions in it must be constant until its first update.
  FunctionSpace(KernelOptions options, Index observation_dim);

  // Replaces the initial dictionary by a trained one, which later updates change only gradually.
  void WarmStart(std::shared_ptr<const Dictionary> dictionary);

  // Returns a solver that UpdateGramMatrix keeps factorised. The reference is valid for the lifetime of this object.
  const DampedCholesky& RegisterSolver(SolverType type) { return solvers_[type]; }

  // Records the raw `states`. If a dictionary update is due, proposes a dictionary and projects `functions` onto it,
  // and accepts the result if its error on `batch` is at most max_projection_kl. Returns whether it was accepted.
  bool UpdateDictionary(const ConstMatrixRef& states, const Trajectory& batch, const ExpandedFunctions& functions,
                        const Hyperparameters& hyperparameters, const TrainingProgress& progress, Rng& rng);

  // If it is due or the dictionary has changed, updates the feature Gram matrix from `states` and factorises the
  // solvers.
  void UpdateGramMatrix(const ConstMatrixRef& states, const Hyperparameters& hyperparameters,
                        const TrainingProgress& progress, Rng& rng);

  [[nodiscard]] const std::shared_ptr<const Dictionary>& dictionary() const { return dictionary_; }
  [[nodiscard]] const MatrixD& feature_gram() const { return gram_.feature_gram; }
  // Of the last accepted dictionary update.
  [[nodiscard]] double projection_error() const { return projection_error_; }

  [[nodiscard]] State SaveState() const;
  // `state` must have the dimensions of this space. Throws Error if its Gram matrix cannot be factorised.
  void RestoreState(State state);

 private:
  void FactoriseSolvers();

  KernelOptions options_;
  std::shared_ptr<const Dictionary> dictionary_;
  GramMatrices gram_;
  std::map<SolverType, DampedCholesky> solvers_;
  bool dictionary_changed_ = true;  // Since the last factorisation.
  RunningMoments moments_;
  StateSampleBuffer state_sample_;
  DynamicsRelevanceEstimator dynamics_relevance_;
  DictionaryUpdater updater_;
  int64_t last_dictionary_update_step_ = 0;
  int64_t last_gram_update_step_ = 0;
  double policy_damping_ = 0, critic_damping_ = 0;
  double projection_error_ = 0;
};

}  // namespace okra
