// How a folder of core/groups/ tells the pipeline what it knows. See docs/rules.md.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

// Runs on every record of its type, wherever it stands, before the records inside it and before +default markers.
struct Defaulter {
  schema::TypeId type;
  void (*apply)(Editor&, View);
};

template <class T, void (*Apply)(Editor&, T)>
inline constexpr Defaulter kDefaulter{T::kType, [](Editor& e, View record) { Apply(e, T(record.slot())); }};

// With its gate off, a field is dropped unless the previous object uses that same field somewhere.
// The schema's +featureGate markers say which; these correct them. kNoGate means that it is never dropped so.
struct GatedField {
  schema::TypeId type;
  std::string_view name;
  Gate gate;
};

enum KindTrait : uint8_t {
  kNoTraits = 0,
  // `status` is emptied on create and kept from the previous object on update, before `prepare`.
  kStatusSubresource = 1,
  // `metadata.generation` starts at 1 and goes up when `spec` changes, after `prepare`.
  kGenerationOfSpec = 2,
  // A question to the server, not an object that it stores: none of the common handling of metadata applies.
  kNeverStored = 4,
};

// On a create, `previous` is unset.
struct KindRules {
  schema::TypeId type;
  uint8_t traits;
  void (*prepare)(Editor&, View object, View previous);
  void (*check)(Checker&, View object, View previous);
  // With kStatusSubresource: copies what a create keeps of the status that was sent into the emptied one.
  void (*keep_sent_status)(Editor&, View sent, View status) = nullptr;

  constexpr KindRules keeping(void (*keep)(Editor&, View, View)) const { return {type, traits, prepare, check, keep}; }
};

template <class T>
void no_preparation(Editor& /*editor*/, T /*object*/, T /*previous*/) {}

template <class T, void (*Check)(Checker&, T, T), uint8_t Traits = kNoTraits,
          void (*Prepare)(Editor&, T, T) = no_preparation<T>>
inline constexpr KindRules kKindRules{
    T::kType, Traits, [](Editor& e, View object, View previous) { Prepare(e, T(object.slot()), T(previous.slot())); },
    [](Checker& c, View object, View previous) { Check(c, T(object.slot()), T(previous.slot())); }};

// Lets a kind in one version use the rules written for another, its hub. After the version's own defaults, fields are
// carried over by name; then the hook, if any, moves what has another name or shape. Dry runs convert back.
struct Conversion {
  schema::TypeId type;
  schema::TypeId hub;
  void (*to_hub)(Editor&, View original, View converted) = nullptr;
  void (*from_hub)(Editor&, View original, View converted) = nullptr;
  // For a version whose defaults are the hub's: they are applied after converting.
  bool defaults_of_hub = false;
};

// `value` as another type, its fields matched by name. What has no match of the same shape is left out.
Value convert(Editor& editor, Value value, schema::TypeId type);

struct Group {
  std::span<const KindRules> kinds;
  std::span<const Defaulter> defaulters;
  std::span<const GatedField> gated_fields;
  std::span<const Conversion> conversions;
};

}  // namespace kubelith
