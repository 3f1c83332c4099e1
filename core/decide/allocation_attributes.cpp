#include "core/decide/allocation_attributes.h"

#include <map>

#include "core/cel/versions.h"

namespace kubelith::allocation {
namespace {

using cel::Datum;
using cel::Pair;

Datum scalar_of(Arena& arena, Value value, bool is_version) {
  if (value.is(Value::Kind::Int)) return Datum::integer(value.as_int());
  if (value.is(Value::Kind::Bool)) return Datum::boolean(value.as_bool());
  return is_version ? Datum::semver(arena, value.as_string()) : Datum::string(value.as_string());
}

Datum datum_of(Arena& arena, v1::DeviceAttribute attribute) {
  const bool is_version = attribute.version().is_set() || attribute.versions().is_set();
  for (const Value value : attribute.raw().fields()) {
    if (value.is_absent()) continue;
    if (!value.is(Value::Kind::List)) return scalar_of(arena, value, is_version);
    const std::span<Datum> items(arena.allocate<Datum>(value.items().size()), value.items().size());
    for (size_t i = 0; i < items.size(); ++i) items[i] = scalar_of(arena, value.items()[i], is_version);
    return Datum::list(items);
  }
  return {};
}

// A name without a domain is in the driver's, and a domain that the device does not have is empty.
template <class Item, class Convert>
Datum by_domain(Arena& arena, Map<Item> entries, std::string_view driver, const Convert& convert) {
  std::map<std::string_view, std::vector<Pair>> domains;
  for (const auto [key, value] : entries) {
    const std::string_view name = key;
    const size_t slash = name.find('/');
    const bool has_domain = slash != std::string_view::npos;
    domains[has_domain ? name.substr(0, slash) : driver].push_back(
        {Datum::string(has_domain ? name.substr(slash + 1) : name), convert(value)});
  }
  std::vector<Pair> outer;
  outer.reserve(domains.size());
  for (const auto& [domain, inner] : domains) outer.push_back({Datum::string(domain), Datum::map(arena, inner)});
  return Datum::map(arena, outer, &(*arena.allocate<Datum>() = Datum::map(arena, {})));
}

std::string spell(Datum value) {
  switch (value.kind()) {
    case cel::Kind::Int: return concat('i', value.as_int());
    case cel::Kind::Bool: return value.as_bool() ? "b1" : "b0";
    case cel::Kind::String: return concat('s', value.text());
    case cel::Kind::Semver: return concat('v', cel::version_text(value));
    default: return "";
  }
}

}  // namespace

Datum variable_of(Context& context, Device& device) {
  if (!device.variable.is(cel::Kind::Null)) return device.variable;
  Arena& arena = context.arena();
  const std::string_view driver = device.slice.driver();
  const Pair fields[] = {
      {Datum::string("attributes"), by_domain(arena, device.record.attributes(), driver,
                                              [&](v1::DeviceAttribute each) { return datum_of(arena, each); })},
      {Datum::string("capacity"),
       by_domain(arena, device.record.capacity(), driver,
                 [&](v1::DeviceCapacity each) { return Datum::quantity(arena, each.value().text()); })},
      {Datum::string("driver"), Datum::string(driver)},
      {Datum::string("allowMultipleAllocations"), Datum::boolean(device.is_shareable)},
  };
  return device.variable = Datum::object(arena, fields);
}

Datum attribute_of(Context& context, const Device& device, std::string_view name) {
  v1::DeviceAttribute attribute = device.record.attributes()[name];
  const size_t slash = name.find('/');
  if (!attribute.is_set() && device.slice.driver() == name.substr(0, slash)) {
    attribute = device.record.attributes()[name.substr(slash + 1)];
  }
  return datum_of(context.arena(), attribute);
}

std::vector<std::string> spell_values(Arena& arena, Datum attribute) {
  std::vector<std::string> spellings;
  const bool is_list = attribute.is(cel::Kind::List);
  for (size_t i = 0; i < (is_list ? attribute.count() : 1); ++i) {
    if (spellings.emplace_back(spell(is_list ? attribute.item(arena, i) : attribute)).empty()) return {};
  }
  return spellings;
}

}  // namespace kubelith::allocation
