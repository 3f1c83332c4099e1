#include "core/crd/checks.h"

#include <algorithm>

#include "core/crd/correlation.h"
#include "core/crd/values.h"

namespace kubelith::crd {
namespace {

using Kind = Value::Kind;

// `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
[[gnu::noinline]] void check_for_repeats(const Reporter& reporter, const Node& list, const Trail& at) {
  const std::span<const Value> items = at.value().items();
  const bool is_map = list.list_type == cel::ListSemantics::Map;
  for (size_t i = 0; is_map && i < items.size(); ++i) {
    if (items[i].is(Kind::Map) || items[i].is(Kind::Null)) continue;
    return reporter.report(at.item(i), Reason::Invalid, "list-map-item"_rule,
                           "each item of this list must be an object");
  }
  if (items.size() < 2) return;

  Arena& arena = reporter.checker().arena();
  const ItemIndex index(arena, at.value(), list.list_map_keys);
  // The server reports only the first repeat of each item.
  bool* const is_reported = arena.allocate<bool>(items.size());
  std::fill_n(is_reported, items.size(), false);
  for (size_t i = 0; i < items.size() && !reporter.is_full(); ++i) {
    const size_t first = index.first_like(i);
    if (first >= i || is_reported[first]) continue;
    is_reported[first] = true;
    reporter.report(at.item(i), Reason::Duplicate, is_map ? "list-map-duplicate"_rule : "list-set-duplicate"_rule,
                    is_map ? concat("item ", first, " has the same ", quote(join(list.list_map_keys, ", ")),
                                    "; change or remove one")
                           : concat("this repeats item ", first, "; remove one"));
  }
}

void visit_lists(const Reporter& reporter, const Node& schema, const Trail& at) {
  if (schema.list_type != cel::ListSemantics::Atomic) check_for_repeats(reporter, schema, at);
  for_each_child_with(kKeyedLists, schema, at,
                      [&](const Node& child, const Trail& place) { visit_lists(reporter, child, place); });
}

// The value at a path such as `.spec.replicas`, or unset if it is not there. What blocks the way stands in for it.
struct Reached {
  View view;
  bool is_blocked = false;
};

Reached follow(View object, std::string_view path) {
  take_char(path, '.');
  for (;;) {
    if (object.raw().is(Kind::Null)) return {};
    if (!object.raw().is(Kind::Map)) return {object, true};
    const size_t dot = path.find('.');
    const Entry* entry = object.raw().find(path.substr(0, dot));
    if (entry == nullptr) return {};
    object = View(&entry->value);
    if (dot == std::string_view::npos) return {object};
    path.remove_prefix(dot + 1);
  }
}

}  // namespace

void check_values(const Reporter& reporter, const Node& schema, Value previous, uint64_t* steps) {
  // Ignored failures must not crowd out the others. This many take tens of megabytes.
  constexpr size_t kMostIgnorable = 100'000;
  Checker& checker = reporter.checker();
  const size_t most = checker.may_ignore() ? kMostIgnorable : Checker::kMaxFindings;
  const std::vector<Failure> failures = match(checker.arena(), schema, reporter.root().view(), previous, steps, most);
  for (const Failure& failure : failures) {
    reporter.report(failure.at, reporter.field(failure.is_unplaced ? "" : failure.path, KeyStyle::Dotted),
                    failure.reason, failure.rule, failure.message);
  }
  if (failures.size() > most && !checker.has_errors_to_report()) {
    reporter.report(reporter.root(), Reason::TooLarge, "too-many-ignored"_rule,
                    concat("over ", most, " findings were ignored, and the rest of this object was not checked"));
  }
}

void check_keyed_lists(const Reporter& reporter, const Node& schema) { visit_lists(reporter, schema, reporter.root()); }

void check_scale(const Reporter& reporter, apiextensions::v1::CustomResourceSubresourceScale scale) {
  if (!scale.is_set()) return;
  for (const String path : {scale.spec_replicas_path(), scale.status_replicas_path()}) {
    const Reached count = follow(reporter.root().view(), path);
    const Value value = count.view.raw();
    if (value.is_absent() ||
        (!count.is_blocked && value.is(Kind::Int) && value.as_int() >= 0 && value.as_int() <= INT32_MAX))
      continue;
    reporter.report(count.view, path, Reason::Invalid, "scale-replicas"_rule,
                    concat("the scale subresource reads this count: use an integer from 0 to ", INT32_MAX));
  }
  if (!scale.label_selector_path().is_set()) return;
  const Reached selector = follow(reporter.root().view(), scale.label_selector_path());
  if (selector.is_blocked || (selector.view.is_set() && !selector.view.raw().is(Kind::String))) {
    reporter.report(selector.view, scale.label_selector_path(), Reason::Invalid, "scale-selector"_rule,
                    "the scale subresource reads this selector: write it as a string");
  }
}

}  // namespace kubelith::crd
