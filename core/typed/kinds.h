// The kinds that a validator knows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/pipeline/validator.h"

namespace kubelith::typed {

struct KnownKind {
  std::string api_version;
  std::string_view name;
  std::string_view plural;  // empty if objects of the kind cannot be created
  bool namespaced;
  const schema::Kind* built_in;  // exactly one of these two is set
  const Definition* definition;

  std::string_view version() const { return std::string_view(api_version).substr(api_version.find('/') + 1); }
};

// The served versions of each CRD, by group and kind.
std::vector<KnownKind> custom_kinds(const Validator& validator);
// The built-in kinds that the release serves, and then the custom ones.
std::vector<KnownKind> known_kinds(const Validator& validator);

// `name` is a kind, its plural or a short name, in any case. With no `api_version`, the most stable version is
// taken. Throws std::invalid_argument if no kind fits, or if those of several CRDs do.
KnownKind choose_kind(const Validator& validator, std::string_view name, std::string_view api_version);

}  // namespace kubelith::typed
