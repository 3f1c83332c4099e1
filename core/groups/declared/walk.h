// Takes an object's fields through their tags.
#pragma once

#include <vector>

#include "core/groups/declared/failure.h"

namespace kubelith::declared {

// `previous` is unset on a create. What an update leaves as it was is not tested again.
std::vector<Failure> apply_tags(const Checker& c, View object, View previous);

}  // namespace kubelith::declared
