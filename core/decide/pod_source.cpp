#include "core/decide/pod_source.h"

namespace kubelith {
namespace {

using namespace core::v1;

const Value* field_of(const Value* record, std::string_view name) {
  const int position = record != nullptr ? schema::type(record->type()).find_field(name) : -1;
  return position >= 0 ? record->first_field() + position : nullptr;
}

}  // namespace

PodSource pod_source(const Cluster::Member& member) {
  if (const Pod pod(member.value); member.value->type() == Pod::kType)
    return {pod.metadata(), pod.metadata().labels(), pod.spec()};
  const Value* spec = field_of(member.value, "spec");
  // A PodTemplate, a CronJob, and any other workload.
  for (const Value* holder : {member.value, field_of(field_of(spec, "jobTemplate"), "spec"), spec}) {
    const Value* slot = field_of(holder, "template");
    if (slot == nullptr || slot->type() != PodTemplateSpec::kType) continue;
    const PodTemplateSpec pod_template(slot);
    return {meta::v1::ObjectMeta(field_of(member.value, "metadata")), pod_template.metadata().labels(),
            pod_template.spec()};
  }
  return {};
}

}  // namespace kubelith
