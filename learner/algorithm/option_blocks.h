// Operations on matrices that have a block of rows or columns for each option.
#pragma once

#include "common/policy/policy.h"
#include "common/rollout/trajectory.h"

namespace okra {

// Selects each row's block for its active option from `blocks` [rows, at least options * actions]. Returns
// [rows, actions], with 0 in the final row of each segment.
Matrix GatherActiveOption(const OutputLayout& layout, const Trajectory& trajectory, const ConstMatrixRef& blocks);

// The inverse. Leaves other options' blocks, and the final row of each segment, unchanged.
void ScatterActiveOption(const OutputLayout& layout, const Trajectory& trajectory, const ConstMatrixRef& values,
                         Matrix& blocks);

// Shares update directions between options. Each option's block of rows becomes `coupling` times the sum of all blocks,
// plus (1 - coupling) / occupancy times its own. This is a product kernel over (state, option) whose option factor is
// positive definite, so an ascent direction remains one.
void ApplyOptionCoupling(float coupling, const RowVector& occupancy, MatrixRef directions);

// Moves each option's block of rows towards the average of all blocks, by the fraction `decay`.
void DecayOptionDifferences(float decay, Index option_count, MatrixRef blocks);

// Multiplies each option's block of rows by `matrix` [actions, actions].
void LeftMultiplyOptionBlocks(const ConstMatrixRef& matrix, MatrixRef directions);

}  // namespace okra
