// Backward compatibility with files from earlier releases. tests/data/README.md describes the fixtures.
#include <filesystem>

#include "common/codec/checksummed_file.h"
#include "common/codec/policy_codec.h"
#include "common/codec/policy_file.h"
#include "google/protobuf/util/json_util.h"
#include "okra/v1/checkpoint.pb.h"
#include "tests/support/okra_process.h"

namespace okra {
namespace {

// The tolerance allows for rounding differences between CPUs.
void ExpectRecordedReturns(const std::string& policy, const std::filesystem::path& directory) {
  const v1::Evaluation result = RunEval({policy});
  v1::Evaluation recorded;
  ASSERT_TRUE(
      google::protobuf::util::JsonStringToMessage(ReadFileContents(directory / "evaluation.json"), &recorded).ok());
  ASSERT_EQ(recorded.returns_size(), 10);
  EXPECT_THAT(result.returns(), testing::Pointwise(testing::DoubleNear(0.01), recorded.returns()));
  EXPECT_EQ(result.trained_steps(), recorded.trained_steps());
}

constexpr const char* kFormat0Directory = OKRA_TEST_DIRECTORY "/data/format-0";

TEST(Format0Test, PolicyReproducesTheRecordedReturns) { ExpectRecordedReturns(kFormat0Directory, kFormat0Directory); }

TEST(Format0Test, CompressUpgradesThePolicyForExport) {
  const TemporaryDirectory temporary;
  ExpectRun({"export", kFormat0Directory, "--onnx", temporary / "policy.onnx"}, 1,
            "okra compress OLD --centres 8192 --out NEW");
  ExpectSuccess({"compress", kFormat0Directory, "--centres", "8192", "--out", temporary / "new.policy"});
  ExpectRecordedReturns(temporary / "new.policy", kFormat0Directory);
  ExpectSuccess({"export", temporary / "new.policy", "--onnx", temporary / "policy.onnx"});
}

class Format1Test : public testing::TestWithParam<std::string> {
 protected:
  Format1Test() {
    std::filesystem::copy(OKRA_TEST_DIRECTORY "/data/format-1/" + GetParam(), run,
                          std::filesystem::copy_options::recursive);
  }

  void ResumeTraining(const std::string& steps) const {
    ExpectRun({"train", run / "task.yaml", "--config", run / "config.yaml", "--steps", steps, "--out", run}, 0,
              "resuming after 4096 steps");
  }

  TemporaryDirectory temporary;
  std::filesystem::path run = temporary / "run";
};
INSTANTIATE_TEST_SUITE_P(, Format1Test, testing::Values("natural", "deterministic", "semantics"),
                         [](const auto& test) { return test.param; });

TEST_P(Format1Test, FilesHaveNoUnknownFields) {
  v1::StoredPolicy policy = ReadPolicyFile(run);
  v1::Checkpoint checkpoint;
  FileFormat{.kind = "checkpoint", .version = 1}.Read(run / "checkpoint.1", checkpoint);
  for (google::protobuf::Message* message : std::vector<google::protobuf::Message*>{&policy, &checkpoint}) {
    const size_t size = message->ByteSizeLong();
    message->DiscardUnknownFields();
    EXPECT_EQ(message->ByteSizeLong(), size);
  }
}

TEST_P(Format1Test, PolicyReproducesTheRecordedReturns) { ExpectRecordedReturns(run, run); }

TEST_P(Format1Test, PolicyExportsToOnnx) {
  ExpectSuccess({"export", run, "--onnx", temporary / "policy.onnx"});
  EXPECT_THAT(ReadFileContents(temporary / "policy.onnx"), testing::HasSubstr("option_probabilities"));
}

TEST_P(Format1Test, PolicyInitialisesANewRun) {
  const Policy initial = DecodePolicy(ReadPolicyFile(run).policy());
  Rng rng = MakeTestRng();
  const Matrix states = 0.3F * SampleNormalMatrix(100, ReadPolicyFile(run).policy().metric().mean_size(), rng);
  // The step size is minimal, so the result stays at the policy that training starts from.
  const auto train = [&](const std::string& name, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"train", run / "task.yaml", "--steps=100", "--set=lock_step=true", "--set=kl=1e-6",
                                 "--set=final_kl=1e-6", "--set=option_rate=0", "--out", temporary / name});
    ExpectSuccess(flags);
    return DecodePolicy(ReadPolicyFile(temporary / name).policy());
  };
  EXPECT_LT(ComputeKlDivergence(initial, train("warm", {"--init-from", run}), states), 1e-4);
  EXPECT_GT(ComputeKlDivergence(initial, train("cold", {}), states), 1e-3);
}

TEST_P(Format1Test, ResumeRestoresThePolicyFromTheCheckpoint) {
  std::filesystem::remove(run / "latest.policy");
  ResumeTraining("4096");
  ExpectRecordedReturns(run, run);
  ResumeTraining("6000");
  EXPECT_EQ(QueryStatus(run / "join.yaml").steps(), 6000);
}

// The defaults have changed since the run began.
TEST_P(Format1Test, ResumesWithoutItsConfigFile) {
  for (const char* steps : {"5000", "6000"}) {
    ExpectRun({"train", run / "task.yaml", "--steps", steps, "--out", run,
               GetParam() == "deterministic" ? "--set=lock_step=false" : "--set=lock_step=true"},
              0, "resuming after");
  }
  EXPECT_THAT(ReadFileContents(run / "config.yaml"), testing::Not(testing::HasSubstr("auto")));
}

TEST_P(Format1Test, ResumeMigratesProgressCsv) {
  constexpr const char* kFormat1Progress =
      "steps,updates,seconds,steps_per_second,episodes,mean_return,mean_length,kl,sigma,policy_lag,dropped_steps,"
      "diverged_episodes,dictionary_size,compression_error,broadcast_error,bytes_sent,bytes_received,"
      "option_0_share,option_0_duration,option_1_share,option_1_duration\n"
      "3840,15,0.81,346.3,174,-13.89,20,0.0021,0.33,0,0,0,16,1.04e-05,0.0002,42208,151994,0.5066,6.069,0.4934,6.293\n"
      "4096,16,0.86,642.7,186,-15.28,20,0.0023,0.32,0,0,0,16,1.04e-05,0.0005,44213,164316,0.5004,6.073,0.4996,6.376\n";
  const std::string progress_file = temporary.Write("run/progress.csv", kFormat1Progress);
  const std::vector<CsvRow> old_rows = ReadCsvRows(progress_file);
  ResumeTraining("6000");
  ExpectSuccess({"train", run / "task.yaml", "--config", run / "config.yaml", "--steps=1", "--out", temporary / "new"});

  const std::vector<CsvRow> rows = ReadCsvRows(progress_file);
  ASSERT_GT(rows.size(), old_rows.size());
  EXPECT_EQ(rows[0], ReadCsvRows(temporary / "new/progress.csv").at(0));
  ASSERT_THAT(rows, testing::Each(testing::SizeIs(rows[0].size())));
  for (size_t i = 1; i < old_rows.size(); ++i) {
    CsvRow expected = old_rows[i];
    expected.resize(rows[0].size());
    EXPECT_EQ(rows[i], expected);
  }
  for (size_t i = 0; i < old_rows[0].size(); ++i) EXPECT_EQ(rows[0].at(i), old_rows[0][i]);
  EXPECT_EQ(GetCsvColumn(rows, "steps").back(), "6000");
  EXPECT_LT(std::stod(GetCsvColumn(rows, "reward_distance").back()), 0);
}

}  // namespace
}  // namespace okra
