// What the server does to the metadata of every object that it stores, built in or custom.
#pragma once

#include "core/pipeline/request.h"
#include "core/rules/editor.h"
#include "core/rules/metadata.h"

namespace kubelith {

inline constexpr std::string_view kDefaultNamespace = "default";

// Fills in `fallback` where a namespace is needed, and clears one where it is not.
void prepare_namespace(Editor& e, meta::v1::ObjectMeta metadata, Scope scope, std::string_view fallback);
// On a create: clears what only the server sets.
void clear_server_metadata(Editor& e, meta::v1::ObjectMeta metadata);
// For an object to be stored: a uid and a generated name or, unless `previous` is unset, what is kept from that.
void prepare_stored_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous,
                             const ServerChoices* choices);

// After the kind's own rules.
void check_common_metadata(Checker& c, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope);

// Removes the stand-in uid of a created object, before it is shown.
void hide_placeholders(Editor& e, meta::v1::ObjectMeta metadata);

}  // namespace kubelith
