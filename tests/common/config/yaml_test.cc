#include "common/config/yaml.h"

#include <string>
#include <string_view>

#include "environments/mujoco/task_file.h"
#include "environments/mujoco/task_loader.h"
#include "tests/support/fixtures.h"

namespace okra {
namespace {

template <typename Message = v1::Settings>
Message ParseYaml(std::string_view text) {
  TemporaryDirectory temporary;
  Message message;
  MergeYamlFile(temporary.Write("file.yaml", text), message);
  return message;
}

TEST(YamlTest, ParsesAllIntegerNotations) {
  for (const char* text : {"1000000", "1e6", "1E+6", "1M", "1000k", "1_000_000", "1000000.0", " 1M "}) {
    v1::Settings settings;
    SetField("steps", text, settings);
    EXPECT_TRUE(settings.has_steps() && settings.steps() == 1000000) << text;
  }
  EXPECT_EQ(ParseYaml("steps: 4.1M").steps(), 4100000);
}

TEST(YamlTest, AcceptsCommonFileEncodingVariants) {
  for (const char* text : {"gamma: 0.5", "seed: 1\rgamma: 0.5\r", "\xef\xbb\xbfgamma: 0.5\r\n",
                           "---\n# é\ngamma: '.5'  # half\n\n---\n"}) {
    EXPECT_EQ(ParseYaml(text).gamma(), 0.5) << text;
  }
  EXPECT_FALSE(ParseYaml("# nothing\n").has_gamma());
}

TEST(YamlTest, ReportsCauseOfInvalidInput) {
  EXPECT_ERROR(ParseYaml("seed: 1\ngama: 0.9"), "file.yaml:2: unknown key 'gama'; did you mean 'gamma'?");
  EXPECT_ERROR(ParseYaml("seed: 1\n\nseed: 2"), ":3: the key 'seed' is given twice");
  EXPECT_ERROR(ParseYaml("gamma: 1.5"), "gamma must be at most 1, not 1.5");
  EXPECT_ERROR(ParseYaml("options: 0"), "options must be at least 1");
  EXPECT_ERROR(ParseYaml("options: 2.5"), "must be an integer");
  EXPECT_ERROR(ParseYaml("gamma: 0,9"), "must be a number");
  EXPECT_ERROR(ParseYaml("gamma: nan"), "must be a number");
  EXPECT_ERROR(ParseYaml("gamma:"), "gamma has no value");
  EXPECT_ERROR(ParseYaml("gamma: [1]"), "single value");
  EXPECT_ERROR(ParseYaml("gamma=0.9"), "'key: value'");
  EXPECT_ERROR(ParseYaml("seed: 1\ngamma: [0.9"), "not valid YAML");
  EXPECT_ERROR(ParseYaml("seed: 1\n---\nseed: 2"), "more than one YAML document");
  EXPECT_ERROR(ParseYaml(std::string(100000, '[')), "not valid YAML");
  EXPECT_ERROR(ParseYaml<v1::Task>("rewards:\n- {name: caf\xe9}"), ":2: name is not UTF-8");
  EXPECT_ERROR(ParseYaml<v1::Task>("rewards:\n- {measure: square}"),
               ":2: unknown measure 'square'; did you mean 'squares'?");
}

TEST(YamlTest, LimitsValueCountAfterAliasExpansion) {
  std::string text = "resets:\n- &a {centre: [0";
  for (int i = 0; i < 1000; ++i) text += ",0";
  text += "]}\n";
  for (int i = 0; i < 1000; ++i) text += "- *a\n";
  EXPECT_ERROR(ParseYaml<v1::Task>(text), "values");
}

TEST(YamlTest, LimitsByteCountAfterAliasExpansion) {
  std::string long_alias = "description: &s " + std::string(500000, 'a') + "\nwithout: [*s";
  for (int i = 0; i < 100000; ++i) long_alias += ",*s";
  EXPECT_ERROR(ParseYaml<v1::Task>(long_alias + "]"), "exceeds 4 MiB once its aliases are expanded");
}

TEST(YamlTest, ReportsInvalidPastedCharacters) {
  EXPECT_ERROR(ParseYaml<v1::Task>("rewards:\n\t- name: q\n"), "line 2 is indented with a tab");
  EXPECT_ERROR(ParseYaml("seed:\u00a01\ngamma: 0.9\n"), "line 1 has a no-break space");
  EXPECT_ERROR(ParseYaml("seed: 1\n\u00a0gamma: 0.9\n"), "line 2 has a no-break space");
  EXPECT_ERROR(ParseYaml("```yaml\nseed: 1\n```\n"), "line 1 is a Markdown code fence");
}

TEST(YamlTest, AcceptsEmptyDescription) {
  EXPECT_EQ(ParseYaml<v1::Task>("description:\ntime_limit: 3").time_limit(), 3);
}

TEST(YamlTest, RoundTripsBuiltInTasks) {
  for (const std::string& name : ListBuiltInTasks()) {
    v1::Task task = LoadTask(name).bundle.task();
    task.set_description("null: \"é\"\n# text");
    MaterialiseDefaults(*task.mutable_settings());
    EXPECT_TRUE(task.settings().has_gamma());
    EXPECT_EQ(ParseYaml<v1::Task>(FormatYaml(task)).SerializeAsString(), task.SerializeAsString()) << name;
  }
}

TEST(YamlTest, MergeReplacesLists) {
  TemporaryDirectory temporary;
  temporary.Write("base.yaml", "changes: [1k, 2k]\nsettings: {bandwidths: [1, 2], kl: 0.5}");
  const v1::Task task =
      ReadTaskFile(temporary.Write("task.yaml", "extends: base.yaml\nchanges: 3k\nsettings: {bandwidths: [3, 4]}"))
          .task;
  EXPECT_THAT(task.changes(), testing::ElementsAre(3000));
  v1::Settings settings = task.settings();
  EXPECT_EQ(FormatYaml(settings), "bandwidths: [3, 4]\nkl: 0.5\n");
  MergeYamlFile(temporary.Write("config.yaml", "bandwidths: [5, 6]"), settings);
  EXPECT_THAT(settings.bandwidths(), testing::ElementsAre(5, 6));
  SetField("bandwidths", "[7, 8]", settings);
  EXPECT_THAT(settings.bandwidths(), testing::ElementsAre(7, 8));
}

}  // namespace
}  // namespace okra
