#pragma once

#include <span>

#include "core/rules/group.h"

namespace kubelith {

std::span<const Group* const> all_groups();

}  // namespace kubelith
