#include "learner/algorithm/option_blocks.h"

#include "common/math/matmul.h"

namespace okra {

Matrix GatherActiveOption(const OutputLayout& layout, const Trajectory& trajectory, const ConstMatrixRef& blocks) {
  Matrix values = Matrix::Zero(trajectory.row_count(), layout.action_dim);
  for (Index row = 0; row < trajectory.row_count(); ++row) {
    if (IsSegmentEnd(trajectory.step_type[row])) continue;
    values.row(row) = blocks.row(row).segment(layout.mean_offset(trajectory.option[row]), layout.action_dim);
  }
  return values;
}

void ScatterActiveOption(const OutputLayout& layout, const Trajectory& trajectory, const ConstMatrixRef& values,
                         Matrix& blocks) {
  for (Index row = 0; row < trajectory.row_count(); ++row) {
    if (IsSegmentEnd(trajectory.step_type[row])) continue;
    blocks.row(row).segment(layout.mean_offset(trajectory.option[row]), layout.action_dim) = values.row(row);
  }
}

void ApplyOptionCoupling(float coupling, const RowVector& occupancy, MatrixRef directions) {
  const Index block_size = directions.rows() / occupancy.size();
  Matrix sum = Matrix::Zero(block_size, directions.cols());
  for (Index option = 0; option < occupancy.size(); ++option) {
    sum += directions.middleRows(option * block_size, block_size);
  }
  for (Index option = 0; option < occupancy.size(); ++option) {
    auto block = directions.middleRows(option * block_size, block_size);
    block = coupling * sum + (1 - coupling) / occupancy[option] * block;
  }
}

void DecayOptionDifferences(float decay, Index option_count, MatrixRef blocks) {
  if (decay == 0) return;
  const RowVector occupancy = RowVector::Constant(option_count, 1 / static_cast<float>(option_count));
  blocks /= static_cast<float>(option_count);
  ApplyOptionCoupling(decay, occupancy, blocks);
}

void LeftMultiplyOptionBlocks(const ConstMatrixRef& matrix, MatrixRef directions) {
  for (Index first = 0; first < directions.rows(); first += matrix.rows()) {
    directions.middleRows(first, matrix.rows()) = MatMul(matrix, directions.middleRows(first, matrix.rows()));
  }
}

}  // namespace okra
