// Reports and their findings.
#include "capi/src/handles.h"

using namespace kubelith;
using namespace kubelith::capi;

namespace {

const Finding& finding_of(const kl_finding* finding) { return *reinterpret_cast<const Finding*>(finding); }

kl_str object_part(const kl_finding* self, std::string ObjectName::*part) {
  const ObjectName* object = self != nullptr ? finding_of(self).object.get() : nullptr;
  return object != nullptr ? borrow(object->*part) : borrow("");
}

const PathStep* step_of(const kl_finding* self, size_t step) {
  return step < kl_finding_step_count(self) ? &finding_of(self).path[step] : nullptr;
}

}  // namespace

size_t kl_report_error_count(const kl_report* self) { return self != nullptr ? self->report.errors.size() : 0; }
size_t kl_report_warning_count(const kl_report* self) { return self != nullptr ? self->report.warnings.size() : 0; }

const kl_finding* kl_report_error(const kl_report* self, size_t index) {
  return self != nullptr ? finding_at(self->report.errors, index) : nullptr;
}

const kl_finding* kl_report_warning(const kl_report* self, size_t index) {
  return self != nullptr ? finding_at(self->report.warnings, index) : nullptr;
}

void kl_report_free(kl_report* self) { delete self; }

kl_str kl_finding_field(const kl_finding* self) {
  return self != nullptr ? borrow(finding_of(self).field) : borrow("");
}
kl_str kl_finding_reason(const kl_finding* self) {
  return borrow(self != nullptr ? name_of(finding_of(self).reason) : "");
}
kl_str kl_finding_rule(const kl_finding* self) { return borrow(self != nullptr ? finding_of(self).rule : ""); }
kl_str kl_finding_message(const kl_finding* self) {
  return self != nullptr ? borrow(finding_of(self).message) : borrow("");
}
uint32_t kl_finding_line(const kl_finding* self) { return self != nullptr ? finding_of(self).position.line : 0; }
uint32_t kl_finding_column(const kl_finding* self) { return self != nullptr ? finding_of(self).position.column : 0; }

kl_str kl_finding_stage(const kl_finding* self) { return borrow(self != nullptr ? finding_of(self).stage : ""); }

kl_str kl_finding_api_version(const kl_finding* self) { return object_part(self, &ObjectName::api_version); }
kl_str kl_finding_kind(const kl_finding* self) { return object_part(self, &ObjectName::kind); }
kl_str kl_finding_namespace(const kl_finding* self) { return object_part(self, &ObjectName::namespace_name); }
kl_str kl_finding_name(const kl_finding* self) { return object_part(self, &ObjectName::name); }

size_t kl_finding_step_count(const kl_finding* self) { return self != nullptr ? finding_of(self).path.size() : 0; }

kl_str kl_finding_step_key(const kl_finding* self, size_t step) {
  const PathStep* found = step_of(self, step);
  return found != nullptr ? borrow(found->name) : borrow("");
}

int64_t kl_finding_step_index(const kl_finding* self, size_t step) {
  const PathStep* found = step_of(self, step);
  return found != nullptr && found->is_index ? static_cast<int64_t>(found->index) : -1;
}

kl_str kl_finding_release_at(const kl_finding* self, size_t index) {
  return self != nullptr && index < finding_of(self).releases.size() ? borrow(finding_of(self).releases[index])
                                                                     : borrow("");
}

kl_str kl_finding_source_line(const kl_finding* self) {
  return self != nullptr ? borrow(finding_of(self).source_line) : borrow("");
}
