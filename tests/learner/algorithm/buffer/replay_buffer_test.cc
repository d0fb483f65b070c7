#include "learner/algorithm/buffer/replay_buffer.h"

#include <map>

#include "tests/support/fixtures.h"

namespace okra {
namespace {

// A sample from episodes of 1 to 40 steps, whose observations and rewards are the step index. Episodes of even length
// terminate.
class ReplayBufferTest : public testing::Test {
 protected:
  ReplayBufferTest() {
    ReplayBuffer buffer(500, 16);
    for (int length = 1; length <= 40; ++length) {
      Trajectory batch;
      batch.observation_dim = batch.action_dim = 1;
      for (const int step_count : {length, 3}) {
        for (int step = 0; step < step_count; ++step, ++total_step_count) {
          batch.AddStep(step == 0 ? StepType::kFirst : StepType::kMid, 0, RowVector::Constant(1, total_step_count),
                        RowVector::Zero(1), 0, total_step_count);
          is_terminal[total_step_count] = step + 1 == step_count && step_count % 2 == 0;
        }
        batch.AddFinalObservation(step_count % 2 == 0 ? StepType::kTerminated : StepType::kTruncated,
                                  RowVector::Constant(1, total_step_count));
      }
      buffer.Add(batch);
    }

    Rng rng = MakeTestRng();
    sample = buffer.Sample(200000, rng);
    recent_sample = buffer.Sample(20000, rng, /*max_age=*/100);
    for (Index row = 0; row < sample.row_count(); ++row) {
      if (!IsSegmentEnd(sample.step_type[row])) ++sample_counts[sample.reward[row]];
    }
  }

  float total_step_count = 0;
  Trajectory sample, recent_sample;
  // Both by step index.
  std::map<float, bool> is_terminal;
  std::map<float, int> sample_counts;
};

TEST_F(ReplayBufferTest, SamplePreservesTransitions) {
  ASSERT_GE(sample.step_count(), 200000);
  for (Index row = 0; row < sample.row_count(); ++row) {
    ASSERT_EQ(IsSegmentStart(sample.step_type[row]), row == 0 || IsSegmentEnd(sample.step_type[row - 1]));
    if (IsSegmentEnd(sample.step_type[row])) continue;
    const float step = sample.reward[row];
    ASSERT_EQ(sample.observation[row], step);
    ASSERT_EQ(sample.observation.at(row + 1), step + 1);
    ASSERT_EQ(sample.step_type[row + 1] == StepType::kTerminated, is_terminal[step]);
  }
}

TEST_F(ReplayBufferTest, RetainsNewestStepsUpToCapacity) {
  ASSERT_THAT(sample_counts.size(), testing::AllOf(testing::Gt(480), testing::Le(500)));
  EXPECT_EQ(sample_counts.begin()->first, total_step_count - static_cast<float>(sample_counts.size()));
}

TEST_F(ReplayBufferTest, SamplesRecentStepsMoreOften) {
  ASSERT_FALSE(sample_counts.empty());
  EXPECT_GT(sample_counts.rbegin()->second, 10 * sample_counts.begin()->second);
}

TEST_F(ReplayBufferTest, MaxAgeExcludesOlderSteps) {
  EXPECT_NEAR(total_step_count - recent_sample.observation_matrix().minCoeff(), 100, 30);
}

}  // namespace
}  // namespace okra
