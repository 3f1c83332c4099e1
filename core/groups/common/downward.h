// The downward API: what a pod may read of itself, through environment variables or a volume.
#pragma once

#include <cstdint>

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

enum class DownwardUse : uint8_t { Environment, Volume };

void check_field_selector(Checker& c, core::v1::ObjectFieldSelector selector, DownwardUse use);
void check_resource_field_selector(Checker& c, core::v1::ResourceFieldSelector selector, DownwardUse use);

}  // namespace kubelith
