// Which kinds a release serves.
#pragma once

#include "core/document/document.h"
#include "core/rules/checker.h"

namespace kubelith {

// "apps" of "apps/v1", and empty for "v1".
std::string_view group_of(std::string_view api_version);

bool is_served(const schema::Kind& kind, Release release);

// Reports a kind that the release does not serve, and warns of one that is deprecated.
// `at` is the object's apiVersion.
bool check_served(Checker& c, const Path& at, const schema::Kind& kind);

// Reports an object that is of no built-in kind and has no CRD.
void report_unknown_kind(Checker& c, const Path& api_version, const Path& kind, const Object& object);

}  // namespace kubelith
