#include "core/groups/declared/declared.h"

#include "core/groups/declared/walk.h"

namespace kubelith {
namespace {

// Tags are applied to the version of the request, and resource.k8s.io/v1beta1 nests two things differently from v1.
std::string in_resource_v1beta1(std::string field) {
  constexpr std::string_view kExactly = ".exactly";
  if (const size_t exactly = field.find("].exactly"); exactly != std::string::npos) {
    field.erase(exactly + 1, kExactly.size());
  } else if (field.starts_with("spec.devices[")) {
    field.insert(field.find(']') + 1, ".basic");
  }
  return field;
}

}  // namespace

DeclaredErrors::DeclaredErrors(Checker& c, View object, View previous) : checker_(c) {
  for (declared::Failure& failure : declared::apply_tags(c, object, previous)) {
    std::string field = c.field(failure.at);
    pending_.push_back({std::move(failure), std::move(field)});
  }
  if (!pending_.empty()) c.set_error_observer(this);
}

Path DeclaredErrors::observe(const Path& at, Reason reason) {
  const std::string field = checker_.field(at);
  for (Pending& pending : pending_) {
    if (pending.is_reported || pending.failure.reason != reason || pending.hub_field != field) continue;
    pending.is_reported = true;
    return has_other_paths() ? in_own_version(pending) : at;
  }
  return at;
}

Path DeclaredErrors::in_own_version(const Pending& pending) const {
  if (!has_other_paths()) return pending.failure.at;
  return pending.failure.at.as(checker_.arena().copy(in_resource_v1beta1(pending.hub_field)));
}

void DeclaredErrors::report_the_rest() {
  checker_.set_error_observer(nullptr);
  for (const Pending& pending : pending_) {
    if (pending.is_reported) continue;
    checker_.report(in_own_version(pending), pending.failure.reason, pending.failure.rule, pending.failure.message);
  }
}

}  // namespace kubelith
