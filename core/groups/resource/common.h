// The checks that the kinds of resource.k8s.io share.
#pragma once

#include <string_view>

#include "core/gen/resource_v1.h"
#include "core/groups/resource/expressions.h"
#include "core/rules/checker.h"
#include "core/rules/formats.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith::resource {

inline constexpr size_t kAnyNumber = ~size_t{0};

// In 1.35 these rules were aligned with declarative validation, which changed many fields and reasons.
inline bool is_declarative(const Checker& c) { return c.since(Change::DeclarativeDevices); }

// Checks the size of a list or map, and returns whether the server goes on to its members.
inline bool check_size(Checker& c, View members, size_t most) {
  return c.max_items(members, most) || !is_declarative(c);
}

// For a kind of which an update checks only the finalizers again.
void check_cluster_metadata(Checker& c, meta::v1::ObjectMeta metadata, bool is_update);

bool has_upper_case(std::string_view text);

// Reports `key` if `seen` has it. It belongs to `item`, or is `item` itself.
void check_unique(Checker& c, StringSet& seen, View item, String key);

// Where the server reports on the value of a map's entry. It shortens long keys.
Path entry_path(Checker& c, String key, size_t longest_key);

// These treat an unset field as "".
void check_label(Checker& c, String name);
void check_driver_name(Checker& c, String name);
void check_pool_name(Checker& c, String name);
// `NAME` or `DOMAIN/NAME`.
void check_attribute_name(Checker& c, const Path& at, std::string_view name);
// `DOMAIN/NAME` only.
void check_full_attribute_name(Checker& c, String name);

void check_effect(Checker& c, String effect);

// Of any version.
template <class Taint>
void check_taint(Checker& c, Taint taint, Taint previous) {
  c.format(taint.key(), kQualifiedName, Unset::IsChecked);
  c.format(taint.value(), kLabelValue);
  // An effect of a later release may stay after a downgrade.
  if (is_declarative(c) && previous.is_set() && previous.effect() == taint.effect()) return;
  if (c.required(taint.effect())) check_effect(c, taint.effect());
}

// Of any version.
template <class Selector>
void check_selectors(Checker& c, List<Selector> selectors, bool is_stored) {
  if (!check_size(c, selectors, 32)) return;
  for (const Selector selector : selectors) {
    if (c.required(selector.cel()))
      check_expression(c, selector.cel().expression(), ExpressionUse::Selector, is_stored);
  }
}

void check_opaque(Checker& c, v1::OpaqueDeviceConfiguration opaque, bool is_stored);

}  // namespace kubelith::resource
