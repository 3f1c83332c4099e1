// What the server does to the metadata of every object that it stores, built in or custom.
#pragma once

#include "core/rules/editor.h"
#include "core/rules/metadata.h"

namespace kubelith {

inline constexpr std::string_view kDefaultNamespace = "default";

// On a create, `previous` is unset.
// For any request: fills in the namespace, and clears what only the server sets.
void prepare_request_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope);
// Then, for an object to be stored: a uid and a generated name, or what is kept from the previous object.
void prepare_stored_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous);

inline void prepare_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope) {
  prepare_request_metadata(e, metadata, previous, scope);
  prepare_stored_metadata(e, metadata, previous);
}

// After the kind's own rules.
void check_common_metadata(Checker& c, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope);

// Removes the stand-in uid of a created object, before it is shown.
void hide_placeholders(Editor& e, meta::v1::ObjectMeta metadata);

}  // namespace kubelith
