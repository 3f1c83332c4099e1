#include "cli/inputs.h"

#include "cli/run.h"
#include "core/base/text.h"

namespace kubelith::cli {

std::span<const std::string_view> input_paths(const Arguments& arguments) {
  if (arguments.operands().empty()) throw Failure("name a file or folder, or - for standard input");
  return arguments.operands();
}

std::vector<LoadedObject> load_objects(std::span<const std::string_view> paths, std::string_view mode) {
  Run run;
  run.set("input-mode", mode);
  run.set("read-only", "true");
  run.set("keep", "written");
  for (const std::string_view path : paths) run.add_path(KL_ROLE_INPUT, path);
  std::vector<LoadedObject> loaded;
  run.each([&](const kl_result* result) {
    const std::string file(view(kl_result_file(result)));
    const std::string_view note = view(kl_result_note(result));
    if (kl_result_type_of(result) == KL_RESULT_UNOPENED_FILE) throw Failure(concat(file, ": ", note));
    if (const kl_finding* found = kl_report_error(kl_result_report(result), 0)) {
      const Finding error = finding_from(found);
      if (error.rule != "empty-input")
        throw Failure(concat(file, ':', error.line, ':', error.column, ": ", error.message), kAnswerIsNo);
    }
    std::optional<Object> object = document_of(result, KL_FORM_WRITTEN);
    if (object && note.empty()) loaded.push_back({std::move(*object), file});
  });
  return loaded;
}

Options load_options(const Arguments& arguments) {
  Options options;
  for (const std::string_view setting : arguments.list(kFeatureGatesFlag)) options.set_feature_gate(setting);
  for (const std::string_view path : arguments.all(kSchemaFlag)) options.add_schema_path(path);
  return options;
}

std::vector<Validator> make_validators(const Arguments& arguments, Options options,
                                       std::span<const LoadedObject> inputs) {
  // A run with no input settles the releases, and warns of one that stands in for another.
  Run releases;
  for (const std::string_view text : arguments.all(kReleaseFlag)) releases.set(kReleaseFlag.name, text);
  releases.each([](const kl_result* notice) { complain(concat("warning: ", view(kl_result_note(notice)))); });
  for (const LoadedObject& input : inputs) {
    if (input.object.kind() == "CustomResourceDefinition") options.add_input_schema(input);
  }
  std::vector<Validator> validators;
  while (const char* release = kl_run_release_at(releases.handle(), validators.size()))
    validators.emplace_back(options, release);
  return validators;
}

}  // namespace kubelith::cli
