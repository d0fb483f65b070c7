#pragma once

#include <cstdint>
#include <string>

#include "okra/v1/learner.pb.h"

namespace okra {

// A status with two options, one reward term whose mean is -1.5, and every optional metric.
inline v1::Status MakeExampleStatus(int64_t step_count, const std::string& reward_term_name = "distance") {
  v1::Status status;
  status.set_steps(step_count);
  status.set_episodes(3);
  status.set_success_rate(0.5);
  status.set_evaluation_return(7);
  status.set_max_seconds(60);
  status.add_options()->set_share(0.25);
  status.add_options()->set_share(0.75);
  v1::TermMean& term = *status.add_reward_terms();
  term.set_name(reward_term_name);
  term.set_mean(-1.5);
  return status;
}

}  // namespace okra
