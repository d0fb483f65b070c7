#include "learner/algorithm/option_blocks.h"

#include "tests/support/fixtures.h"

namespace okra {
namespace {

TEST(OptionBlocksTest, DecayKeepsAverageAndShrinksDifferences) {
  Matrix blocks{{1, 10}, {2, 20}, {6, 60}};
  DecayOptionDifferences(0.25F, 3, blocks);
  EXPECT_TRUE(blocks.isApprox(Matrix{{1.5F, 15}, {2.25F, 22.5F}, {5.25F, 52.5F}})) << blocks;
}

}  // namespace
}  // namespace okra
