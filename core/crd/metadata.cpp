#include "core/crd/metadata.h"

#include <algorithm>
#include <utility>

#include "core/base/time.h"
#include "core/rules/metadata.h"

namespace kubelith::crd {
namespace {

using Kind = Value::Kind;
using meta::v1::ObjectMeta;
using schema::Shape;

// The reverse of as_maps(), for the shapes that ObjectMeta has. It clears `fits` if a value is of the wrong type, which
// only a default can be: what a user wrote has been decoded by now.
Value as_records(Arena& arena, Value value, schema::TypeId type_id, bool& fits) {
  const schema::Type& type = schema::type(type_id);
  if (value.is(Kind::Null)) return {};
  switch (type.shape) {
    case Shape::Record: {
      fits &= value.is(Kind::Map);
      const Value record = Value::record(arena, type_id);
      for (const Entry& entry : value.entries()) {
        const int position = type.find_field(entry.key.as_string());
        if (position < 0 || (entry.value.is(Kind::String) && entry.value.as_string().empty() &&
                             type.fields()[position].type == schema::scalar_type(Shape::String))) {
          continue;
        }
        record.fields()[position] = as_records(arena, entry.value, type.fields()[position].type, fits);
      }
      return record;
    }
    case Shape::List: {
      fits &= value.is(Kind::List);
      const Value list = Value::list(arena, value.items());
      for (Value& item : list.items()) item = as_records(arena, item, type.element, fits);
      return list;
    }
    case Shape::Map:
      fits &= value.is(Kind::Map);
      for (const Entry& entry : value.entries()) as_records(arena, entry.value, type.element, fits);
      return value;
    case Shape::String: fits &= value.is(Kind::String); return value;
    case Shape::Time: fits &= parse_rfc3339(value.as_string()).has_value(); return value;
    case Shape::Int64: fits &= value.is(Kind::Int); return value;
    case Shape::Bool: fits &= value.is(Kind::Bool); return value;
    default: return value;
  }
}

void check_embedded_metadata(const Reporter& reporter, const Trail& at, Value& slot) {
  Arena& arena = reporter.checker().arena();
  bool fits = true;
  const Value record = as_records(arena, slot, ObjectMeta::kType, fits);
  if (!fits)
    return reporter.report(at, Reason::Invalid, "embedded-metadata"_rule,
                           "a field of this metadata has the wrong type");
  if (record.is_absent()) return;

  // The record stands in for the map while it is checked, so that findings have their lines.
  const Value plain = std::exchange(slot, record);
  const ObjectMeta metadata(&slot);
  if (!metadata.name().is_set())
    record.fields()[metadata.name().slot() - record.first_field()] = Value::string(arena, "unnamed");
  const Scope scope = metadata.namespace_().is_set() ? Scope::Namespaced : Scope::Cluster;
  check_at(reporter, at, [&](Checker& checker) {
    check_metadata(checker, metadata, scope, kPathSegment);
    check_managed_fields(checker, metadata.managed_fields());
  });
  slot = plain;
}

bool is_api_version(std::string_view text) { return !text.empty() && std::count(text.begin(), text.end(), '/') <= 1; }

constexpr Format kApiVersion{is_api_version, "api-version"_rule, "an API version: write it as v1 or example.com/v1"};

void check_type_member(const Reporter& reporter, const Trail& resource, std::string_view name, const Format& format) {
  if (const Entry* entry = resource.value().find(name)) {
    const std::string_view text = entry->value.as_string();
    if (format.accepts(text)) return;
    reporter.report(resource.member(*entry, true), Reason::Invalid, format.rule,
                    concat(quote(text), " is not ", format.description));
  } else if (!reporter.is_full()) {
    reporter.report(resource.view(),
                    reporter.field(child_path(resource.text(KeyStyle::Bracketed), name), KeyStyle::Bracketed),
                    Reason::Required, "embedded-type-required"_rule,
                    concat("add ", quote(name), ", which an embedded resource needs"));
  }
}

// `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
[[gnu::noinline]] void check_resource(const Reporter& reporter, const Trail& at) {
  check_type_member(reporter, at, "apiVersion", kApiVersion);
  check_type_member(reporter, at, "kind", kKindName);
  if (Entry* entry = at.value().find("metadata"))
    check_embedded_metadata(reporter, at.member(*entry, true), entry->value);
}

}  // namespace

Value as_maps(Arena& arena, Value decoded) {
  if (decoded.is(Kind::List)) {
    const Value list = Value::list(arena, decoded.items());
    for (Value& item : list.items()) item = as_maps(arena, item);
    return list;
  }
  if (!decoded.is(Kind::Record)) return decoded;
  auto* const entries = arena.allocate<Entry>(decoded.fields().size());
  Entry* end = entries;
  decoded.for_each_member([&](std::string_view name, Value value) {
    const bool is_collection = value.is(Kind::List) || value.is(Kind::Map);
    if (!is_collection || value.items().size() + value.entries().size() > 0)
      *end++ = {Value::string(arena, name), as_maps(arena, value)};
  });
  return Value::map(arena, {entries, end});
}

void check_embedded_resources(const Reporter& reporter, const Node& schema, const Trail& at, bool is_resource) {
  if (at.value().is(Kind::Map) && (is_resource || schema.is_embedded_resource)) check_resource(reporter, at);
  for_each_child_with(kEmbeddedResources, schema, at,
                      [&](const Node& child, const Trail& place) { check_embedded_resources(reporter, child, place); });
}

bool is_kind_name(std::string_view text) { return text.size() <= kLongestLabel && is_dns1035_label(ascii_lower(text)); }

}  // namespace kubelith::crd
