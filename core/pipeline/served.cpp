#include "core/pipeline/served.h"

namespace kubelith {

bool check_served(Checker& c, const Path& at, const schema::Kind& kind) {
  if (kind.releases.contains(c.release()) && (kind.removed == 0 || c.release() < kind.removed)) return true;
  c.report(at, Reason::UnknownKind, "api-not-served"_rule,
           concat("Kubernetes 1.", c.release(), " does not serve ", kind.name, " in ", kind.api_version));
  return false;
}

void report_unknown_kind(Checker& c, const Path& /*api_version*/, const Path& kind, const Object& object) {
  c.report(kind, Reason::UnknownKind, "no-schema"_rule,
           concat("there is no schema for ", quote(object.kind), " in ", quote(object.api_version),
                  "; give its CustomResourceDefinition as a schema"));
}

}  // namespace kubelith
