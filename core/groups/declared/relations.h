// The tags that relate the fields of one record: unions, modes and dependencies.
#pragma once

#include "core/groups/declared/failure.h"
#include "core/schema/tags.h"

namespace kubelith::declared {

// To a tag, an empty list or map is not there.
bool is_present(Value value);

// `previous` is unset if there is no record to compare with.
void test_relation(const schema::Tag& tag, View record, View previous, Failures& failures);

}  // namespace kubelith::declared
