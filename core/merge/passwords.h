// Passwords outside Secrets, told by the key that they stand under or by the text around them. See docs/secrets.md.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/value.h"

namespace kubelith::merge {

// What the place of a value says of it. Each hides more than the one before.
enum class Secrecy : uint8_t {
  None,
  IfGenerated,  // under a key such as `tlsSecret`, which more often holds a name
  Password,
  Whole,  // at any depth, as the data of a Secret
};

Secrecy secrecy_of_member(Value object, std::string_view name, Secrecy of_object);

// Unlike a name, a version, a path or a phrase.
bool looks_generated(std::string_view text);

// Gives what is shown in place of a password.
using StandIn = std::function<std::string_view(std::string_view password)>;

// For a file of settings, a command line or a URL.
std::string with_passwords_replaced(std::string_view text, const StandIn& stand_in);
Value with_passwords_replaced(Arena& arena, Value value, Secrecy secrecy, const StandIn& stand_in);

std::string with_passwords_hidden(std::string_view text);
// They borrow from the value and the arena.
std::vector<std::string_view> passwords_in(Arena& arena, Value value, Secrecy secrecy = Secrecy::None);

}  // namespace kubelith::merge
