#include "cli/json_writer.h"

#include "cli/library.h"
#include "cli/output.h"

namespace kubelith::cli {

void JsonWriter::start_line() {
  if (indent_ != 0) text_.append("\n").append(indent_ * closings_.size(), ' ');
}

void JsonWriter::start_value() {
  if (std::exchange(follows_key_, false) || closings_.empty()) return;
  if (!std::exchange(is_empty_, false)) text_ += ',';
  start_line();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  text_ += indent_ != 0 ? ": " : ":";
  follows_key_ = true;
  return *this;
}

void JsonWriter::text(std::string_view text) {
  start_value();
  text_ += json_string(text);
}

void JsonWriter::number(int64_t number) {
  start_value();
  text_ += std::to_string(number);
}

void JsonWriter::null() {
  start_value();
  text_ += "null";
}

void JsonWriter::boolean(bool value) {
  start_value();
  text_ += value ? "true" : "false";
}

void JsonWriter::written(std::string_view json) {
  start_value();
  text_ += terminal_safe_json(json);
}

void JsonWriter::value(kl_value value) {
  switch (kl_value_kind_of(value)) {
    case KL_VALUE_STRING: return text(Value{value}.text());
    case KL_VALUE_OBJECT:
      open_object();
      members(value);
      return close();
    case KL_VALUE_LIST:
      open_list();
      for (size_t i = 0; i < kl_value_size(value); ++i) this->value(kl_value_at(value, i));
      return close();
    default:
      kl_buffer* json = nullptr;
      kl_error* error = nullptr;
      check(kl_value_write(value, KL_FORMAT_JSON, &json, &error), error);
      start_value();
      text_ += terminal_safe_json(take_text(json));
  }
}

void JsonWriter::members(kl_value object) {
  for (size_t i = 0; i < kl_value_size(object); ++i)
    key(view(kl_value_key_at(object, i))).value(kl_value_at(object, i));
}

void JsonWriter::open(char opening, char closing) {
  start_value();
  text_ += opening;
  closings_ += closing;
  is_empty_ = true;
}

void JsonWriter::close() {
  const char closing = closings_.back();
  closings_.pop_back();
  if (!std::exchange(is_empty_, false)) start_line();
  text_ += closing;
  if (closings_.empty()) text_ += '\n';
}

}  // namespace kubelith::cli
