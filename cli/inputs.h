// The loading that the subcommands share which ask a validator or a cluster, and judge no run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/library.h"

namespace kubelith::cli {

// The operands, of which there must be at least one.
std::span<const std::string_view> input_paths(const Arguments& arguments);

// Every object at `paths`, in order, but for files in folders that are not manifests.
// Throws Failure: with kCannotRun for a path that cannot be opened, and with kAnswerIsNo for unreadable text.
std::vector<LoadedObject> load_objects(std::span<const std::string_view> paths, std::string_view mode = "kubectl");

// What kFeatureGatesFlag and kSchemaFlag name.
Options load_options(const Arguments& arguments);

// One for each release that kReleaseFlag names. They also get the CRDs of `inputs`.
std::vector<Validator> make_validators(const Arguments& arguments, Options options,
                                       std::span<const LoadedObject> inputs = {});

inline std::string_view input_mode(const Arguments& arguments) { return arguments.value(kInputModeFlag); }

}  // namespace kubelith::cli
