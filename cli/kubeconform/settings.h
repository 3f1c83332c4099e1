// kubeconform's flags, parsed as Go parses them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/pattern.h"

namespace kubelith::cli::kubeconform {

struct Settings {
  std::string_view release = "master";
  std::vector<std::string_view> schema_locations;
  std::vector<std::string_view> skipped_kinds;
  std::vector<std::string_view> rejected_kinds;
  std::vector<Pattern> ignored_paths;
  std::string_view format = "text";
  std::string_view cache;
  size_t threads = 0;  // one for each core
  long timeout_seconds = 30;
  bool is_strict = false;
  bool ignores_missing_schemas = false;
  bool has_summary = false;
  bool is_verbose = false;
  bool exits_on_error = false;
  bool skips_tls_check = false;
  bool is_debugging = false;  // accepted, to no effect
  bool wants_help = false;
  bool wants_version = false;
  std::vector<std::string_view> paths;

  bool reads_stdin() const { return paths.empty() || (paths.size() == 1 && paths[0] == "-"); }
};

// Throws Failure.
Settings parse_settings(std::span<const std::string_view> words);

std::string_view usage();

}  // namespace kubelith::cli::kubeconform
