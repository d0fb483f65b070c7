#include "learner/service/async_scheduler.h"

#include "tests/learner/service/coordinator_fixture.h"

namespace okra {
namespace {

class AsyncSchedulerTest : public CoordinatorFixture {};

TEST(BatchPlanTest, BatchGrowsWithRootOfStepCount) {
  v1::Settings settings;
  settings.set_steps(5000000);
  const auto compute_batch_size = [&](double growth, int64_t step_count) {
    settings.set_batch_growth(growth);
    SchedulerLoad load;
    load.remaining_step_count = settings.steps() - step_count;
    const BatchPlan plan = ComputeBatchPlan(settings, 10, load);
    return plan.messages_per_batch * plan.rollout_length;
  };
  EXPECT_EQ(compute_batch_size(2, 1000), 1024);
  EXPECT_EQ(compute_batch_size(2, int64_t{1} << 22), 4096);
  EXPECT_EQ(compute_batch_size(0, int64_t{1} << 22), 1024);
}

TEST_F(AsyncSchedulerTest, GrantsCreditsForTwoBatches) {
  const int64_t actor_id = RegisterActor();
  EXPECT_EQ(PopMessage(actor_id).credit_limit(), 8);
  SubmitMessages(actor_id, 0, 8);
  EXPECT_FALSE(coordinator->PopOutgoingMessage(actor_id).has_value());
}

TEST_F(AsyncSchedulerTest, WaitsForFullBatch) {
  const int64_t actor_id = ConnectActor();
  SubmitMessages(actor_id, 0, 3);
  EXPECT_TRUE(PollBatch().messages.empty());
  SubmitMessages(actor_id, 0, 5);
  EXPECT_EQ(PollBatch().messages.size(), 4);
}

TEST_F(AsyncSchedulerTest, RenewsCreditsOfTrainedBatch) {
  const int64_t actor_id = ConnectActor();
  SubmitMessages(actor_id, 0, 8);
  PollBatch();
  PublishDelta();
  EXPECT_EQ(PopMessage(actor_id).credit_limit(), 12);
}

TEST_F(AsyncSchedulerTest, DividesCreditsInProportionToWorkerCount) {
  const int64_t small_actor_id = RegisterActor(1);
  const int64_t large_actor_id = RegisterActor(9);
  EXPECT_EQ(PopMessage(small_actor_id).credit_limit(), 2);
  EXPECT_EQ(PopMessage(large_actor_id).credit_limit(), 18);
  coordinator->UnregisterActor(large_actor_id);
  EXPECT_EQ(PopMessage(small_actor_id).credit_limit(), 8);
}

TEST_F(AsyncSchedulerTest, BatchHasOneMessagePerWorker) {
  RegisterActor(1);
  const int64_t actor_id = RegisterActor(9);
  PopMessage(actor_id);
  SubmitMessages(actor_id, 0, 18);
  EXPECT_EQ(PollBatch().messages.size(), 10);
}

TEST_F(AsyncSchedulerTest, MergesSmallRemainderIntoLastBatch) {
  SubmitMessages(ConnectActor(), 0, 8);
  EXPECT_EQ(PollBatch(/*remaining_step_count=*/55).messages.size(), 6);
}

TEST_F(AsyncSchedulerTest, IdleActorsDoNotBlockActiveActor) {
  const int64_t active_actor_id = RegisterActor();
  for (int i = 0; i < 9; ++i) ConnectActor();
  for (int policy_version = 0; policy_version < 3; ++policy_version) {
    for (int i = 0; i < 10; ++i) {
      PopMessage(active_actor_id);
      SubmitMessages(active_actor_id, policy_version);  // Throws if the message exceeds the credit limit.
    }
    ASSERT_EQ(PollBatch().messages.size(), 10);
    PublishDelta();
  }
}

TEST_F(AsyncSchedulerTest, GrantsExtraCreditsForNetworkLatency) {
  const int64_t actor_id = RegisterActor();
  v1::Experience experience = MakeExperience(0);
  experience.set_echo_timestamp(PopMessage(actor_id).timestamp());
  experience.set_seconds(1e-12);  // Any round trip is long enough to reach the maximum of 64 latency credits.
  SubmitExperience(actor_id, experience);
  EXPECT_EQ(PopMessage(actor_id).credit_limit(), 64 + 2 * (1 + 64 / 4));
  EXPECT_GT(GetStatus().actors(0).round_trip_seconds(), 0);
}

BatchPlan ComputeDefaultPlan(int64_t thread_count, int64_t step_count) {
  const v1::Settings settings;
  return ComputeBatchPlan(settings, /*observation_dim=*/17,
                          {.thread_count = thread_count, .remaining_step_count = settings.steps() - step_count});
}

TEST(BatchPlanTest, FewWorkersUseConfiguredSettings) {
  const BatchPlan plan = ComputeDefaultPlan(2, 0);
  EXPECT_EQ(plan.rollout_length, 256);
  EXPECT_EQ(plan.environment_count, 4);
  EXPECT_EQ(plan.messages_per_batch, 4);
}

TEST(BatchPlanTest, ManyWorkersSendShortMessagesEarlyInRun) {
  const BatchPlan plan = ComputeDefaultPlan(64, 0);
  EXPECT_EQ(plan.rollout_length, 67);  // 4 / (1 - 0.99 * 0.95)
  EXPECT_EQ(plan.environment_count, 1);
  EXPECT_EQ(plan.messages_per_batch, 64);
  EXPECT_EQ(ComputeDefaultPlan(64, 1000000).rollout_length, 256);
}

TEST(BatchPlanTest, BatchGrowthIsBounded) {
  const BatchPlan plan = ComputeDefaultPlan(100000, 1000000000);
  EXPECT_LE(plan.messages_per_batch * plan.rollout_length, 34 * v1::Settings().batch());
}

}  // namespace
}  // namespace okra
