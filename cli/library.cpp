#include "cli/library.h"

#include <utility>

#include "cli/command.h"
#include "core/base/text.h"
#include "core/system/files.h"

namespace kubelith::cli {

void check(kl_status status, kl_error*& error) {
  const Handle<kl_error, kl_error_free> owner(std::exchange(error, nullptr));
  if (status != KL_OK) throw Failure(owner ? std::string(view(kl_error_message(owner.get()))) : "out of memory");
}

std::string take_text(kl_buffer* buffer) {
  const Handle<kl_buffer, kl_buffer_free> owner(buffer);
  return std::string(view(kl_buffer_text(buffer)));
}

Finding finding_from(const kl_finding* finding) {
  Finding copy{.field = std::string(view(kl_finding_field(finding))),
               .reason = std::string(view(kl_finding_reason(finding))),
               .rule = std::string(view(kl_finding_rule(finding))),
               .message = std::string(view(kl_finding_message(finding))),
               .line = kl_finding_line(finding),
               .column = kl_finding_column(finding),
               .source_line = std::string(view(kl_finding_source_line(finding))),
               .stage = std::string(view(kl_finding_stage(finding)))};
  for (size_t i = 0; kl_finding_release_at(finding, i).size != 0; ++i)
    copy.releases.emplace_back(view(kl_finding_release_at(finding, i)));
  return copy;
}

void add_findings(const kl_report* report, Result& result) {
  for (size_t i = 0; i < kl_report_error_count(report); ++i)
    result.errors.push_back(finding_from(kl_report_error(report, i)));
  for (size_t i = 0; i < kl_report_warning_count(report); ++i)
    result.warnings.push_back(finding_from(kl_report_warning(report, i)));
}

int64_t Value::integer() const {
  int64_t number = 0;
  return kl_value_int(handle, &number) == KL_OK ? number : 0;
}

std::string_view Value::text() const {
  kl_str text{};
  return kl_value_string(handle, &text) == KL_OK ? view(text) : "";
}

std::vector<Value> Value::items() const {
  std::vector<Value> items(is_map() ? 0 : kl_value_size(handle));
  for (size_t i = 0; i < items.size(); ++i) items[i] = {kl_value_at(handle, i)};
  return items;
}

std::vector<std::string_view> Value::keys() const {
  std::vector<std::string_view> keys(is_map() ? kl_value_size(handle) : 0);
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = view(kl_value_key_at(handle, i));
  return keys;
}

std::string Object::text(kl_format format) const {
  kl_buffer* written = nullptr;
  kl_error* error = nullptr;
  check(kl_document_write(handle(), format, &written, &error), error);
  return take_text(written);
}

Options::Options() {
  kl_options* options = nullptr;
  kl_error* error = nullptr;
  check(kl_options_new(&options, &error), error);
  handle_.reset(options);
}

void Options::set_feature_gate(std::string_view setting) {
  const std::vector<std::string_view> parts = split(setting, '=');
  const std::string value = parts.size() == 2 ? ascii_lower(trim_space(parts[1])) : "";
  if (value != "true" && value != "false") {
    throw Failure(concat("a feature gate is written Name=true or Name=false, not ", quote(setting)));
  }
  const std::string name(trim_space(parts[0]));
  kl_error* error = nullptr;
  check(kl_options_set_feature_gate(handle_.get(), name.c_str(), value == "true" ? 1 : 0, &error), error);
}

void Options::add_schema_path(std::string_view path) {
  kl_error* error = nullptr;
  check(kl_options_add_schema_path(handle_.get(), path == "-" ? system::kStandardInputPath : std::string(path).c_str(),
                                   &error),
        error);
}

void Options::add_input_schema(const LoadedObject& input) {
  kl_error* error = nullptr;
  check(kl_options_add_input_schemas(handle_.get(), input.file.c_str(), input.object.handle(), &error), error);
}

Validator::Validator(Options& options, std::string_view release) : release_(release) {
  kl_error* error = nullptr;
  check(kl_options_set_release(options.handle_.get(), release_.c_str(), &error), error);
  kl_validator* validator = nullptr;
  check(kl_validator_new(options.handle_.get(), &validator, &error), error);
  handle_.reset(validator);
}

}  // namespace kubelith::cli
