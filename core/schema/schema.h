// The built-in types of every supported release, as constant tables. The tables are generated into core/gen/.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace kubelith {

// A release is its minor number: 34 for Kubernetes 1.34.
using Release = uint8_t;
inline constexpr Release kOldestRelease = 32;
inline constexpr Release kNewestRelease = 38;

// Declared in full by changes.h.
enum class Change : Release;
constexpr bool has_change(Release release, Change change) { return release >= static_cast<Release>(change); }

// Both ends are included.
struct ReleaseRange {
  Release since = kOldestRelease;
  Release until = kNewestRelease;
  constexpr bool contains(Release release) const { return since <= release && release <= until; }
};

// Declared in full by core/gen/gates.h.
enum class Gate : uint16_t;
inline constexpr Gate kNoGate{};

namespace schema {

enum class Shape : uint8_t {
  Any,  // any JSON: RawExtension, apiextensions' JSON
  String,
  Bool,
  Int32,
  Int64,
  Double,
  Bytes,
  Quantity,
  IntOrString,
  Time,
  MicroTime,
  Duration,
  Raw,  // any JSON, kept as text because it is large and no rule reads it: FieldsV1
  Record,
  List,
  Map,
  Either,  // a record if the input is an object, else the alternative: JSONSchemaPropsOrBool and its like
};

// An index into kTypes, below 4,095. The types from Any to Raw have the number of their Shape.
using TypeId = uint16_t;
constexpr TypeId scalar_type(Shape shape) { return static_cast<TypeId>(shape); }
inline constexpr TypeId kAnyType = scalar_type(Shape::Any);

struct Field {
  enum Flag : uint8_t {
    kPointer = 1,    // a Go pointer: zero and unset differ
    kOmitEmpty = 2,  // the server leaves it out of a response when it is empty
    kOmitZero = 4,   // the same for a struct held by value
    kRequired = 8,   // OpenAPI lists it as required
  };

  std::string_view name;  // as in JSON
  TypeId type;
  uint8_t flags;
  ReleaseRange releases;
  Gate gate;                 // from the +featureGate marker, or kNoGate
  const char* default_json;  // from the +default marker (a JSON string, number or boolean), or null

  constexpr bool is(Flag flag) const { return (flags & flag) != 0; }
};

struct Type {
  Shape shape;
  uint8_t field_count;
  ReleaseRange releases;
  TypeId element;         // of a List or Map; the record of an Either
  TypeId alternative;     // of an Either
  uint16_t first_field;   // an index into kFields
  std::string_view name;  // of a Record: "core/v1.PodSpec"

  // In the order that the server writes them, inlined structs flattened; `apiVersion` and `kind` lead.
  std::span<const Field> fields() const;
  // The field's position in fields(), or -1.
  int find_field(std::string_view json_name) const;
};

// A record that stands alone, with its own `apiVersion` and `kind`.
struct Kind {
  std::string_view api_version;  // "apps/v1"
  std::string_view name;         // "Deployment"
  std::string_view plural;       // "deployments"; empty unless the server has a collection to create it in
  TypeId type;
  bool namespaced;
  ReleaseRange releases;  // in which k8s.io/api has it
  Release deprecated;     // from the prerelease-lifecycle markers; 0 if never
  Release removed;
  std::string_view replacement;  // an apiVersion, or empty
};

extern const Type kTypes[];
extern const Field kFields[];
extern const uint16_t kTypeCount;
extern const uint16_t kFieldCount;
extern const std::span<const Kind> kKinds;  // sorted by name, then api_version

inline const Type& type(TypeId id) { return kTypes[id]; }
inline std::span<const Field> Type::fields() const { return {kFields + first_field, field_count}; }

// Null if no supported release has it.
const Kind* find_kind(std::string_view api_version, std::string_view name);
// A record by its Type::name, or kAnyType.
TypeId find_type(std::string_view name);

}  // namespace schema
}  // namespace kubelith
