// Texts that a build was given in confidence, and that are therefore cut out of whatever is said about it.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "core/document/value.h"

namespace kubelith::render {

// Whether a key, or a line with keys, speaks of a password, a token or the like.
bool names_secret(std::string_view text);

// Threads share it.
class Confidences {
 public:
  // In each form that it may be echoed in. A text of under six bytes cannot be told from ordinary words.
  void add(std::string_view secret);
  // Each string and number in it.
  void add_all(Value value);
  // Those that a diff would hide where they stand, so that they are also hidden wherever a build puts them.
  void add_passwords(Value values);
  // For a renderer's complaint, where too much does no harm: all that looks secret, by its key or by itself, and its
  // words.
  void add_suspects(Value values, bool is_below_secret_key = false);

  // With "(hidden)" for each of them that is not a part of a longer word.
  std::string hidden(std::string_view text) const;
  // The same, but it stays JSON.
  std::string hidden_in_json(std::string_view json) const;
  bool empty() const;

 private:
  Value hidden_in(Arena& arena, Value value) const;
  void add_form(std::string_view form);
  size_t match_at_start(std::string_view text) const;

  mutable std::mutex mutex_;
  std::set<std::string, std::less<>> forms_;
};

}  // namespace kubelith::render
