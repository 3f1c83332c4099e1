// Writes to a subresource of an object. Those to its scale are in scale.h.
#pragma once

#include <optional>
#include <string_view>

#include "core/pipeline/passage.h"

namespace kubelith {

// As in a URL: "status". Empty for None.
std::string_view name_of(Subresource subresource);
std::optional<Subresource> subresource_named(std::string_view name);

bool has_subresource(const ServedKind& kind, Release release, Subresource subresource);
// Reports that the kind lacks the request's subresource, if it does.
bool check_has_subresource(const Exchange& exchange, const ServedKind& kind);

// A subresource is written only to an object that exists. With none at hand the subject stands in, as it would be once
// created, and unchecked. Null, with the reason reported, if the request's previous object could not exist.
const Passage* previous_for_subresource(const Exchange& exchange, const ServedKind& kind);

// In place of the passage's prepare() and check(). False if the request ends here.
bool check_subresource(const Exchange& exchange, Passage& passage, const Passage* previous);

}  // namespace kubelith
