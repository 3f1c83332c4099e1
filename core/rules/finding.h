#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/source.h"

namespace kubelith {

// The stable id of a rule, written `"pdb-one-bound"_rule`. The list of all ids is generated from these literals.
struct Rule {
  const char* id;
};
constexpr Rule operator""_rule(const char* id, size_t /*size*/) { return {id}; }

enum class Reason : uint8_t {
  // The server's causes of a failed validation.
  Invalid,
  Required,
  NotSupported,
  Duplicate,
  Forbidden,
  NotFound,
  TooLong,
  TooShort,
  TooMany,
  TypeInvalid,
  Internal,
  // The server gives these no cause, since it never gets to validate.
  UnknownField,
  TypeMismatch,
  BadQuantity,
  BadBase64,
  BadTime,
  UnknownKind,
  TooLarge,
  Unreadable,
  Warning,
};

// As the server spells it: "FieldValueInvalid".
std::string_view name_of(Reason reason);

struct Finding {
  std::string field;
  Reason reason;
  const char* rule;
  std::string message;
  Position position;
};

struct Report {
  std::vector<Finding> errors;
  std::vector<Finding> warnings;
  bool is_truncated = false;  // there were more findings than are kept
};

}  // namespace kubelith
