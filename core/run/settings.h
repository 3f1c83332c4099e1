// How a run is to judge. The names and values are those of the command's flags; docs/runs.md lists them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/admission/settings.h"
#include "core/pipeline/request.h"

namespace kubelith::run {

// What decides the validators and the cluster, which runs that differ only in other settings can share.
struct ServerSettings {
  std::vector<Release> releases;
  std::vector<std::string> warnings;  // of releases that stand in for others
  std::vector<std::pair<std::string, bool>> feature_gates;
  std::vector<std::string> schema_paths;
};

struct IgnoredField {
  std::string kind;  // empty for any
  std::string field;
};

// Which values are not judged: those that SOPS has encrypted, and those with a `${NAME}` in them.
enum class Unknowns : uint8_t { None, Encrypted, EncryptedAndVariables };

enum class MissingSchema : uint8_t { Error, Warn, Skip };

struct Settings {
  ServerSettings server;

  InputMode mode = InputMode::Kubectl;
  std::vector<std::string> excluded_paths;
  bool skips_non_manifests = false;
  bool allows_empty_lists = false;  // as all that a named input holds
  std::string stdin_name = "-";
  size_t jobs = 0;  // 0 for one on each core

  bool renders = false;
  bool allows_downloads = false;
  bool checks_references = false;
  // These two are for the run of one deploy, and no user sets them.
  Unknowns unknowns = Unknowns::None;
  bool is_one_of_many = false;

  std::optional<Method> method;
  Subresource subresource = Subresource::None;
  FieldValidation field_validation = FieldValidation::Strict;
  std::string default_namespace;
  std::string field_manager;
  bool forces_conflicts = false;
  bool pairs_lone_objects = false;  // a lone input is an update of a lone previous object, whatever their names
  bool judges_past_decoding = false;

  bool has_admission = false;
  admission::Settings admission;
  std::string user;  // empty for an administrator
  std::vector<std::string> groups;

  std::vector<std::string> skipped_kinds;
  std::vector<std::string> rejected_kinds;
  std::vector<std::string> ignored_rules;
  std::vector<IgnoredField> ignored_fields;
  MissingSchema missing_schema = MissingSchema::Error;
  bool warnings_are_errors = false;
  bool passes_over_comments = false;

  bool only_reads = false;
  bool reports_gone = false;
  bool keeps_written = false;
  bool keeps_stored = false;
  bool keeps_stored_before = false;
  bool keeps_source_lines = false;
  bool keeps_changes = false;

  // A setting that is a list gains `value`, and any other takes it. Returns whether `server` or `mode` has changed.
  // Throws std::invalid_argument for an unknown name or a bad value.
  bool set(std::string_view name, std::string_view value);
};

// The supported release that is nearest to `text`, and a warning unless it is that very one.
// Throws std::invalid_argument for what is no version of Kubernetes.
std::pair<Release, std::string> nearest_release(std::string_view text);

}  // namespace kubelith::run
