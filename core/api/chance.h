// What a server chooses freely: uids, tokens, the ends of generated names, and the time.
#pragma once

#include <cstdint>
#include <string>

#include "core/base/time.h"

namespace kubelith::api {

// In whole seconds.
Timestamp now();

// Quick, and not for secrets.
uint64_t random_below(uint64_t limit);
std::string new_uid();
std::string new_name_suffix();

// From the system's source of entropy, in hexadecimal.
std::string new_token();

}  // namespace kubelith::api
