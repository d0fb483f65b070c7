// Each decoder gets many mutated copies of a valid input. It must throw Error, or return a value that gives finite
// results in use. OKRA_FUZZ_ROUNDS sets the number of copies. The sanitizers also detect invalid memory accesses.
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "common/codec/delta_codec.h"
#include "common/codec/experience_codec.h"
#include "common/codec/policy_codec.h"
#include "common/policy/option_executor.h"
#include "common/rollout/rollout_worker.h"
#include "environments/mujoco/mujoco_environment.h"
#include "environments/mujoco/task_file.h"
#include "environments/mujoco/task_loader.h"
#include "learner/algorithm/option_critic.h"
#include "learner/training/trainer.h"
#include "okra/v1/checkpoint.pb.h"
#include "tests/support/fixtures.h"
#include "tests/support/variants.h"

namespace okra {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;

constexpr OutputLayout kLayout{.option_count = 2, .action_dim = 1};
constexpr const char* kFuzzSettings = "centres=8 batch=20 refresh=50 ";

class FuzzTest : public testing::Test {
 protected:
  int SampleIndex(int64_t count) { return static_cast<int>(rng() % count); }

  template <typename T>
  T PickEdgeValue() {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 9> values{
        0, 1, -1, 3, 255, Limits::max(), Limits::lowest(), Limits::quiet_NaN(), Limits::infinity()};
    return values.at(SampleIndex(values.size()));
  }

  void Mutate(std::string& bytes) {
    const int position = SampleIndex(std::ssize(bytes) + 1);
    bytes.replace(position, SampleIndex(4) == 0 ? SampleIndex(std::ssize(bytes) + 1) : SampleIndex(2), SampleIndex(3),
                  static_cast<char>(rng() >> SampleIndex(64)));
  }

  template <typename T>
  void MutateNumber(Message& message, const Field* field,
                    void (google::protobuf::Reflection::*set)(Message*, const Field*, T) const) {
    const auto& reflection = *message.GetReflection();
    if (!field->is_repeated()) {
      (reflection.*set)(&message, field, PickEdgeValue<T>());
      return;
    }
    const auto values = reflection.GetMutableRepeatedFieldRef<T>(&message, field);
    if (values.empty() || SampleIndex(4) == 0) {
      values.Add(PickEdgeValue<T>());
    } else {
      values.Set(SampleIndex(values.size()), PickEdgeValue<T>());
    }
  }

  void Mutate(Message& message) {
    using google::protobuf::Reflection;
    const Reflection& reflection = *message.GetReflection();
    const Field* field = message.GetDescriptor()->field(SampleIndex(message.GetDescriptor()->field_count()));
    const int size = field->is_repeated() ? reflection.FieldSize(message, field) : 0;
    if (SampleIndex(8) == 0) {
      size > 0 && SampleIndex(2) == 0 ? reflection.RemoveLast(&message, field) : reflection.ClearField(&message, field);
    } else if (field->cpp_type() == Field::CPPTYPE_MESSAGE && !field->is_repeated()) {
      Mutate(*reflection.MutableMessage(&message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
      Mutate(size > 0 ? *reflection.MutableRepeatedMessage(&message, field, SampleIndex(size))
                      : *reflection.AddMessage(&message, field));
    } else if (field->cpp_type() == Field::CPPTYPE_STRING) {
      std::string bytes = reflection.GetString(message, field);
      Mutate(bytes);
      reflection.SetString(&message, field, bytes);
    } else if (field->cpp_type() == Field::CPPTYPE_BOOL) {
      reflection.SetBool(&message, field, SampleIndex(2) == 0);
    } else if (field->cpp_type() == Field::CPPTYPE_ENUM) {
      reflection.SetEnumValue(&message, field, SampleIndex(6) - 1);
    } else if (field->cpp_type() == Field::CPPTYPE_INT32) {
      MutateNumber<int32_t>(message, field, &Reflection::SetInt32);
    } else if (field->cpp_type() == Field::CPPTYPE_INT64) {
      MutateNumber<int64_t>(message, field, &Reflection::SetInt64);
    } else if (field->cpp_type() == Field::CPPTYPE_FLOAT) {
      MutateNumber<float>(message, field, &Reflection::SetFloat);
    } else {
      MutateNumber<double>(message, field, &Reflection::SetDouble);
    }
  }

  template <typename Input>
  void RunMutations(const Input& valid_input, const auto& consume) {
    const char* configured_count = std::getenv("OKRA_FUZZ_ROUNDS");
    const int round_count = configured_count == nullptr ? 1000 : std::stoi(configured_count);
    consume(valid_input);
    int rejected_count = 0;
    for (int round = 0; round < round_count; ++round) {
      Input input = valid_input;
      for (int count = SampleIndex(3); count >= 0; --count) Mutate(input);
      try {
        consume(input);
      } catch (const Error&) {
        ++rejected_count;
      }
    }
    // The mutations must exercise both rejection and acceptance.
    EXPECT_GT(rejected_count, round_count / 20);
    EXPECT_LT(rejected_count, round_count - round_count / 200);
  }

  Rng rng = MakeTestRng();
  Policy policy = MakeRandomPolicy(2, 6, kLayout, rng);
  Matrix states = SampleNormalMatrix(8, 2, rng);
};

void ExpectFinitePolicy(const Policy& policy, const Matrix& states) {
  EXPECT_TRUE(policy.dictionary->EvaluateFunctions(states, policy.coefficients).allFinite());
  EXPECT_TRUE(policy.log_sigma.allFinite());
  EXPECT_TRUE(policy.covariance_unit_lower.allFinite());
}

TEST_F(FuzzTest, AcceptedExperienceGivesFiniteUpdate) {
  const v1::Settings settings = ResolveAssignments(kFuzzSettings, 2, 1).values;
  Experience experience = MakeRandomExperience(2, kLayout, 9, rng);
  experience.trajectory.Append(MakeRandomExperience(2, kLayout, 9, rng).trajectory);
  experience.episodes.push_back({.total_reward = 1, .length = 9});
  RunMutations(EncodeExperience(experience, 0), [&](const v1::Experience& message) {
    const Trajectory batch = DecodeExperience(message, 2, kLayout, 20).trajectory;
    OptionCritic agent = MakeAgent(settings, MakeTestSpec(2, 1));
    if (batch.step_count() > 0) agent.Update(batch);
    ExpectFinitePolicy(agent.policy(), states);
    ExpectFinitePolicy(agent.GetAveragedPolicy(), states);
    EXPECT_TRUE(agent.SaveState().critic_networks.networks.at(0).parameters.allFinite());
  });
}

TEST_F(FuzzTest, AcceptedPolicyGivesFiniteActions) {
  RunMutations(EncodePolicy(policy), [&](const v1::Policy& message) {
    const Policy decoded = DecodePolicy(message);
    const Matrix observation = SampleNormalMatrix(1, decoded.dictionary->observation_dim(), rng);
    ExpectFinitePolicy(decoded, observation);
    OptionExecutor executor;
    const RowVector action = executor.Step(decoded, observation, rng);
    EXPECT_EQ(action.size(), decoded.layout.action_dim);
    EXPECT_TRUE(action.allFinite()) << action;
  });
}

TEST_F(FuzzTest, AcceptedDeltaGivesFinitePolicy) {
  const EncodedDelta encoded = EncodeDelta(policy, MakeRandomPolicy(2, 8, kLayout, rng), states, 1e-3);
  ASSERT_TRUE(encoded.message.has_value());
  RunMutations(encoded.message.value_or(v1::PolicyDelta()), [&](const v1::PolicyDelta& delta) {
    const Policy decoded = ApplyDelta(policy, delta);
    ASSERT_EQ(decoded.coefficients.rows(), kLayout.output_dim());
    ASSERT_EQ(decoded.coefficients.cols(), decoded.dictionary->feature_count());
    ExpectFinitePolicy(decoded, states);
  });
}

TEST_F(FuzzTest, AcceptedJobGivesFiniteExperience) {
  RolloutWorker worker(MakeMujocoEnvironmentFactory(LoadTask(kSliderTask)), {});
  RolloutState initial_state;
  worker.RunJob(policy, 5, 0, initial_state);
  v1::Job valid_job;
  *valid_job.mutable_simulation() = EncodeRolloutState(initial_state);
  RunMutations(valid_job, [&](const v1::Job& job) {
    RolloutState state = DecodeRolloutState(job.simulation());
    const Experience experience = worker.RunJob(policy, 5, job.number(), state);
    const Trajectory& trajectory = experience.trajectory;
    EXPECT_EQ(trajectory.step_count() + experience.unstable_episode_count, 5);
    for (const auto* values : {&trajectory.observation, &trajectory.action, &trajectory.log_prob, &trajectory.reward}) {
      EXPECT_TRUE(Eigen::Map<const RowVector>(values->data(), std::ssize(*values)).allFinite());
    }
  });
}

TEST_F(FuzzTest, AcceptedAgentStateGivesFiniteUpdate) {
  const Trajectory batch = MakeRandomExperience(2, kLayout, 20, rng).trajectory;
  const EnvironmentSpec spec = MakeTestSpec(2, 1);
  for (const char* critic : {"value_network", "compatible", "neural"}) {
    SCOPED_TRACE(critic);
    const ResolvedSettings settings =
        ResolveAssignments(absl::StrCat(kFuzzSettings, "covariance=full hidden=4 critic=", critic), 2, 1);
    v1::Checkpoint checkpoint;
    Trainer original(settings, spec, checkpoint, std::nullopt, 1);
    for (int i = 0; i < 3; ++i) original.TrainOnBatch(batch);
    original.SaveState(checkpoint);
    const v1::Agent valid_agent = checkpoint.agent();
    RunMutations(valid_agent, [&](const v1::Agent& message) {
      *checkpoint.mutable_agent() = message;
      Trainer resumed(settings, spec, checkpoint, std::nullopt, 1);
      resumed.TrainOnBatch(batch);
      EXPECT_EQ(resumed.agent().step_count(), message.step_count() + 20);
      ExpectFinitePolicy(resumed.broadcast_policy(), states);
      ExpectFinitePolicy(resumed.agent().GetAveragedPolicy(), states);
    });
  }
}

TEST_F(FuzzTest, AcceptedTaskFileGivesFiniteSteps) {
  const TemporaryDirectory temporary;
  for (const std::string name : {kSliderTask, "Arm"}) {
    const LoadedTask task = LoadTask(name);
    const std::shared_ptr<mjModel> model = CopyModelSharingAssets(task.model);
    model->narena = 1 << 16;  // AddressSanitizer is slow to allocate the default of several megabytes.
    RunMutations(ReadFileContents(FindTask(name)), [&](const std::string& text) {
      std::ofstream(temporary / "task.yaml") << text;
      MujocoEnvironment environment(ReadTaskFile(temporary / "task.yaml").task, model);
      // Policies receive the observation as float32.
      const auto is_observation_finite = [&] { return environment.observation().cast<float>().allFinite(); };
      environment.Reset(rng);
      EXPECT_TRUE(is_observation_finite()) << text;
      const StepResult result = environment.Step(RowVector::Zero(task.spec.action_dim()));
      EXPECT_TRUE(std::isfinite(result.reward)) << text;
      EXPECT_TRUE(result.unstable || is_observation_finite()) << text;
    });
  }
}

}  // namespace
}  // namespace okra
