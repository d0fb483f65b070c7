// Translates the public settings into the plain options of learner/algorithm.
#pragma once

#include "common/environment/environment_spec.h"
#include "learner/algorithm/option_critic.h"
#include "learner/algorithm/tuning/schedule_controller.h"
#include "okra/v1/settings.pb.h"

namespace okra {

// `settings` are the values from ResolveSettings. All three throw Error.
AgentOptions MakeAgentOptions(const v1::Settings& settings, Index observation_dim, Index action_dim);
ScheduleOptions MakeScheduleOptions(const v1::Settings& settings, int max_episode_steps);
OptionCritic MakeAgent(const v1::Settings& settings, const EnvironmentSpec& spec);

}  // namespace okra
