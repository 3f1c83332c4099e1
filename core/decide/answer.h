// Builds the JSON value that a decision is given as.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "core/document/value.h"

namespace kubelith {

class Answer {
 public:
  explicit Answer(Arena& arena) : arena_(arena) {}

  Value text(std::string_view text) const { return Value::string(arena_, arena_.copy(text)); }
  Value text_or_null(std::string_view text) const { return text.empty() ? Value::null() : this->text(text); }
  Value number(int64_t number) const { return Value::integer(arena_, number); }
  Value list(const std::vector<Value>& items) const { return Value::list(arena_, items); }
  Entry entry(std::string_view key, Value value) const { return {text(key), value}; }
  // The keys must be distinct.
  Value map(const std::vector<Entry>& entries) const { return Value::map(arena_, entries); }
  // The keys must be literals.
  Value object(std::initializer_list<std::pair<std::string_view, Value>> members) const {
    std::vector<Entry> entries;
    for (const auto& [key, value] : members) entries.push_back({Value::string(arena_, key), value});
    return map(entries);
  }

 private:
  Arena& arena_;
};

}  // namespace kubelith
