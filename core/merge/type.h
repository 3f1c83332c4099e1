// What a merge needs to know of a value's type, whether the kind is built in or has a CRD.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/document/value.h"
#include "core/schema/traits.h"

namespace kubelith::crd {
struct Node;
}

namespace kubelith::merge {

using schema::ListType;

// Names a member of an object. A record's field comes with its position, which spares a search by name.
struct Slot {
  std::string_view name;
  schema::TypeId record = schema::kAnyType;
  uint8_t position = 0;
};

// A small handle that is passed by value. It borrows a CRD's nodes.
class Type {
 public:
  // No schema: objects merge by member, and lists are replaced.
  Type() = default;
  static Type built_in(schema::TypeId type, Release release);
  // `root` is the whole schema of a custom resource.
  static Type custom(const crd::Node& root, Release release);

  // The type that the tables give it. Of a custom resource, only the metadata has one.
  schema::TypeId id() const { return id_; }
  // Null is of every type.
  bool accepts(Value value) const;
  // Completes "this must be ...".
  std::string_view expectation() const;

  // Of an object. A member that it may not have is !is_known().
  Type member(const Slot& slot) const;
  Type member(std::string_view name) const { return member(Slot{name}); }
  bool is_known() const { return origin_ != Origin::Unknown; }
  // A quick yes for the commonest members, which are strings and numbers in fields of their own type.
  bool plainly_takes(const Slot& slot, Value value) const {
    if (slot.record != id_ || id_ == schema::kAnyType) return false;
    const schema::Field& field = schema::type(id_).fields()[slot.position];
    const schema::Shape shape = value.is(Value::Kind::String) ? schema::Shape::String : schema::Shape::Int32;
    const bool is_plain = value.is(Value::Kind::String) || value.is(Value::Kind::Int);
    return is_plain && field.type == schema::scalar_type(shape) && field.releases.contains(release_);
  }
  // Whether member() found it declared by name, rather than as one of any number of keys.
  bool is_named() const { return is_named_; }
  // Whether its members are declared nowhere.
  bool is_schemaless() const { return origin_ == Origin::Deduced || origin_ == Origin::Opaque; }
  // Whether one manager owns the whole object.
  bool is_atomic_object() const;

  // Of a list.
  Type item() const;
  ListType list_type() const;
  std::span<const std::string_view> list_keys() const;
  // What stands in for the key `name` in an item of this type that leaves it out; absent if nothing does.
  Value key_default(Arena& arena, std::string_view name) const;

  // For a strategic merge patch. Only fields of built-in types have these.
  bool has_strategy(schema::MergeTraits::PatchStrategy strategy) const {
    return traits_ != nullptr && traits_->has(strategy);
  }
  std::string_view merge_key() const { return traits_ != nullptr ? traits_->patch_merge_key : ""; }

 private:
  enum class Origin : uint8_t {
    Deduced,  // any JSON
    Opaque,   // any JSON, owned whole
    BuiltIn,
    Custom,
    Unknown,
  };

  Type of_origin(Origin origin) const;
  Type of_node(const crd::Node& node) const;
  Type built_in_member(const Slot& slot) const;
  Type custom_member(std::string_view name) const;

  const schema::MergeTraits* traits_ = nullptr;  // of the field that holds it
  const crd::Node* node_ = nullptr;
  schema::TypeId id_ = schema::kAnyType;
  Origin origin_ = Origin::Deduced;
  Release release_ = kNewestRelease;
  bool is_named_ = false;
  bool is_resource_ = false;
  // The field manager lets unknown fields pass anywhere below a node that preserves them.
  bool is_below_preserved_ = false;
};

}  // namespace kubelith::merge
