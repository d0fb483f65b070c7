#pragma once

#include <memory>

#include "learner/algorithm/agent_options.h"
#include "learner/algorithm/critic/critic.h"
#include "learner/algorithm/policy_update.h"
#include "learner/algorithm/update_driver.h"

namespace okra {

// The parts in which the method's variants differ.
struct Strategies {
  std::unique_ptr<ReplayBuffer> replay_buffer;  // It stays empty unless the critic is a network.
  std::unique_ptr<Critic> critic;
  PolicyUpdateStrategies policy_update;
  std::unique_ptr<UpdateDriver> driver;
};

// Registers the solvers that the strategies need with `space`, which must outlive them. Throws Error as
// OptionCritic does.
Strategies MakeStrategies(const AgentOptions& options, FunctionSpace& space, Rng& rng);

}  // namespace okra
