#include "cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <iostream>

#include "common/codec/status.h"

namespace okra {
namespace {

std::string FormatCount(double value) {
  if (value >= 1e6) return std::format("{:.2f}M", value / 1e6);
  return value >= 1e4 ? std::format("{:.1f}k", value / 1e3) : std::format("{:.0f}", value);
}

std::string FormatDuration(double seconds) {
  const int64_t whole_seconds = std::llround(std::clamp(seconds, 0.0, 1e12));
  if (whole_seconds < 3600) return std::format("{}:{:02}", whole_seconds / 60, whole_seconds % 60);
  return std::format("{}:{:02}:{:02}", whole_seconds / 3600, whole_seconds / 60 % 60, whole_seconds % 60);
}

std::string FormatEta(const v1::Status& status) {
  if (status.steps() >= status.total_steps() || HasEnded(status)) return "took " + FormatDuration(status.seconds());
  if (status.state() == state::kWaiting) return "waiting for actors";
  if (status.steps_per_second() <= 0) return "starting";
  const double seconds = static_cast<double>(status.total_steps() - status.steps()) / status.steps_per_second();
  return FormatDuration(status.has_max_seconds() ? std::min(seconds, status.max_seconds() - status.seconds())
                                                 : seconds) +
         " left";
}

// The greater of the fractions of the step and time budgets that have been used.
double ComputeCompletedFraction(const v1::Status& status) {
  const double step_fraction = static_cast<double>(status.steps()) / static_cast<double>(status.total_steps());
  return std::clamp(status.max_seconds() > 0 ? status.seconds() / status.max_seconds() : 0, step_fraction, 1.0);
}

}  // namespace

TerminalSize GetTerminalSize(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {.row_count = 24, .column_count = 80};
  return {.row_count = size.ws_row, .column_count = size.ws_col};
}

std::string FormatProgressLine(const v1::Status& status) {
  const std::string total =
      status.total_steps() < kUnlimitedSteps ? "/" + FormatCount(static_cast<double>(status.total_steps())) : "";
  return std::format("{}{} steps  {} steps/s  return {}  {}", FormatCount(static_cast<double>(status.steps())), total,
                     FormatCount(status.steps_per_second()),
                     status.episodes() > 0 ? std::format("{:.1f}", status.mean_return()) : "-", FormatEta(status));
}

ProgressDisplay::ProgressDisplay() : is_terminal_(isatty(STDERR_FILENO) == 1) {}

ProgressDisplay::~ProgressDisplay() {
  if (has_drawn_bar_) std::cerr << '\n';
}

bool ProgressDisplay::IsDue() const {
  return absl::Now() - last_show_time_ > (is_terminal_ ? absl::Milliseconds(200) : absl::Seconds(5));
}

void ProgressDisplay::Show(const v1::Status& status) {
  last_show_time_ = absl::Now();
  std::string line = FormatProgressLine(status);
  if (!is_terminal_) {
    std::cerr << line + "\n";
    return;
  }
  const int width = GetTerminalSize(STDERR_FILENO).column_count;
  if (const int bar_width = std::min(width - 68, 40); bar_width >= 10) {
    const auto filled_width = static_cast<size_t>(bar_width * ComputeCompletedFraction(status));
    line = std::format("[{:-<{}}] {}", std::string(filled_width, '#'), bar_width, line);
  }
  std::cerr << "\r" + line.substr(0, width - 1) + "\x1b[K";
  has_drawn_bar_ = true;
}

}  // namespace okra
