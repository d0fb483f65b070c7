#include "cli/status_view.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "cli/progress.h"
#include "common/base/strings.h"
#include "common/codec/status.h"

namespace okra {
namespace {

std::string FormatSparkline(const google::protobuf::RepeatedField<double>& values) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto [min_value, max_value] = std::ranges::minmax(values);
  std::string line;
  for (const double value : values)
    line += kBars.at(std::lround(7 * (value - min_value) / std::max(max_value - min_value, 1e-30)));
  return std::format("{}\n            from {:.1f} to {:.1f}", line, min_value, max_value);
}

std::string FormatActorTable(const v1::Status& status, int64_t max_line_count) {
  if (status.actors().empty()) return "";
  constexpr std::string_view kRowFormat = "{:>6} {:>8} {:>12} {:>9} {:>11}  {}\n";
  std::string text = "\n" + std::format(kRowFormat, "ACTOR", "THREADS", "STEPS", "STEPS/S", "ROUND TRIP", "HOST");
  const int64_t listed_count =
      status.actors_size() + 2 <= max_line_count ? status.actors_size() : std::max<int64_t>(max_line_count - 3, 0);
  for (int i = 0; i < listed_count; ++i) {
    const v1::Status::Actor& actor = status.actors(i);
    text +=
        std::format(kRowFormat, actor.id(), actor.threads(), actor.steps(), std::llround(actor.steps_per_second()),
                    std::format("{:.1f} ms", 1e3 * actor.round_trip_seconds()), EscapeControlCharacters(actor.host()));
  }
  if (listed_count < status.actors_size()) text += std::format("and {} more\n", status.actors_size() - listed_count);
  return text;
}

}  // namespace

std::string FormatStatus(const v1::Status& status, int max_line_count) {
  std::string text = EscapeControlCharacters(status.task() + ": " + status.state());
  if (!status.reason().empty()) text += " (" + EscapeControlCharacters(status.reason()) + ")";
  text += "\n" + FormatProgressLine(status) + "\n\n";
  if (!status.return_history().empty()) text += "return      " + FormatSparkline(status.return_history()) + "\n";
  if (status.has_evaluation_return()) {
    text += std::format("evaluation  {:.1f} without noise, after {} steps\n", status.evaluation_return(),
                        status.evaluated_steps());
  }
  if (status.has_success_rate()) text += std::format("success     {:.0f}%\n", 100 * status.success_rate());
  if (!HasEnded(status)) {
    text += std::format("bottleneck  the {} (the learner works {:.0f}% of the time)\n",
                        EscapeControlCharacters(status.bottleneck()), 100 * status.learner_load());
  }
  text += std::format("updates     {} (batch {}, KL {:.2g}, sigma {:.2f})\n", status.updates(), status.batch(),
                      status.kl(), status.sigma());
  text += std::format("tuning      gamma {:.4g}, trace {:.2g}, damping {:.2g}, bandwidth {:.2g}, novelty {:.2g}\n",
                      status.gamma(), status.trace(), status.damping(), status.bandwidth(), status.novelty());
  text += std::format("episodes    {} ({} more diverged)\n", status.episodes(), status.diverged_episodes());
  text += std::format("policy lag  {:.2f} updates ({} steps dropped)\n", status.policy_lag(), status.dropped_steps());
  text += std::format("dictionary  {} centres (compression KL {:.2g}, broadcast KL {:.2g})\n", status.dictionary_size(),
                      status.compression_error(), status.broadcast_error());
  text += std::format("wire        {:.1f} MB in, {:.1f} MB out ({} messages refused)\n",
                      static_cast<double>(status.bytes_received()) / 1e6,
                      static_cast<double>(status.bytes_sent()) / 1e6, status.refused_messages());
  if (!status.last_refusal().empty()) text += "refused     " + EscapeControlCharacters(status.last_refusal()) + "\n";
  for (int index = 0; const v1::Status::Option& option : status.options()) {
    text += std::format("option {:<4} {:.0f}% of steps, lasting {:.1f}\n", index++, 100 * option.share(),
                        option.mean_duration());
  }
  if (status.options_size() > 1) {
    text += std::format("options     differ by a KL of {:.2g}", status.option_divergence());
    text += status.collapse().empty() ? "\n"
                                      : "; they have collapsed (" + EscapeControlCharacters(status.collapse()) + ")\n";
  }
  return text + FormatActorTable(status, max_line_count - std::ranges::count(text, '\n'));
}

}  // namespace okra
