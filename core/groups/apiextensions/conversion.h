#pragma once

#include "core/gen/apiextensions_v1.h"
#include "core/rules/checker.h"

namespace kubelith::apiextensions {

// `previous` is unset on a create. A CA bundle is looked at only if the previous CRD `is_established`.
void check_conversion(Checker& c, v1::CustomResourceConversion conversion, v1::CustomResourceConversion previous,
                      bool is_established);

}  // namespace kubelith::apiextensions
