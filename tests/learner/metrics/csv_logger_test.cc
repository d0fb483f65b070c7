#include "learner/metrics/csv_logger.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "learner/metrics/metrics.h"
#include "tests/learner/metrics/example_status.h"
#include "tests/support/fixtures.h"

namespace okra {
namespace {

class CsvLoggerTest : public testing::Test {
 protected:
  // Starts a logger from a checkpoint at `checkpoint_steps`, and appends a row for each of `row_steps`.
  void LogRows(int64_t checkpoint_steps, const std::vector<int64_t>& row_steps) {
    CsvLogger logger(directory / "", MakeExampleStatus(checkpoint_steps, reward_term_name));
    for (const int64_t step_count : row_steps) logger.Append(MakeExampleStatus(step_count, reward_term_name));
  }
  [[nodiscard]] std::vector<std::string> ReadLines() const {
    return absl::StrSplit(ReadFileContents(directory / CsvLogger::kFileName), '\n', absl::SkipEmpty());
  }
  [[nodiscard]] std::vector<std::string> ReadFirstColumn() const {
    std::vector<std::string> cells = ReadLines();
    for (std::string& cell : cells) cell.resize(cell.find(','));
    return cells;
  }

  void ExpectMigration(const std::string& line_ending) {
    const std::string old_header =
        "steps,updates,seconds,steps_per_second,episodes,mean_return,mean_length,kl,sigma,policy_lag,dropped_steps,"
        "diverged_episodes,dictionary_size,compression_error,broadcast_error,bytes_sent,bytes_received,"
        "option_0_share,option_0_duration,option_1_share,option_1_duration";
    const std::string old_cells = ",1,0.5,200,4,-3.25,25,0.08,0.35,0,0,0,32,0.01,0.0005,900,800,0.5,8,0.5,8";
    directory.Write(CsvLogger::kFileName, absl::StrCat(old_header, line_ending, "100", old_cells, line_ending, "200",
                                                       old_cells, line_ending, "250", old_cells, line_ending));
    LogRows(200, {300});

    const std::vector<std::string> lines = ReadLines();
    const auto column_count = std::ssize(ListMetrics(MakeExampleStatus(0)));
    const std::string empty_cells(column_count - 21, ',');
    EXPECT_THAT(
        lines, testing::ElementsAre(testing::StartsWith(old_header + ",success_rate,"), "100" + old_cells + empty_cells,
                                    "200" + old_cells + empty_cells, testing::StartsWith("300,")));
    for (const std::string& line : lines) EXPECT_EQ(std::ranges::count(line, ',') + 1, column_count) << line;
  }

  TemporaryDirectory directory;
  std::string reward_term_name = "distance";
};

TEST_F(CsvLoggerTest, WritesLargeIntegersExactly) {
  LogRows(0, {123456789012});
  EXPECT_THAT(ReadFirstColumn(), testing::ElementsAre("steps", "123456789012"));
}

TEST_F(CsvLoggerTest, RewardTermNameStaysOneTextCell) {
  const std::vector<std::pair<std::string, std::string>> expected_headers{
      {"distance", "reward_distance"},        {"a,b", R"("reward_a,b")"},
      {R"(a"b)", R"("reward_a""b")"},         {"a\r\nb", R"("reward_a\r\nb")"},
      {"=SUM(A1)", R"x("reward_=SUM(A1)")x"}, {"x,@A1", R"("reward_x,@A1")"}};
  for (const auto& [name, expected_header] : expected_headers) {
    reward_term_name = name;
    directory.Write(CsvLogger::kFileName, "");
    LogRows(0, {100});
    LogRows(100, {200});  // A resumed logger must also recognise the header.
    EXPECT_THAT(ReadLines(), testing::ElementsAre(testing::EndsWith(",bandwidth," + expected_header),
                                                  testing::EndsWith(",-1.5"), testing::EndsWith(",-1.5")));
  }
}

TEST_F(CsvLoggerTest, MigratesFileWithOldHeader) { ExpectMigration("\n"); }

TEST_F(CsvLoggerTest, MigratesCrlfFileWithOldHeader) { ExpectMigration("\r\n"); }

TEST_F(CsvLoggerTest, DropsRowsBeyondCheckpoint) {
  LogRows(0, {100, 200, 300, 400});
  LogRows(200, {250});
  EXPECT_THAT(ReadFirstColumn(), testing::ElementsAre("steps", "100", "200", "250"));
}

TEST_F(CsvLoggerTest, DropsIncompleteLastRow) {
  LogRows(0, {100});
  directory.Write(CsvLogger::kFileName, ReadFileContents(directory / CsvLogger::kFileName) + "150,2,0.");
  LogRows(200, {300});
  EXPECT_THAT(ReadFirstColumn(), testing::ElementsAre("steps", "100", "300"));
}

}  // namespace
}  // namespace okra
