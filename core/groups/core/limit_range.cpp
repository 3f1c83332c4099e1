// LimitRange.
// Answers to pkg/apis/core/validation and pkg/registry/core/limitrange.
#include <vector>

#include "core/groups/common/resources.h"
#include "core/groups/core/limits.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"

namespace kubelith {

using namespace core::v1;
using Amounts = Map<QuantityText>;

namespace {

void fill_in(Editor& e, Amounts amounts, Amounts fallback) {
  if (fallback.empty()) return;
  const std::span<const Entry> own = amounts.raw().entries();
  std::vector<Entry> merged(own.begin(), own.end());
  for (auto [name, amount] : fallback) {
    if (!amounts.contains(name)) merged.push_back({name.raw(), amount.raw()});
  }
  e.put(amounts, Value::map(e.arena(), merged));
}

void check_type(Checker& c, String type) {
  if (!c.format(type, kQualifiedName, Unset::IsChecked) || type.value().find('/') != std::string_view::npos) return;
  if (type == "Container" || type == "Pod" || type == "PersistentVolumeClaim") return;
  c.invalid(type, "limit-type"_rule,
            concat(quote(type),
                   " is not a type of limit: use Container, Pod, PersistentVolumeClaim or a name with a domain"));
}

void check_names(Checker& c, Amounts amounts, String type) {
  for (auto [name, amount] : amounts) {
    if (type == "Pod" || type == "Container") {
      check_container_resource_name(c, name, name);
    } else {
      check_resource_name(c, name, name);
    }
  }
}

// Reports at `blamed`, which is one of the two.
void check_order(Checker& c, Amounts lower, Amounts upper, Amounts blamed) {
  for (auto [name, low] : lower) {
    const QuantityText high = upper[name];
    if (!high.is_set() || quantity_of(low) <= quantity_of(high)) continue;
    c.invalid(blamed[name], "limit-order"_rule,
              concat(c.field(low), " is ", low.text(), ", more than the ", high.text(), " of ", c.field(high),
                     ": lower the one or raise the other"));
  }
}

// The server reads a decimal amount past 64 bits, such as 1000E, as 0.
Quantity within_64_bits(QuantityText text) {
  const Quantity amount = quantity_of(text);
  return amount > Quantity::from_int(INT64_MAX) ? Quantity() : amount;
}

// The server divides in floating point, and in thousandths where they fit.
bool exceeds_spread(const Quantity& ratio, const Quantity& least, const Quantity& most) {
  constexpr int64_t kMostInMilli = INT64_MAX / 1000;
  if (ratio.value() < kMostInMilli && least.value() < kMostInMilli && most.value() < kMostInMilli) {
    return static_cast<double>(ratio.milli_value()) / 1000 >
           static_cast<double>(most.milli_value()) / static_cast<double>(least.milli_value());
  }
  return static_cast<double>(ratio.value()) > static_cast<double>(most.value()) / static_cast<double>(least.value());
}

void check_ratios(Checker& c, LimitRangeItem limit) {
  for (auto [name, text] : limit.max_limit_request_ratio()) {
    const Quantity ratio = quantity_of(text);
    if (ratio < Quantity::from_int(1)) {
      c.invalid(text, "limit-ratio"_rule, "a limit is never below its request: use a ratio of 1 or more");
    } else if (limit.min().contains(name) && limit.max().contains(name) &&
               exceeds_spread(within_64_bits(text), within_64_bits(limit.min()[name]),
                              within_64_bits(limit.max()[name]))) {
      c.invalid(text, "limit-ratio"_rule, "the ratio is more than max divided by min: lower it, or widen the range");
    }
  }
}

void check_defaults(Checker& c, LimitRangeItem limit) {
  const Amounts limits = limit.default_();
  const Amounts requests = limit.default_request();
  if (limit.type() == "Pod") {
    for (const Amounts amounts : {limits, requests}) {
      if (!amounts.empty())
        c.forbidden(amounts, "limit-pod-default"_rule, "move defaults to a limit of type Container");
    }
    return;
  }
  check_names(c, limits, limit.type());
  check_names(c, requests, limit.type());
  check_order(c, limit.min(), requests, requests);
  check_order(c, requests, limit.max(), requests);
  check_order(c, requests, limits, requests);
  check_order(c, limit.min(), limits, limits);
  check_order(c, limits, limit.max(), limits);
  for (auto [name, request] : requests) {
    if (can_overcommit(name) || !limits.contains(name) || same(request, limits[name])) continue;
    c.invalid(request, "limit-overcommit"_rule,
              concat(quote(name), " cannot be overcommitted: make its default and defaultRequest equal"));
  }
}

void check_limit(Checker& c, LimitRangeItem limit) {
  check_type(c, limit.type());
  for (const Amounts amounts : {limit.max(), limit.min(), limit.max_limit_request_ratio()}) {
    check_names(c, amounts, limit.type());
  }
  if (limit.type() == "PersistentVolumeClaim" && !limit.min().contains("storage") && !limit.max().contains("storage")) {
    c.missing(Path(limit).child("limits"), "limit-storage"_rule, "set min.storage or max.storage");
  }
  check_order(c, limit.min(), limit.max(), limit.min());
  check_defaults(c, limit);
  check_ratios(c, limit);
}

}  // namespace

void default_limit(Editor& e, LimitRangeItem limit) {
  if (limit.type() == "Container") {
    fill_in(e, limit.default_(), limit.max());
    fill_in(e, limit.default_request(), limit.default_());
    fill_in(e, limit.default_request(), limit.min());
  }
  for (const Amounts amounts :
       {limit.max(), limit.min(), limit.default_(), limit.default_request(), limit.max_limit_request_ratio()}) {
    round_up_to_milli(e, amounts);
  }
}

// The server gives a LimitRange that has no name a random one.
void prepare_limit_range(Editor& e, LimitRange range, LimitRange previous) {
  if (!previous.is_set()) e.default_text(range.metadata().name(), "00000000-0000-0000-0000-000000000000");
}

void check_limit_range(Checker& c, LimitRange range, LimitRange /*previous*/) {
  check_metadata_and_finalizers(c, range.metadata(), Scope::Namespaced);
  StringSet types(c.arena());
  for (const LimitRangeItem limit : range.spec().limits()) {
    check_limit(c, limit);
    if (!types.insert(limit.type())) {
      c.duplicate(limit.type(), "limit-type-repeated"_rule, concat("merge the limits of type ", quote(limit.type())));
    }
  }
}

}  // namespace kubelith
