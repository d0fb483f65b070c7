#include "learner/training/settings_resolver.h"

#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/config/automatic_value.h"
#include "common/config/yaml.h"
#include "tests/support/fixtures.h"
#include "tests/support/variants.h"

namespace okra {
namespace {

// For 20 observations and 3 actions.
ResolvedSettings ResolveSources(const std::string& task, const std::string& inherited, const std::string& user) {
  return ResolveSettings(
      {.task = ParseSettings(task), .inherited = ParseSettings(inherited), .user = ParseSettings(user)},
      MakeTestSpec(20, 3));
}

v1::Settings ResolveUserSettings(const std::string& user) { return ResolveSources("", "", user).values; }

TEST(SettingsResolverTest, LaterSourcesTakePrecedence) {
  const v1::Settings values =
      ResolveSources("seed=1 centres=1 options=1 window=1", "centres=3 options=3", "options=5 window=5").values;
  EXPECT_EQ(values.seed(), 1);
  EXPECT_EQ(values.centres(), 3);
  EXPECT_EQ(values.options(), 5);
  EXPECT_EQ(values.window(), 5);
}

TEST(SettingsResolverTest, UserListsReplaceTaskLists) {
  const v1::Settings values = ResolveSettings({.task = ParseSettings("covariance=full correlations=0.5 bandwidths=1,2"),
                                               .user = ParseSettings("correlations=0.25 bandwidths=3,4")},
                                              MakeTestSpec(2, 2))
                                  .values;
  EXPECT_THAT(values.correlations(), testing::ElementsAre(0.25));
  EXPECT_THAT(values.bandwidths(), testing::ElementsAre(3, 4));
}

TEST(SettingsResolverTest, EveryScalarIsPresent) {
  const v1::Settings values = ResolveUserSettings("");
  for (int i = 0; i < v1::Settings::descriptor()->field_count(); ++i) {
    const auto* field = v1::Settings::descriptor()->field(i);
    EXPECT_TRUE(field->is_repeated() || v1::Settings::GetReflection()->HasField(values, field)) << field->name();
  }
}

TEST(SettingsResolverTest, ManualListsEverySettingWithItsDefault) {
  const std::string manual = ReadFileContents(OKRA_TEST_DIRECTORY "/../docs/settings.md");
  std::istringstream lines(FormatYaml(ResolveAssignments("", 20, 1).values));
  for (std::string key, value; std::getline(lines >> std::ws, key, ':') >> value;) {
    std::erase(value, '"');
    EXPECT_THAT(manual, testing::HasSubstr(absl::StrCat("| `", key, "` | ", value, value == "auto" ? "," : " ")));
  }
}

TEST(SettingsResolverTest, ExplicitValuesComeOnlyFromTaskOrUser) {
  const ResolvedSettings resolved = ResolveSources("seed=1 options=1", "centres=3", "options=2 rule=deterministic");
  EXPECT_EQ(FormatYaml(resolved.explicit_values), FormatYaml(ParseSettings("seed=1 options=2 rule=deterministic")));
}

TEST(SettingsResolverTest, DeterministicRuleSelectsReplayDefaults) {
  const v1::Settings values = ResolveUserSettings("rule=deterministic");
  EXPECT_EQ(values.critic(), v1::Settings::NEURAL);
  EXPECT_EQ(values.exploration(), v1::Settings::SCHEDULED);
  EXPECT_EQ(values.batch(), 256);
  EXPECT_EQ(values.horizon(), 64);
  EXPECT_EQ(values.window(), 1);
  EXPECT_EQ(values.refresh(), 2048);
  EXPECT_EQ(values.critic_trace(), 0.7);
}

TEST(SettingsResolverTest, ExplicitValuesOverrideReplayDefaults) {
  const v1::Settings values =
      ResolveUserSettings("rule=deterministic exploration=fixed batch=32 window=2 refresh=7 critic_trace=0.5");
  EXPECT_EQ(values.exploration(), v1::Settings::FIXED);
  EXPECT_EQ(values.batch(), 32);
  EXPECT_EQ(values.horizon(), 32);
  EXPECT_EQ(values.window(), 2);
  EXPECT_EQ(values.refresh(), 7);
  EXPECT_EQ(values.critic_trace(), 0.5);
}

TEST(SettingsResolverTest, OnPolicyVariantsKeepDefaultBatchSize) {
  EXPECT_EQ(ResolveUserSettings("rule=deterministic critic=compatible").batch(), 1024);
  EXPECT_EQ(ResolveUserSettings("critic=neural").batch(), 1024);
}

TEST(SettingsResolverTest, SwitchToReplayDiscardsOnPolicyBatchSettingsOfTask) {
  const v1::Settings values = ResolveSources("batch=4096 horizon=512 window=8", "", "rule=deterministic").values;
  EXPECT_EQ(values.batch(), 256);
  EXPECT_EQ(values.horizon(), 64);
  EXPECT_EQ(values.window(), 1);
  EXPECT_EQ(ResolveSources("rule=deterministic batch=4096", "", "rule=deterministic").values.batch(), 4096);
}

TEST(SettingsResolverTest, DefaultsKeepHorizonWithinBatch) {
  EXPECT_EQ(ResolveUserSettings("batch=100").horizon(), 100);
  EXPECT_EQ(ResolveUserSettings("horizon=2000").batch(), 2000);
}

TEST(SettingsResolverTest, UserValueWinsWhenHorizonExceedsBatch) {
  EXPECT_EQ(ResolveSources("batch=512 horizon=512", "", "batch=100").values.horizon(), 100);
  EXPECT_EQ(ResolveSources("batch=512 horizon=512", "", "horizon=600").values.batch(), 600);
}

TEST(SettingsResolverTest, EpisodeLengthLimitsDefaultGammaOfOtherCritics) {
  EnvironmentSpec spec = MakeTestSpec(20, 3);
  EXPECT_EQ(ResolveSettings({.user = ParseSettings("critic=kernel")}, spec).values.gamma(), 0.99);
  spec.max_episode_steps = 18;
  EXPECT_DOUBLE_EQ(ResolveSettings({.user = ParseSettings("critic=kernel")}, spec).values.gamma(), 0.9);
  EXPECT_EQ(ResolveSettings({.task = ParseSettings("gamma=0.999")}, spec).values.gamma(), 0.999);
}

TEST(SettingsResolverTest, UnsetValuesAreAutomatic) {
  EXPECT_THAT(
      FormatYaml(ResolveUserSettings("")),
      testing::AllOf(testing::HasSubstr("\nsigma: auto\nfinal_sigma: auto\n"), testing::HasSubstr("\ngamma: auto\n")));
}

TEST(SettingsResolverTest, SetValueDisablesRelatedAutomaticValues) {
  EXPECT_EQ(ResolveUserSettings("sigma=0.5").final_sigma(), 0.1);
  EXPECT_EQ(ResolveUserSettings("exploration=fixed").sigma(), 0.35);
  EXPECT_EQ(ResolveUserSettings("trace=0.5").gamma(), 0.99);
  EXPECT_EQ(ResolveUserSettings("gamma=0.9").trace(), 0.86);
  EXPECT_EQ(ResolveUserSettings("trace=auto").gamma(), kAutomaticValue);
  EXPECT_EQ(ResolveUserSettings("batch=1024").batch_growth(), 0);
}

TEST(SettingsResolverTest, AutoOverridesValueOfTask) {
  EXPECT_EQ(ResolveSources("gamma=0.9", "", "gamma=auto").values.gamma(), kAutomaticValue);
}

TEST(SettingsResolverTest, ResolvedValuesResolveToThemselves) {
  for (const char* assignments : {"", "sigma=0.5", "trace=0.5", "batch=64", "rule=deterministic", "critic=kernel"}) {
    const v1::Settings values = ResolveUserSettings(assignments);
    EXPECT_EQ(FormatYaml(ResolveSettings({.user = values}, MakeTestSpec(20, 3)).values), FormatYaml(values));
  }
}

TEST(SettingsResolverTest, RowSizeLimitsDefaultReplayCapacity) {
  EXPECT_EQ(ResolveAssignments("critic=neural", 20, 3).values.replay(), 200000);
  EXPECT_EQ(ResolveAssignments("critic=neural", 250, 6).values.replay(), 65536);
  EXPECT_EQ(ResolveAssignments("critic=neural replay=100000", 250, 6).values.replay(), 100000);
}

TEST(SettingsResolverTest, RejectsInvalidSettingsWithCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"rule=deterministic critic=kernel", "needs the action gradient of Q_U, which critic=kernel does not model"},
      {"rule=deterministic critic=linear", "needs the action gradient of Q_U, which critic=linear does not model"},
      {"rule=deterministic exploration=learned", "no gradient for the noise"},
      {"rule=deterministic critic=value_network", "which critic=value_network does not model"},
      {"critic=kernel gamma=auto", "gamma=auto needs several value functions, which critic=kernel does not have"},
      {"critic=neural novelty=1", "novelty needs several value functions"},
      {"exploration=fixed sigma=auto", "sigma=auto needs exploration=learned"},
      {"sigma=automatic", "or auto, not 'automatic'"},
      {"sigma=-1", "sigma must be at least 0.001"},
      {"seed=auto", "seed must be a number"},
      {"rule=natral", "natural"},
      {"kernel=gausian+linear", "unknown kernel 'gausian'"},
      {"kernel=", "unknown kernel"},
      {"kernel=matern critic=linear", "critic=linear uses the kernel's linear term, but kernel is 'matern'"},
      {"bandwidths=1,2,3", "bandwidths has 3 values; expected 20"},
      {"correlations=0,0,0", "correlations has no effect with covariance=diagonal"},
      {"covariance=full exploration=fixed", "covariance=full stays diagonal with exploration=fixed"},
      {"covariance=full correlations=0.5", "correlations has 1 values; expected 3"},
      {"critic=neural replay=10M", "replay (10000000) times observations plus actions (23) must not exceed 2^27"},
      {"batch=100 horizon=101", "horizon (101) must not exceed batch (100)"},
      {"window=64 batch=16384 centres=493", "centres plus observations (513) must not exceed 2^29"}};
  for (const auto& test_case : cases) {
    EXPECT_ERROR(ResolveUserSettings(test_case.first), test_case.second) << test_case.first;
  }
}

TEST(SettingsResolverTest, AcceptsSizesAtTheirLimits) {
  EXPECT_NO_THROW(ResolveUserSettings("batch=100 horizon=100"));
  EXPECT_NO_THROW(ResolveUserSettings("window=64 batch=16384 centres=492"));
}

}  // namespace
}  // namespace okra
