#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "okra/v1/learner.pb.h"

namespace okra {

namespace state {
inline constexpr std::string_view kWaiting = "waiting_for_actors";
inline constexpr std::string_view kTraining = "training";
inline constexpr std::string_view kFinished = "finished";
inline constexpr std::string_view kInterrupted = "interrupted";
inline constexpr std::string_view kFailed = "failed";
}  // namespace state

// The `total_steps` of a run that only its time limits. It is the maximum of the setting `steps`.
inline constexpr int64_t kUnlimitedSteps = 1'000'000'000'000'000;

inline bool HasEnded(const v1::Status& status) {
  return status.state() != state::kWaiting && status.state() != state::kTraining;
}

// Returns one line of JSON with every field, named as in the .proto file.
std::string FormatJson(const google::protobuf::Message& message);

// A learner writes its final status next to its join file, for clients that query it after it has exited.
void WriteFinalStatus(const std::filesystem::path& join_file, const v1::Status& status);
void RemoveFinalStatus(const std::filesystem::path& join_file);
std::optional<v1::Status> ReadFinalStatus(const std::filesystem::path& join_file);

}  // namespace okra
