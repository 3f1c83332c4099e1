// One document of the input, read and frozen: threads may share it.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/document/source.h"
#include "core/document/value.h"

namespace kubelith {

inline constexpr int kMaxDepth = 1000;
inline constexpr size_t kMaxDocumentBytes = size_t{2} << 30;
// The server's limit on a request, and the most text that is read to learn whether an object is within it.
inline constexpr size_t kMaxObjectBytes = size_t{3} << 20;
inline constexpr size_t kMaxObjectText = size_t{32} << 20;

enum class InputMode : uint8_t {
  Kubectl,  // a file given to `kubectl create --validate=strict`
  Server,   // a request body
};

// Input from which no document can be made.
class ReadError : public std::runtime_error {
 public:
  ReadError(const char* rule, Position position, const std::string& message)
      : std::runtime_error(message), rule(rule), position(position) {}
  const char* rule;  // a string literal
  Position position;
};

// Something wrong with the text that did not stop it from being read, such as a repeated key.
// It becomes a finding of the object whose text holds `offset`.
struct Notice {
  uint32_t offset;  // in Source::json
  bool is_error;
  const char* rule;  // a string literal
  std::string message;
};

// What is judged: a document's root, or an item of a list.
struct Object {
  Value value;  // a Record if the kind is built in; else a Map, or whatever else the user wrote
  // For an item of a typed list that names none itself, these come from the list.
  std::string_view api_version;
  std::string_view kind;
  uint32_t begin = 0;  // its text in Source::json
  uint32_t end = 0;
};

// Values are as written: nulls, unknown fields and values of the wrong type are all kept.
struct Document {
  InputMode mode = InputMode::Kubectl;
  Source source;
  std::shared_ptr<const void> text_owner;  // keeps Source::json alive, unless the caller does
  Arena arena;
  Value root;
  bool is_list = false;
  std::vector<Object> objects;  // the root alone or, of a list, its items
  std::vector<Notice> notices;  // sorted by offset
};

}  // namespace kubelith
