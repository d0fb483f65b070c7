okra_library(update update/compatible_critic.cc update/compression.cc update/critic.cc update/foresight.cc
                    update/gradients.cc update/metric.cc update/network.cc update/neural_critic.cc update/noise_step.cc
                    update/option_critic.cc update/persistence.cc update/policy_step.cc update/pursuit.cc
                    update/replay.cc update/returns.cc update/schedule.cc update/state_memory.cc update/variant.cc
                    update/window.cc
             USES okra_codec)
set_source_files_properties(update/network.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
okra_library(fleet service/batch_plan.cc service/fleet.cc service/link.cc service/rounds.cc USES okra_codec mujoco::mujoco)
okra_library(service service/access.cc service/actor_stream.cc service/certificate.cc service/server.cc
             USES okra_fleet okra_connection gRPC::grpc++_reflection OpenSSL::Crypto)
okra_library(statistics run/statistics.cc USES okra_codec)
okra_library(run run/checkpoints.cc run/evaluator.cc run/event_log.cc run/learner.cc run/progress_log.cc run/results.cc
                 run/run_directory.cc run/run_files.cc
             USES okra_formats okra_rollout okra_service okra_statistics okra_update okra_version)
