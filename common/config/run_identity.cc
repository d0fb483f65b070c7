#include "common/config/run_identity.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/strings.h"
#include "common/config/message_comparison.h"
#include "google/protobuf/util/message_differencer.h"

namespace okra {
namespace {

namespace fs = std::filesystem;
using google::protobuf::util::MessageDifferencer;

// Keys the checksums by the paths that the model references, which do not depend on the name or location of its root
// file.
std::map<fs::path, uint32_t> GetChecksumsByReference(const v1::Identity& identity) {
  std::map<fs::path, uint32_t> checksums;
  for (const auto& [key, checksum] : identity.model()) {
    checksums[key.starts_with('/') ? fs::path(key) : fs::path(key).lexically_relative(identity.model_root())] =
        checksum;
  }
  return checksums;
}

// Format 1 has other keys for some models, and checksums of files that MuJoCo does not read.
bool HasSameModel(const v1::Identity& stored, const v1::Identity& requested) {
  if (!stored.model_root().empty()) return GetChecksumsByReference(stored) == GetChecksumsByReference(requested);
  return std::ranges::all_of(requested.model(), [&](const auto& file) {
    if (const auto match = stored.model().find(file.first); match != stored.model().end()) {
      return match->second == file.second;
    }
    return std::ranges::any_of(stored.model(), [&](const auto& stored_file) {
      return stored_file.second == file.second &&
             fs::path(stored_file.first).filename() == fs::path(file.first).filename();
    });
  });
}

}  // namespace

v1::Identity ComputeRunIdentity(const v1::TaskBundle& task, const v1::Settings& settings) {
  v1::Identity identity;
  *identity.mutable_settings() = settings;
  identity.mutable_settings()->clear_steps();
  v1::Task& canonical_task = *identity.mutable_task() = task.task();
  canonical_task.clear_description();
  canonical_task.clear_settings();
  canonical_task.clear_model();
  if (canonical_task.compatibility() == 1) canonical_task.clear_contact_forces_at_reset();  // It has no effect.
  identity.set_model_root(task.model().root());
  for (const auto& [name, bytes] : task.model().files()) {
    if (bytes.empty()) continue;  // MuJoCo only tests whether such a file exists.
    (*identity.mutable_model())[name] = static_cast<uint32_t>(absl::ComputeCrc32c(bytes));
  }
  return identity;
}

void MigrateIdentity(v1::Identity& identity) {
  if (!identity.model_root().empty()) return;
  identity.mutable_task()->set_compatibility(1);
  identity.mutable_settings()->set_batch_growth(0);
  identity.mutable_settings()->set_novelty(0);
}

std::string DescribeDifferences(const v1::Identity& stored, const v1::Identity& requested) {
  const bool has_same_model = HasSameModel(stored, requested);
  const auto make_comparable = [&](v1::Identity identity) {
    ClearDefaults(*identity.mutable_task());
    if (has_same_model) identity.clear_model();
    if (has_same_model || stored.model_root().empty()) identity.clear_model_root();
    return identity;
  };
  std::string report;
  MessageDifferencer differencer;
  differencer.set_report_moves(false);
  differencer.ReportDifferencesToString(&report);
  if (differencer.Compare(make_comparable(stored), make_comparable(requested))) return "";
  return JoinTruncated(absl::StrSplit(absl::StrReplaceAll(report, {{"modified: ", ""}}), '\n', absl::SkipEmpty()), 5,
                       "; ");
}

}  // namespace okra
