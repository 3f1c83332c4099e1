// The variables `authorizer` and `authorizer.requestResource` of admission expressions.
#pragma once

#include <string_view>

#include "core/cel/datum.h"

namespace kubelith::cel {

inline constexpr Type kAuthorizer = object_of("kubernetes.authorization.Authorizer", {});
inline constexpr Type kResourceCheck = object_of("kubernetes.authorization.ResourceCheck", {});

// What an expression asks the authorizer: about a path, or else about a resource.
struct AccessQuestion {
  // Of the service account that it asks about. Empty for the request's own user.
  std::string_view account_namespace;
  std::string_view account_name;
  std::string_view verb;
  std::string_view path;
  std::string_view group;
  std::string_view resource;
  std::string_view subresource;
  std::string_view namespace_name;
  std::string_view name;
};

struct AccessAnswer {
  bool is_allowed = false;
  std::string_view reason;  // must outlive the evaluation
  bool is_known = true;     // if not, the check is an Error whose text is `reason`
};

class AccessOracle {
 public:
  virtual AccessAnswer answer(const AccessQuestion& question) = 0;

 protected:
  ~AccessOracle() = default;
};

Datum authorizer_value(Arena& arena, AccessOracle& oracle);
// `resource` has all but the verb.
Datum resource_check_value(Arena& arena, AccessOracle& oracle, const AccessQuestion& resource);

}  // namespace kubelith::cel
