// The tags that test one string, number or boolean.
#pragma once

#include "core/groups/declared/failure.h"
#include "core/schema/tags.h"

namespace kubelith::declared {

// An unset `value` is tested as "" or 0.
void test_value(const schema::Tag& tag, const Path& at, Value value, Failures& failures);

}  // namespace kubelith::declared
