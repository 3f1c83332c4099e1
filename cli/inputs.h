// The flags and the loading that subcommands share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/library.h"

namespace kubelith::cli {

inline constexpr Flag kReleaseFlag{"kubernetes-version", "VERSION", "Such as 1.34 or v1.34.3; the newest if not given",
                                   'k'};
inline constexpr Flag kSchemaFlag{"schema", "PATH", "CRDs, in a file or folder; repeatable"};
inline constexpr Flag kFeatureGatesFlag{"feature-gates", "A=true,B=false", "As on the API server"};
inline constexpr Flag kInputModeFlag{"input-mode", "kubectl|server",
                                     "Read files as kubectl does, or as request bodies"};

Mode input_mode(const Arguments& arguments);

// The operands, of which there must be at least one.
std::span<const std::string_view> input_paths(const Arguments& arguments);

// Every object at `paths`, in order, but for files in folders that are not manifests.
// Throws Failure: with kCannotRun for a path that cannot be opened, and with kAnswerIsNo for unreadable text.
std::vector<LoadedObject> load_objects(std::span<const std::string_view> paths, Mode mode = Mode::Kubectl);

// The CRDs in `files`. Small files stay open, within a budget, so that they need not be read again.
std::vector<LoadedObject> find_definitions(std::span<InputFile> files, Mode mode, size_t threads);

// What kFeatureGatesFlag and kSchemaFlag name.
Options load_options(const Arguments& arguments);

// One for each release that kReleaseFlag names. They also get the CRDs of `inputs`, which must outlive them.
std::vector<Validator> make_validators(const Arguments& arguments, Options options,
                                       std::span<const LoadedObject> inputs = {});

}  // namespace kubelith::cli
