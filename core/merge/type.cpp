#include "core/merge/type.h"

#include "core/base/text.h"
#include "core/crd/node.h"
#include "core/gen/meta_v1.h"

namespace kubelith::merge {
namespace {

using schema::Shape;

// The server's field manager tells only these apart. Whatever has a format is any scalar to it.
enum class Expected : uint8_t { Anything, Scalar, String, Number, Bool, List, Object };

Expected expected_of(Shape shape) {
  switch (shape) {
    case Shape::String:
    case Shape::Bytes:
    case Shape::Duration: return Expected::String;
    case Shape::Bool: return Expected::Bool;
    case Shape::Int32:
    case Shape::Int64:
    case Shape::Double: return Expected::Number;
    case Shape::List: return Expected::List;
    case Shape::Map:
    case Shape::Record: return Expected::Object;
    default: return Expected::Scalar;
  }
}

Expected expected_of(const crd::Node& node) {
  if (node.is_int_or_string) return Expected::Anything;
  switch (node.types) {
    case crd::kString: {
      const bool is_plain = node.format.empty() || node.format == "byte";
      return is_plain ? Expected::String : Expected::Scalar;
    }
    case crd::kInteger:
    case crd::kNumber: return Expected::Number;
    case crd::kBoolean: return Expected::Bool;
    case crd::kArray: return Expected::List;
    case crd::kObject: return Expected::Object;
    default: return Expected::Anything;
  }
}

// A field's default in OpenAPI: its marker, or else the zero that Go always writes for it.
Value published_default(Arena& arena, const schema::Field& field) {
  if (field.default_json != nullptr) {
    const std::string_view json = field.default_json;
    if (json.starts_with('"')) return Value::string(arena, json.substr(1, json.size() - 2));
    if (const auto number = parse_int64(json)) return Value::integer(arena, *number);
    return Value::boolean(json == "true");
  }
  if (field.is(schema::Field::kPointer) || field.is(schema::Field::kOmitEmpty)) return {};
  switch (schema::type(field.type).shape) {
    case Shape::String: return Value::string(arena, "");
    case Shape::Int32:
    case Shape::Int64: return Value::integer(arena, 0);
    case Shape::Bool: return Value::boolean(false);
    default: return {};
  }
}

}  // namespace

Type Type::built_in(schema::TypeId type, Release release) {
  Type made;
  made.id_ = type;
  made.release_ = release;
  const Shape shape = schema::type(type).shape;
  const bool is_any_json = shape == Shape::Any || shape == Shape::Raw || shape == Shape::Either;
  made.origin_ = is_any_json ? Origin::Opaque : Origin::BuiltIn;
  return made;
}

Type Type::custom(const crd::Node& root, Release release) {
  Type above;
  above.release_ = release;
  Type made = above.of_node(root);
  made.is_resource_ = true;
  return made;
}

Type Type::of_origin(Origin origin) const {
  Type made;
  made.origin_ = origin;
  made.release_ = release_;
  return made;
}

Type Type::of_node(const crd::Node& node) const {
  Type made = of_origin(Origin::Custom);
  made.node_ = &node;
  made.is_resource_ = node.is_embedded_resource;
  made.is_below_preserved_ = is_below_preserved_ || node.preserves_unknown_fields;
  return made;
}

bool Type::accepts(Value value) const {
  if (origin_ != Origin::BuiltIn && origin_ != Origin::Custom) return true;
  const Expected expected = node_ != nullptr ? expected_of(*node_) : expected_of(schema::type(id_).shape);
  if (expected == Expected::Anything) return true;
  switch (value.kind()) {
    case Value::Kind::Absent:
    case Value::Kind::Null: return true;
    case Value::Kind::String: return expected == Expected::String || expected == Expected::Scalar;
    case Value::Kind::Int:
    case Value::Kind::Double: return expected == Expected::Number || expected == Expected::Scalar;
    case Value::Kind::Bool: return expected == Expected::Bool || expected == Expected::Scalar;
    case Value::Kind::List: return expected == Expected::List;
    default: return expected == Expected::Object;
  }
}

std::string_view Type::expectation() const {
  switch (node_ != nullptr ? expected_of(*node_) : expected_of(schema::type(id_).shape)) {
    case Expected::String: return "a string";
    case Expected::Number: return "a number";
    case Expected::Bool: return "true or false";
    case Expected::List: return "a list";
    case Expected::Object: return "a mapping";
    default: return "a string or a number";
  }
}

Type Type::member(const Slot& slot) const {
  switch (origin_) {
    case Origin::BuiltIn: return built_in_member(slot);
    case Origin::Custom: return custom_member(slot.name);
    default: return of_origin(origin_);
  }
}

Type Type::built_in_member(const Slot& slot) const {
  const schema::Type& type = schema::type(id_);
  if (type.shape == Shape::Map) return built_in(type.element, release_);
  // OpenAPI cannot tell a struct with no fields from an object of any members.
  if (type.shape == Shape::Record && type.field_count == 0) return of_origin(Origin::Deduced);
  const int position = slot.record == id_ ? slot.position : type.find_field(slot.name);
  if (position < 0 || !type.fields()[position].releases.contains(release_)) return of_origin(Origin::Unknown);
  const schema::Field& field = type.fields()[position];
  Type made = built_in(field.type, release_);
  made.is_named_ = true;
  if (field.type > schema::scalar_type(Shape::Raw)) made.traits_ = &schema::merge_traits(field, release_);
  return made;
}

Type Type::custom_member(std::string_view name) const {
  Type made;
  if (is_resource_ && crd::is_resource_member(name)) {
    made = built_in(name == "metadata" ? meta::v1::ObjectMeta::kType : schema::scalar_type(Shape::String), release_);
  } else if (const crd::Node* property = node_->property(name)) {
    made = of_node(*property);
  } else if (node_->additional != nullptr) {
    return of_node(*node_->additional);
  } else {
    const bool is_open = is_below_preserved_ || (node_->properties.empty() && !is_resource_);
    return of_origin(node_->allows_additional.value_or(is_open) ? Origin::Deduced : Origin::Unknown);
  }
  made.is_named_ = true;
  return made;
}

bool Type::is_atomic_object() const {
  if (origin_ == Origin::Custom) return node_->source.x_kubernetes_map_type() == "atomic";
  if (origin_ != Origin::BuiltIn) return origin_ == Origin::Opaque;
  return traits_ != nullptr ? traits_->atomic : schema::is_atomic(id_);
}

Type Type::item() const {
  if (origin_ == Origin::Custom && node_->items != nullptr) return of_node(*node_->items);
  const bool is_built_in_list = origin_ == Origin::BuiltIn && schema::type(id_).shape == Shape::List;
  return is_built_in_list ? built_in(schema::type(id_).element, release_) : of_origin(Origin::Opaque);
}

ListType Type::list_type() const {
  if (origin_ != Origin::Custom) return traits_ != nullptr ? traits_->list_type : ListType::Atomic;
  if (node_->list_type == cel::ListSemantics::Map) return ListType::Map;
  return node_->list_type == cel::ListSemantics::Set ? ListType::Set : ListType::Atomic;
}

std::span<const std::string_view> Type::list_keys() const {
  if (origin_ == Origin::Custom) return node_->list_map_keys;
  return traits_ != nullptr ? traits_->list_map_keys : schema::Names();
}

Value Type::key_default(Arena& arena, std::string_view name) const {
  if (origin_ == Origin::Custom) {
    const crd::Node* property = node_->property(name);
    return property != nullptr ? property->default_value : Value();
  }
  const int position = schema::type(id_).find_field(name);
  return position >= 0 ? published_default(arena, schema::type(id_).fields()[position]) : Value();
}

}  // namespace kubelith::merge
