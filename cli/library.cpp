#include "cli/library.h"

#include <algorithm>
#include <utility>

#include "capi/private/checks.h"
#include "cli/command.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

Finding copy_of(const kl_finding* finding) {
  return {std::string(view(kl_finding_field(finding))),
          std::string(view(kl_finding_reason(finding))),
          std::string(view(kl_finding_rule(finding))),
          std::string(view(kl_finding_message(finding))),
          kl_finding_line(finding),
          kl_finding_column(finding)};
}

bool is_of_decoding(const Finding& error) {
  return error.reason == "UnknownField" || error.reason == "TypeMismatch" || error.reason.starts_with("Bad");
}

std::string_view newest_release() {
  size_t index = 0;
  while (kl_release_at(index + 1) != nullptr) ++index;
  return kl_release_at(index);
}

}  // namespace

void check(kl_status status, kl_error*& error) {
  const Handle<kl_error, kl_error_free> owner(std::exchange(error, nullptr));
  if (status != KL_OK) throw Failure(owner ? std::string(view(kl_error_message(owner.get()))) : "out of memory");
}

std::optional<Finding> check_input(kl_status status, kl_error*& error) {
  if (status != KL_ERROR_INPUT) {
    check(status, error);
    return std::nullopt;
  }
  const Handle<kl_error, kl_error_free> owner(error);
  return Finding{"",
                 "Unreadable",
                 std::string(view(kl_error_rule(error))),
                 std::string(view(kl_error_message(error))),
                 kl_error_line(error),
                 kl_error_column(error)};
}

std::string take_text(kl_buffer* buffer) {
  const Handle<kl_buffer, kl_buffer_free> owner(buffer);
  return std::string(view(kl_buffer_text(buffer)));
}

void take_findings(kl_report* report, Result& result) {
  const Handle<kl_report, kl_report_free> owner(report);
  for (size_t i = 0; i < kl_report_error_count(report); ++i)
    result.errors.push_back(copy_of(kl_report_error(report, i)));
  for (size_t i = 0; i < kl_report_warning_count(report); ++i) {
    result.warnings.push_back(copy_of(kl_report_warning(report, i)));
  }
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

std::vector<Object> Object::objects() const {
  std::vector<Object> objects;
  for (size_t i = 0; i < kl_document_object_count(handle()); ++i) {
    kl_document* object = nullptr;
    kl_error* error = nullptr;
    check(kl_document_object(handle(), i, &object, &error), error);
    objects.emplace_back(object);
  }
  return objects;
}

void Object::describe(Result& result) const {
  const Value metadata = value()["metadata"];
  result.line = kl_document_line(handle());
  result.api_version = api_version();
  result.kind = kind();
  result.namespace_name = metadata["namespace"].text();
  result.name = metadata["name"].text();
}

std::string Object::pointer_to(std::string_view field) const {
  kl_buffer* pointer = nullptr;
  kl_error* error = nullptr;
  check(kl_document_pointer(handle(), {field.data(), field.size()}, &pointer, &error), error);
  return take_text(pointer);
}

Object Object::without(std::span<const kl_str> fields) const {
  kl_document* copy = nullptr;
  kl_error* error = nullptr;
  check(kl_document_without(handle(), fields.data(), fields.size(), &copy, &error), error);
  return Object(copy);
}

Reader::Reader(std::string_view bytes, Mode mode, kl_stream_place place) {
  kl_reader* reader = nullptr;
  kl_error* error = nullptr;
  check(kl_reader_new_at(bytes.data(), bytes.size(), static_cast<unsigned>(mode), place, &reader, &error), error);
  handle_.reset(reader);
}

Read Reader::next() {
  kl_document* document = nullptr;
  kl_error* error = nullptr;
  if (auto unreadable = check_input(kl_reader_next(handle_.get(), &document, &error), error)) {
    return {.error = std::move(unreadable)};
  }
  if (document == nullptr) return {.is_end = true};
  Object whole(document);
  return {.objects = whole.objects(), .document = std::move(whole)};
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
  check(kl_options_add_schema_path(handle_.get(), path == "-" ? "/dev/stdin" : std::string(path).c_str(), &error),
        error);
}

void Options::add_input_schema(const LoadedObject& input) {
  kl_error* error = nullptr;
  check(kl_options_add_input_schemas(handle_.get(), input.file.c_str(), input.object.handle(), &error), error);
}

Validator::Validator(Options& options, std::string_view release)
    : release_(release.empty() ? newest_release() : release) {
  kl_error* error = nullptr;
  cli::check(kl_options_set_release(options.handle_.get(), release_.c_str(), &error), error);
  kl_validator* validator = nullptr;
  cli::check(kl_validator_new(options.handle_.get(), &validator, &error), error);
  handle_.reset(validator);
  release_ = release_.substr(release_.find("1."), sizeof "1.34" - 1);
}

std::string Validator::identity(const Object& object) const {
  kl_buffer* identity = nullptr;
  kl_error* error = nullptr;
  cli::check(kl_validator_identity(handle(), object.handle(), &identity, &error), error);
  return take_text(identity);
}

void Validator::check(const Object& object, const Object* previous, Result& result) const {
  kl_report* report = nullptr;
  kl_error* error = nullptr;
  const kl_document* before = previous != nullptr ? previous->handle() : nullptr;
  cli::check(kl_validator_check(handle(), object.handle(), before, &report, &error), error);
  take_findings(report, result);
}

void Validator::check_past(const Object& object, const Object* previous,
                           const std::function<bool(const Finding&)>& is_ignored, Result& result) const {
  check(object, previous, result);
  // A report holds only so many findings, so one round may not see all that is to be left out.
  constexpr int kMostRounds = 16;
  Object remainder = object;
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<kl_str> fields;
    for (const Finding& error : result.errors) {
      if (is_of_decoding(error) && is_ignored(error)) fields.push_back({error.field.data(), error.field.size()});
    }
    if (fields.empty()) break;
    remainder = remainder.without(fields);
    Result again;
    check(remainder, previous, again);
    // A repeated key is in the text, of which the first report told.
    const auto is_of_text = [](const Finding& warning) { return warning.rule == kRepeatedKeyRule; };
    std::erase_if(result.warnings, std::not_fn(is_of_text));
    std::remove_copy_if(again.warnings.begin(), again.warnings.end(), std::back_inserter(result.warnings), is_of_text);
    result.errors = std::move(again.errors);
  }
  std::erase_if(result.errors, is_ignored);
}

void Validator::dry_run(const Object& object, const Object* previous, kl_format format, Result& result) const {
  kl_report* report = nullptr;
  kl_document* stored = nullptr;
  kl_error* error = nullptr;
  const kl_document* before = previous != nullptr ? previous->handle() : nullptr;
  cli::check(kl_validator_dry_run(handle(), object.handle(), before, &report, &stored, &error), error);
  const Handle<kl_document, kl_document_free> owner(stored);
  take_findings(report, result);
  if (stored == nullptr) return;
  kl_buffer* text = nullptr;
  cli::check(kl_document_write(stored, format, &text, &error), error);
  result.text = take_text(text);
}

}  // namespace kubelith::cli
