// Stepping through the members of a JSON object or list, for the readers that a schema guides.
#pragma once

#include <cstring>
#include <span>

#include "core/codec/json_tokens.h"

namespace kubelith {

template <class Word>
bool same_ends(const char* a, const char* b, size_t size) {
  return std::memcmp(a, b, sizeof(Word)) == 0 &&
         std::memcmp(a + size - sizeof(Word), b + size - sizeof(Word), sizeof(Word)) == 0;
}

// Most keys are compared in two loads each, with no call.
[[gnu::always_inline]] inline bool same_key(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size - 4 <= 4) return same_ends<uint32_t>(a.data(), b.data(), size);
  if (size - 8 <= 8) return same_ends<uint64_t>(a.data(), b.data(), size);
  return a == b;
}

// The server writes fields in the schema's order, so the search starts after the last one found.
[[gnu::always_inline]] inline int predict_field(std::span<const schema::Field> fields, size_t expected,
                                                std::string_view key) {
  for (size_t i = expected; i < fields.size(); ++i) {
    if (same_key(fields[i].name, key)) return static_cast<int>(i);
  }
  for (size_t i = 0; i < expected; ++i) {
    if (same_key(fields[i].name, key)) return static_cast<int>(i);
  }
  return -1;
}

// After a '{': calls `visit(key, key_token, value_token)`, which reads the value and says whether to go on.
template <class Visit>
void walk_members(JsonTokens& tokens, Arena& arena, Visit&& visit) {
  const char* token = tokens.next();
  if (*token == '}') return;
  for (;;) {
    if (*token != '"') JsonTokens::fail_expecting(token, "a key in double quotes");
    prefetch_next_window(token);
    const std::string_view key = tokens.string(arena, token);
    if (const char* colon = tokens.next(); *colon != ':') JsonTokens::fail_expecting(colon, "':'");
    if (!visit(key, token, tokens.next())) return;
    token = tokens.next();
    if (*token == '}') return;
    if (*token != ',') JsonTokens::fail_expecting(token, "',' or '}'");
    token = tokens.next();
  }
}

// After a '[': calls `visit(token)`, which reads the item.
template <class Visit>
void walk_items(JsonTokens& tokens, Visit&& visit) {
  const char* token = tokens.next();
  if (*token == ']') return;
  for (;; token = tokens.next()) {
    visit(token);
    token = tokens.next();
    if (*token == ']') return;
    if (*token != ',') JsonTokens::fail_expecting(token, "',' or ']'");
  }
}

}  // namespace kubelith
