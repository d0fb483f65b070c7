#include "learner/metrics/training_statistics.h"

#include <algorithm>
#include <utility>

#include "common/codec/arrays.h"
#include "common/codec/experience_codec.h"
#include "common/config/automatic_value.h"
#include "learner/metrics/metrics.h"

namespace okra {
namespace {

constexpr double kEmaDecay = 0.9;

// How the options have collapsed into one policy, or empty.
std::string_view DetectOptionCollapse(const v1::Status& status) {
  constexpr int64_t kMinUpdateCount = 20;  // Options are initially identical.
  const auto is_dominant = [](const v1::Status::Option& option) { return option.share() > 0.95; };
  const auto is_brief = [](const v1::Status::Option& option) { return option.mean_duration() < 1.5; };
  if (status.options_size() < 2 || status.updates() < kMinUpdateCount) return "";
  if (std::ranges::any_of(status.options(), is_dominant)) return "one_option";
  if (status.option_divergence() < 0.01) return "alike";
  return std::ranges::all_of(status.options(), is_brief) && status.mean_length() > 3 ? "brief" : "";
}

}  // namespace

TrainingStatistics::TrainingStatistics(const EnvironmentSpec& spec, const v1::Settings& settings,
                                       const v1::Checkpoint& checkpoint)
    : reward_term_names_(spec.reward_term_names),
      reports_success_(spec.reports_success),
      step_count_(checkpoint.status().steps()),
      update_count_(checkpoint.status().updates()),
      episode_count_(checkpoint.status().episodes()),
      unstable_episode_count_(checkpoint.status().diverged_episodes()),
      update_metrics_(SelectUpdateMetrics(checkpoint.status())),
      throughput_samples_{{.seconds = checkpoint.status().seconds(), .step_count = step_count_}},
      option_step_counts_(RowVectorD::Zero(settings.options())),
      option_selection_counts_(option_step_counts_),
      reward_term_sums_(RowVectorD::Zero(std::ssize(reward_term_names_))),
      return_history_(checkpoint.status().return_history().begin(), checkpoint.status().return_history().end()),
      history_stride_(std::max<int64_t>(1, checkpoint.statistics().history_stride())) {
  if (update_count_ == 0) update_metrics_.set_sigma(GetFixedValue(settings.sigma()).value_or(v1::Settings().sigma()));
  if (!checkpoint.has_statistics()) return;
  const v1::StatisticsState& state = checkpoint.statistics();
  for (const v1::Experience::Episode& episode : state.recent_episodes())
    recent_episodes_.push_back(DecodeEpisode(episode));
  reward_term_sums_ =
      MapValidatedMatrix("reward_term_sums", state.reward_term_sums(), 1, reward_term_sums_.size(), 1e30);
  option_step_counts_ = MapValidatedMatrix("option_step_counts", state.option_step_counts(), 1, settings.options());
  option_selection_counts_ =
      MapValidatedMatrix("option_selection_counts", state.option_selection_counts(), 1, settings.options());
}

v1::StatisticsState TrainingStatistics::SaveState() const {
  v1::StatisticsState state;
  for (const EpisodeSummary& episode : recent_episodes_) *state.add_recent_episodes() = EncodeEpisode(episode);
  CopyToRepeatedField(reward_term_sums_, state.mutable_reward_term_sums());
  CopyToRepeatedField(option_step_counts_, state.mutable_option_step_counts());
  CopyToRepeatedField(option_selection_counts_, state.mutable_option_selection_counts());
  state.set_history_stride(history_stride_);
  return state;
}

void TrainingStatistics::AddExperience(const Experience& experience) {
  unstable_episode_count_ += experience.unstable_episode_count;
  episode_count_ += std::ssize(experience.episodes);
  for (const EpisodeSummary& episode : experience.episodes) {
    recent_episodes_.push_back(episode);
    if (std::ssize(recent_episodes_) > kEpisodeWindowSize) recent_episodes_.pop_front();
  }
  for (Index i = 0; const double sum : experience.reward_terms) reward_term_sums_[i++] += sum;
  const Trajectory& trajectory = experience.trajectory;
  for (Index row = 0; row < trajectory.row_count(); ++row) {
    if (!IsSegmentEnd(trajectory.step_type[row])) ++option_step_counts_[trajectory.option[row]];
  }
  for (Index option = 0; option < option_selection_counts_.size(); ++option) {
    option_selection_counts_[option] += experience.option_selection_counts[option];
  }
}

void TrainingStatistics::AddUpdate(v1::Status metrics, double start_seconds, double end_seconds) {
  constexpr double kThroughputWindowSeconds = 5;
  update_metrics_ = std::move(metrics);
  step_count_ += update_metrics_.batch();
  ++update_count_;
  throughput_samples_.push_back({.seconds = end_seconds,
                                 .busy_seconds = throughput_samples_.back().busy_seconds + end_seconds - start_seconds,
                                 .step_count = step_count_});
  while (throughput_samples_.size() > 2 && throughput_samples_[1].seconds < end_seconds - kThroughputWindowSeconds) {
    throughput_samples_.pop_front();
  }
  option_step_counts_ *= kEmaDecay;
  option_selection_counts_ *= kEmaDecay;
  reward_term_sums_ *= kEmaDecay;
  if (episode_count_ > 0 && update_count_ % history_stride_ == 0) ExtendReturnHistory();
}

void TrainingStatistics::ExtendReturnHistory() {
  constexpr size_t kMaxHistorySize = 64;
  return_history_.push_back(ComputeMeanReturn());
  if (return_history_.size() <= kMaxHistorySize) return;
  for (size_t i = 0; 2 * i < return_history_.size(); ++i) return_history_[i] = return_history_[2 * i];
  return_history_.resize((return_history_.size() + 1) / 2);
  history_stride_ *= 2;
}

double TrainingStatistics::ComputeMeanReturn() const {
  double total = 0;
  for (const EpisodeSummary& episode : recent_episodes_) total += episode.total_reward;
  return total / std::max(1.0, static_cast<double>(recent_episodes_.size()));
}

double TrainingStatistics::ComputeLearnerLoad(double seconds) const {
  const ThroughputSample& oldest = throughput_samples_.front();
  return (throughput_samples_.back().busy_seconds - oldest.busy_seconds) / std::max(seconds - oldest.seconds, 1e-9);
}

bool TrainingStatistics::IsLearnerSaturated(double seconds) const { return ComputeLearnerLoad(seconds) >= 0.9; }

void TrainingStatistics::FillStatus(double seconds, v1::Status& status) const {
  status.MergeFrom(update_metrics_);
  status.set_steps(step_count_);
  status.set_updates(update_count_);
  status.set_seconds(seconds);
  const ThroughputSample& oldest = throughput_samples_.front();
  status.set_steps_per_second(static_cast<double>(step_count_ - oldest.step_count) /
                              std::max(seconds - oldest.seconds, 1e-9));
  status.set_learner_load(ComputeLearnerLoad(seconds));
  status.set_bottleneck(IsLearnerSaturated(seconds) ? "learner" : "actors");

  status.set_episodes(episode_count_);
  status.set_diverged_episodes(unstable_episode_count_);
  status.set_mean_return(ComputeMeanReturn());
  CopyToRepeatedField(return_history_, status.mutable_return_history());
  double total_length = 0;
  for (const EpisodeSummary& episode : recent_episodes_) total_length += episode.length;
  status.set_mean_length(total_length / std::max(1.0, static_cast<double>(recent_episodes_.size())));
  if (reports_success_ && !recent_episodes_.empty()) {
    const auto success_count = static_cast<double>(std::ranges::count_if(recent_episodes_, &EpisodeSummary::success));
    status.set_success_rate(success_count / static_cast<double>(recent_episodes_.size()));
  }

  const double recent_step_count = std::max(option_step_counts_.sum(), 1e-9);
  for (Index i = 0; const std::string& name : reward_term_names_) {
    v1::TermMean& term = *status.add_reward_terms();
    term.set_name(name);
    term.set_mean(reward_term_sums_[i++] / recent_step_count);
  }
  for (Index option = 0; option < option_step_counts_.size(); ++option) {
    v1::Status::Option& entry = *status.add_options();
    entry.set_share(option_step_counts_[option] / recent_step_count);
    entry.set_mean_duration(option_step_counts_[option] / std::max(option_selection_counts_[option], kEmaDecay));
  }
  status.set_collapse(DetectOptionCollapse(status));
}

}  // namespace okra
