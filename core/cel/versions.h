#pragma once

#include <string_view>

#include "core/cel/datum.h"

namespace kubelith::cel {

// Of a Semver: its text, with the build metadata that comparisons pass over.
std::string_view version_text(Datum version);

}  // namespace kubelith::cel
