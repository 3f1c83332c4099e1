// LimitRanges and ResourceQuotas: how much a namespace may use.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void default_limit(Editor& e, core::v1::LimitRangeItem limit);
void prepare_limit_range(Editor& e, core::v1::LimitRange range, core::v1::LimitRange previous);
void check_limit_range(Checker& c, core::v1::LimitRange range, core::v1::LimitRange previous);

void default_quota(Editor& e, core::v1::ResourceQuota quota);
void check_quota(Checker& c, core::v1::ResourceQuota quota, core::v1::ResourceQuota previous);

}  // namespace kubelith
