// Answers to pkg/apis/core/validation and pkg/registry/core/persistentvolumeclaim.
#include "core/groups/storage/claims.h"

#include <utility>

#include "core/gen/gates.h"
#include "core/groups/common/resources.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {

using namespace core::v1;

namespace {

constexpr std::string_view kStorage = "storage";
constexpr std::string_view kClassAnnotation = "volume.beta.kubernetes.io/storage-class";

void check_request(Checker& c, VolumeResourceRequirements resources) {
  const QuantityText size = resources.requests()[kStorage];
  if (!size.is_set()) {
    c.missing(Path(resources).key(kStorage), "claim-size"_rule, "set requests.storage to the size needed, such as 1Gi");
  } else if (quantity_of(size).sign() <= 0) {
    c.invalid(Path(size).up(2).key(kStorage), "claim-size"_rule, "request more than 0 bytes");
  }
}

template <class Reference>
void check_data_source(Checker& c, Reference source, bool allow_any_group) {
  if (!source.is_set()) return;
  c.required(source.name());
  c.required(source.kind());
  if (!source.api_group().empty()) {
    if (!allow_any_group) c.format(source.api_group(), kDnsSubdomain);
  } else if (source.kind() != "PersistentVolumeClaim") {
    c.invalid(source, "claim-source-kind"_rule, "set apiGroup: without one, the kind must be PersistentVolumeClaim");
  }
}

void check_data_sources(Checker& c, PersistentVolumeClaimSpec spec, PersistentVolumeClaimSpec previous) {
  const TypedLocalObjectReference source = spec.data_source();
  const TypedObjectReference reference = spec.data_source_ref();
  const bool had_group = previous.data_source().api_group().is_set() || previous.data_source_ref().api_group().is_set();
  check_data_source(c, source, had_group);
  check_data_source(c, reference, had_group);
  if (!reference.namespace_().empty()) c.format(reference.namespace_(), kDnsLabel);
  if (!source.is_set() || !reference.is_set()) return;
  if (!reference.namespace_().empty() || !same(source.api_group(), reference.api_group()) ||
      source.kind() != reference.kind() || source.name() != reference.name()) {
    c.invalid(Path(source).up(), "claim-sources-differ"_rule,
              "dataSource and dataSourceRef name different objects: keep dataSourceRef alone");
  }
}

// Whether `a` has every request of `b` but its storage.
bool has_other_requests(Map<QuantityText> a, Map<QuantityText> b) {
  for (auto [name, amount] : b) {
    if (name != kStorage && (!a.contains(name) || !same(a[name], amount))) return false;
  }
  return true;
}

bool keeps_requests(Map<QuantityText> now, Map<QuantityText> before, bool is_bound) {
  if (!is_bound || !now.is_set()) return same(now, before);
  return has_other_requests(now, before) && has_other_requests(before, now);
}

// A claim with no class may be given one, and the class may move from the old annotation to the field.
bool may_set_class(PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  const String name = claim.spec().storage_class_name();
  const String annotated = previous.metadata().annotations()[kClassAnnotation];
  return name.is_set() && !previous.spec().storage_class_name().is_set() && (!annotated.is_set() || annotated == name);
}

void check_class_annotation_update(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  const Map<String> annotations = claim.metadata().annotations();
  const String now = annotations[kClassAnnotation];
  if (now == previous.metadata().annotations()[kClassAnnotation]) return;
  if (!now.is_set() && may_set_class(claim, previous)) return;
  c.invalid(Path(annotations).child(kClassAnnotation), "claim-class-annotation"_rule,
            "this annotation cannot change: restore it, or move its value to spec.storageClassName");
}

void check_spec_is_kept(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  const PersistentVolumeClaimSpec now = claim.spec();
  const PersistentVolumeClaimSpec before = previous.spec();
  const bool is_bound = previous.status().phase() == "Bound";
  const bool may_change_attributes =
      is_bound && (c.since(Change::AttributesClassRemovable) || now.volume_attributes_class_name().is_set());
  const std::pair<View, bool> fields[] = {
      {now.access_modes(), same(now.access_modes(), before.access_modes())},
      {now.selector(), same(now.selector(), before.selector())},
      {now.resources().limits(), same(now.resources().limits(), before.resources().limits())},
      {now.resources().requests(), keeps_requests(now.resources().requests(), before.resources().requests(), is_bound)},
      {now.volume_name(), before.volume_name().empty() || now.volume_name() == before.volume_name()},
      {now.storage_class_name(),
       may_set_class(claim, previous) || same(now.storage_class_name(), before.storage_class_name())},
      {now.volume_mode(), same(now.volume_mode(), before.volume_mode())},
      {now.data_source(), same(now.data_source(), before.data_source())},
      {now.data_source_ref(), same(now.data_source_ref(), before.data_source_ref())},
      {now.volume_attributes_class_name(),
       may_change_attributes || same(now.volume_attributes_class_name(), before.volume_attributes_class_name())},
  };
  for (const auto& [field, is_kept] : fields) {
    if (is_kept) continue;
    c.forbidden(Path(field).as("spec"), "claim-spec-immutable"_rule,
                concat(c.field(field),
                       " has changed, but only a bound claim's requested storage and "
                       "volumeAttributesClassName can: restore it, or create a new claim"));
    return;
  }
}

// A request may go down only to take back an expansion that has not happened.
void check_no_shrinking(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  const QuantityText request = claim.spec().resources().requests()[kStorage];
  const Quantity size = quantity_of(request);
  if (size >= quantity_of(previous.spec().resources().requests()[kStorage])) return;
  const PersistentVolumeClaimStatus status = previous.status();
  const bool can_recover = c.enabled(Gate::RecoverVolumeExpansionFailure) || status.allocated_resources().is_set() ||
                           status.allocated_resource_statuses().is_set();
  if (can_recover && size > quantity_of(status.capacity()[kStorage])) return;
  c.forbidden(Path(request.is_set() ? View(request) : claim.spec().resources()).as("spec.resources.requests.storage"),
              "claim-shrinks"_rule, "a volume cannot shrink: request at least as much as before");
}

void check_attributes_class_update(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  const String now = claim.spec().volume_attributes_class_name();
  const String before = previous.spec().volume_attributes_class_name();
  if (same(now, before)) return;
  const bool is_applied =
      (c.since(Change::AttributesClassRemovable) ? previous.status().current_volume_attributes_class_name() : before)
          .is_set();
  check_attributes_class_change(c, now, is_applied && now.empty());
}

void check_claim_update(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  check_class_annotation_update(c, claim, previous);
  check_spec_is_kept(c, claim, previous);
  check_no_shrinking(c, claim, previous);
  const String mode = claim.spec().volume_mode();
  Rename(c, mode, Path(mode).as("volumeMode"))->immutable(mode, previous.spec().volume_mode());
  check_attributes_class_update(c, claim, previous);
}

bool is_claim_or_snapshot(TypedLocalObjectReference source) {
  if (source.api_group().empty()) return source.kind() == "PersistentVolumeClaim";
  return source.api_group() == "snapshot.storage.k8s.io" && source.kind() == "VolumeSnapshot";
}

template <class To, class From>
void copy_reference(Editor& e, To to, From from) {
  e.reset(to);
  e.copy(to.api_group(), from.api_group());
  e.copy(to.kind(), from.kind());
  e.copy(to.name(), from.name());
}

// Each of the two fields fills in the other.
void mirror_data_sources(Editor& e, PersistentVolumeClaimSpec spec) {
  if (!e.enabled(Gate::AnyVolumeDataSource) || spec.data_source().is_set() == spec.data_source_ref().is_set()) return;
  if (spec.data_source().is_set()) {
    copy_reference(e, spec.data_source_ref(), spec.data_source());
  } else if (spec.data_source_ref().namespace_().empty()) {
    copy_reference(e, spec.data_source(), spec.data_source_ref());
  }
}

void drop_data_sources(Editor& e, PersistentVolumeClaimSpec spec, PersistentVolumeClaimSpec previous) {
  if (previous.data_source_ref().is_set()) return;
  if (!e.enabled(Gate::AnyVolumeDataSource)) e.drop(spec.data_source_ref(), Gate::AnyVolumeDataSource);
  if (!e.enabled(Gate::CrossNamespaceVolumeDataSource) && !spec.data_source_ref().namespace_().empty()) {
    e.drop(spec.data_source_ref(), Gate::CrossNamespaceVolumeDataSource);
  }
  const TypedLocalObjectReference source = spec.data_source();
  if (source.is_set() && !previous.data_source().is_set() && !spec.data_source_ref().is_set() &&
      !is_claim_or_snapshot(source)) {
    e.checker().warn(source, "advice-data-source-ignored"_rule,
                     "the server drops a dataSource that is neither a claim nor a VolumeSnapshot, so the volume will "
                     "be empty: use dataSourceRef");
    e.clear(source);
  }
}

}  // namespace

void check_access_modes(Checker& c, List<String> modes) {
  c.required(modes);
  bool is_exclusive = false;
  bool is_shared = false;
  for (const String mode : modes) {
    const Rename without_index(c, mode, Path(mode).up());
    if (!c.one_of(mode, {"ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"})) continue;
    (mode == "ReadWriteOncePod" ? is_exclusive : is_shared) = true;
  }
  if (is_exclusive && is_shared) {
    c.forbidden(modes, "access-mode-exclusive"_rule, "ReadWriteOncePod must stand alone: remove it or the other modes");
  }
}

void check_attributes_class_change(Checker& c, String name, bool is_removed) {
  if (!c.enabled(Gate::VolumeAttributesClass)) {
    c.forbidden(name, "attributes-class-gate"_rule,
                "this cannot change while the feature gate VolumeAttributesClass is off: restore it");
  } else if (is_removed) {
    c.forbidden(name, "attributes-class-removed"_rule, "a volume that has a class must keep one: name a class");
  }
}

void check_claim_spec(Checker& c, PersistentVolumeClaimSpec spec, PersistentVolumeClaimSpec previous) {
  check_access_modes(c, spec.access_modes());
  if (spec.selector().is_set()) {
    check_selector(c, spec.selector(), {.invalid_values = has_invalid_values(previous.selector())});
  }
  check_request(c, spec.resources());
  if (!spec.storage_class_name().empty()) c.format(spec.storage_class_name(), kDnsSubdomain);
  c.one_of(spec.volume_mode(), {"Block", "Filesystem"});
  check_data_sources(c, spec, previous);
  if (!spec.volume_attributes_class_name().empty() &&
      (c.enabled(Gate::VolumeAttributesClass) || previous.volume_attributes_class_name().is_set())) {
    c.format(spec.volume_attributes_class_name(), kDnsSubdomain);
  }
}

void warn_of_claim_spec(Checker& c, PersistentVolumeClaimSpec spec) {
  for (const QuantityText size : {spec.resources().requests()[kStorage], spec.resources().limits()[kStorage]}) {
    if (!is_fractional(size)) continue;
    c.warn(size, "fractional-bytes"_rule,
           concat(quote(size.text()), " is not a whole number of bytes: 'm' means thousandths, so use 'M' or 'Mi'"));
  }
}

void warn_of_class_annotation(Checker& c, Map<String> annotations) {
  if (!annotations.contains(kClassAnnotation)) return;
  c.warn(annotations[kClassAnnotation], "deprecated-annotation"_rule,
         "this annotation is deprecated: use spec.storageClassName");
}

void check_claim_template_metadata(Checker& c, meta::v1::ObjectMeta metadata) {
  check_labels(c, metadata.labels());
  check_annotations(c, metadata.annotations());
  const Rename misspelt(c, metadata.uid(), Path(metadata.uid()).up().child("uID"));
  for (const View field : std::initializer_list<View>{
           metadata.name(), metadata.generate_name(), metadata.namespace_(), metadata.self_link(), metadata.uid(),
           metadata.resource_version(), metadata.generation(), metadata.creation_timestamp(),
           metadata.deletion_timestamp(), metadata.deletion_grace_period_seconds(), metadata.owner_references(),
           metadata.finalizers(), metadata.managed_fields()}) {
    if (!field.is_set()) continue;
    c.forbidden(field, "claim-template-metadata"_rule,
                "a claim's template takes only labels and annotations: remove this");
  }
}

void check_claim_template(Checker& c, PersistentVolumeClaimTemplate claim) {
  check_claim_template_metadata(c, claim.metadata());
  check_claim_spec(c, claim.spec());
}

void check_claim(Checker& c, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  check_metadata_and_finalizers(c, claim.metadata(), Scope::Namespaced);
  check_claim_spec(c, claim.spec(), previous.spec());
  if (previous.is_set()) check_claim_update(c, claim, previous);
  warn_of_class_annotation(c, claim.metadata().annotations());
  warn_of_claim_spec(c, claim.spec());
}

void prepare_claim(Editor& e, PersistentVolumeClaim claim, PersistentVolumeClaim previous) {
  if (!e.enabled(Gate::VolumeAttributesClass) && !previous.spec().volume_attributes_class_name().is_set()) {
    e.drop(claim.spec().volume_attributes_class_name(), Gate::VolumeAttributesClass);
  }
  drop_data_sources(e, claim.spec(), previous.spec());
  mirror_data_sources(e, claim.spec());
  mirror_data_sources(e, previous.spec());
}

}  // namespace kubelith
