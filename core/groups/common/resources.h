// Resource names and amounts, which pods share with quotas, limit ranges, nodes and runtime classes.
#pragma once

#include <string_view>

#include "core/base/quantity.h"
#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

// Zero if unset.
Quantity quantity_of(QuantityText text);

// Without a domain, or in kubernetes.io.
bool is_native_resource(std::string_view name);
// "example.com/gpu".
bool is_extended_resource(std::string_view name);
inline bool is_huge_pages(std::string_view name) { return name.starts_with("hugepages-"); }
// Whether a request may be less than the limit.
inline bool can_overcommit(std::string_view name) { return is_native_resource(name) && !is_huge_pages(name); }

// One without a domain that a quota can limit.
bool is_standard_quota_resource(std::string_view name);
// Whether the server finds that `amount` is not a whole number.
bool is_fractional(QuantityText amount);

// These report Invalid at `at`.
// A qualified name which, if it has no domain, is one that Kubernetes knows.
bool check_resource_name(Checker& c, const Path& at, std::string_view name);
// The same, and one that a container can ask for.
void check_container_resource_name(Checker& c, const Path& at, std::string_view name);
// The same, and one that a quota can limit.
void check_quota_resource_name(Checker& c, const Path& at, std::string_view name);

// Not negative, and whole if the resource `name` is counted in whole things.
void check_resource_quantity(Checker& c, std::string_view name, QuantityText amount);

// The default that the server applies to every ResourceList: no amount is finer than 1m.
void round_up_to_milli(Editor& e, Map<QuantityText> resources);

}  // namespace kubelith
