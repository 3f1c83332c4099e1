#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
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
  TooFew,
  TypeInvalid,
  Internal,
  Conflict,  // with another field manager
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

// Where a request was when a finding was made. An admission plugin's stage is its name.
namespace stage {
inline constexpr const char* kReading = "reading";
inline constexpr const char* kKubectl = "kubectl";
inline constexpr const char* kAuthorization = "authorization";
inline constexpr const char* kMerge = "merge";
inline constexpr const char* kConflict = "conflict";
inline constexpr const char* kDecoding = "decoding";
inline constexpr const char* kValidation = "validation";
inline constexpr const char* kAllocation = "allocation";
}  // namespace stage

// A member's name or, if `is_index`, a place in a list.
struct PathStep {
  std::string name;
  size_t index = 0;
  bool is_index = false;
};

// As it was written, but cut short where it is far too long to be valid.
struct ObjectName {
  std::string api_version;
  std::string kind;
  std::string namespace_name;
  std::string name;
};

struct Finding {
  std::string field;  // as the server spells it, which is not always where the value is
  Reason reason;
  const char* rule;
  std::string message;
  Position position;
  const char* stage = reason == Reason::Unreadable ? stage::kReading : stage::kValidation;
  std::vector<PathStep> path;  // from the object's root to the value, or to the nearest one that would hold it
  std::shared_ptr<const ObjectName> object;  // null for text from which no object could be read
  std::vector<std::string> releases;         // in a run over several: those in which it holds
  std::string source_line;                   // if a run was asked for it, and it can hold no secret
};

inline constexpr size_t kMaxFindingTextBytes = 2048;
// `text`, or as many whole characters as fit in `most` bytes and then "...".
std::string capped(std::string_view text, size_t most = kMaxFindingTextBytes);

// What the user chose not to hear of. An ignored finding is dropped before it counts towards any limit.
class FindingFilter {
 public:
  virtual bool ignores_rule(std::string_view rule) const = 0;
  virtual bool ignores_field(std::string_view field) const = 0;

 protected:
  ~FindingFilter() = default;
};

// What the server does with a field that the kind does not have, or a repeated one.
enum class FieldValidation : uint8_t { Strict, Warn, Ignore };

struct Report {
  std::vector<Finding> errors;
  std::vector<Finding> warnings;
  bool is_truncated = false;  // there were more findings than are kept
};

}  // namespace kubelith
