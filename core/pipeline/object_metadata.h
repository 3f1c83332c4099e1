// What the server does to the metadata of every object that it stores, built in or custom.
#pragma once

#include "core/rules/editor.h"
#include "core/rules/metadata.h"

namespace kubelith {

inline constexpr std::string_view kDefaultNamespace = "default";

// Fills in the namespace and a generated name, and resets what only the server sets.
// On a create, `previous` is unset.
void prepare_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope);

// After the kind's own rules.
void check_common_metadata(Checker& c, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope);

// Removes the stand-in uid of a created object, before it is shown.
void hide_placeholders(Editor& e, meta::v1::ObjectMeta metadata);

}  // namespace kubelith
