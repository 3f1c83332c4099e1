#include "core/rules/metadata.h"

#include <string>

#include "core/base/printable.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

constexpr size_t kMaxAnnotationBytes = size_t{256} << 10;

bool is_annotation_key(std::string_view key) {
  if (is_qualified_name(key)) return true;
  // Unlike a label's, its domain may have capitals. Go also lowers U+0130 and U+212A to ASCII.
  std::string lowered;
  while (!key.empty()) {
    const size_t size = key.starts_with("\u212a") ? 3 : key.starts_with("\u0130") ? 2 : 1;
    const char first = key.front();
    lowered += size == 3                      ? 'k'
               : size == 2                    ? 'i'
               : first >= 'A' && first <= 'Z' ? static_cast<char>(first | 0x20)
                                              : first;
    key.remove_prefix(size);
  }
  return is_qualified_name(lowered);
}
constexpr Format kAnnotationKey{is_annotation_key, kQualifiedName.rule, kQualifiedName.description};

// A format whose findings the server puts on the list or map that holds the string.
void check_member(Checker& c, String member, const Format& format) {
  if (!format.accepts(member)) Rename(c, member, Path(member).up())->format(member, format);
}

bool is_name_prefix(std::string_view prefix, const Format& name) {
  if (name.accepts == kPathSegment.accepts) return is_path_segment_prefix(prefix);
  // The server masks a final dash, and the character before it too.
  if (prefix.size() > 1 && prefix.back() == '-') return name.accepts(concat(prefix.substr(0, prefix.size() - 2), 'a'));
  return name.accepts(prefix);
}

void check_owner(Checker& c, meta::v1::OwnerReference owner) {
  const std::string_view api_version = owner.api_version();
  const bool has_version = !api_version.ends_with('/') && api_version.find('/') == api_version.rfind('/');
  for (const String field : {owner.api_version(), owner.kind(), owner.name(), owner.uid()}) {
    if (field.is_set() && (has_version || field.slot() != owner.api_version().slot())) continue;
    c.report(field, !field.is_set() && c.since(Change::OwnersIndexed) ? Reason::Required : Reason::Invalid,
             "owner-incomplete"_rule,
             "an owner reference needs an apiVersion with a version, a kind, a name and a uid");
  }
  if (owner.kind() == "Event" && (api_version == "v1" || api_version == "/v1")) {
    c.invalid(owner, "owner-kind"_rule, "an Event cannot own objects; name another owner");
  }
}

void check_owners(Checker& c, List<meta::v1::OwnerReference> owners) {
  bool has_controller = false;
  for (const auto owner : owners) {
    if (c.since(Change::OwnersIndexed)) {
      check_owner(c, owner);
    } else {
      const Rename unindexed(c, owner, owners);
      check_owner(c, owner);
    }
    if (!owner.controller().value()) continue;
    if (has_controller)
      c.invalid(Path(owner).up(), "owner-one-controller"_rule, "only one owner may have controller: true");
    has_controller = true;
  }
}

void check_finalizers(Checker& c, List<String> finalizers) {
  bool orphans = false;
  bool deletes = false;
  for (const String finalizer : finalizers) {
    check_member(c, finalizer, kQualifiedName);
    orphans |= finalizer == "orphan";
    deletes |= finalizer == "foregroundDeletion";
  }
  if (orphans && deletes)
    c.invalid(finalizers, "finalizer-conflict"_rule, "use orphan or foregroundDeletion, not both");
}

void check_all_but_prefix(Checker& c, meta::v1::ObjectMeta metadata, Scope scope, const Format& name) {
  if (!metadata.name().is_set()) c.missing(metadata.name(), "name-required"_rule, "set name or generateName");
  c.format(metadata.name(), name);
  if (scope == Scope::Namespaced) {
    if (c.required(metadata.namespace_())) c.format(metadata.namespace_(), kDnsLabel);
  } else if (metadata.namespace_().is_set()) {
    c.forbidden(metadata.namespace_(), "namespace-forbidden"_rule,
                "objects of this kind are in no namespace; remove it");
  }
  c.non_negative(metadata.generation());
  // The server checks an object's metadata with its kind's rules, and again with those of all kinds.
  const Value* const record = metadata.raw().first_field();
  if (c.sound_metadata() == record) return;
  const size_t findings_before = c.error_count() + c.warning_count();
  check_labels(c, metadata.labels());
  check_annotations(c, metadata.annotations());
  check_owners(c, metadata.owner_references());
  check_finalizers(c, metadata.finalizers());
  if (c.error_count() + c.warning_count() == findings_before) c.set_sound_metadata(record);
}

void check_finalizer_domains(Checker& c, meta::v1::ObjectMeta metadata) {
  for (const String finalizer : metadata.finalizers()) {
    // check_metadata has reported a bad form at the list.
    const bool has_domain = finalizer.value().find('/') != std::string_view::npos;
    if (has_domain) continue;
    check_finalizer_name(c, finalizer);
  }
}

bool contains(List<String> values, std::string_view wanted) {
  for (const String value : values) {
    if (value == wanted) return true;
  }
  return false;
}

bool takes_values(String operation) { return operation == "In" || operation == "NotIn"; }
bool takes_no_values(String operation) { return operation == "Exists" || operation == "DoesNotExist"; }

}  // namespace

void check_labels(Checker& c, Map<String> labels) {
  for (const auto [key, value] : labels) {
    check_member(c, key, kQualifiedName);
    check_member(c, value, kLabelValue);
  }
}

void check_annotations(Checker& c, Map<String> annotations) {
  size_t bytes = 0;
  for (const auto [key, value] : annotations) {
    check_member(c, key, kAnnotationKey);
    bytes += key.size() + value.size();
  }
  if (bytes > kMaxAnnotationBytes) {
    c.report(annotations, Reason::TooLong, "annotations-size"_rule,
             concat("keys and values take ", bytes, " bytes; keep them within ", kMaxAnnotationBytes));
  }
}

void check_metadata(Checker& c, meta::v1::ObjectMeta metadata, Scope scope, const Format& name) {
  if (const String prefix = metadata.generate_name(); prefix.is_set() && !is_name_prefix(prefix, name)) {
    c.invalid(prefix, name.rule, concat(quote(prefix), " is not the start of ", name.description));
  }
  check_all_but_prefix(c, metadata, scope, name);
}

void check_metadata_update(Checker& c, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous) {
  if (previous.deletion_timestamp().is_set()) {
    StringSet had(c.arena());
    for (const String finalizer : previous.finalizers()) had.insert(finalizer);
    for (const String finalizer : metadata.finalizers()) {
      if (had.contains(finalizer)) continue;
      c.forbidden(Path(finalizer).up(), "finalizer-while-deleting"_rule,
                  concat("the object is being deleted, so ", quote(finalizer), " can no longer be added"));
    }
  }
  c.immutable(metadata.name(), previous.name());
  c.immutable(metadata.namespace_(), previous.namespace_());
  c.immutable(metadata.uid(), previous.uid());
  c.immutable(metadata.deletion_timestamp(), previous.deletion_timestamp());
  c.immutable(metadata.deletion_grace_period_seconds(), previous.deletion_grace_period_seconds());
}

void check_finalizer_name(Checker& c, String finalizer) {
  if (!c.format(finalizer, kQualifiedName, Unset::IsChecked) || finalizer.value().find('/') != std::string_view::npos)
    return;
  if (finalizer == "kubernetes" || finalizer == "orphan" || finalizer == "foregroundDeletion") return;
  c.invalid(finalizer, "finalizer-domain"_rule,
            concat(quote(finalizer), " is not a standard finalizer; give it a domain, as in example.com/name"));
}

void check_metadata_and_finalizers(Checker& c, meta::v1::ObjectMeta metadata, Scope scope, const Format& name) {
  check_metadata(c, metadata, scope, name);
  check_finalizer_domains(c, metadata);
}

void check_generated_metadata(Checker& c, meta::v1::ObjectMeta metadata, Scope scope) {
  if (c.before(Change::GeneratedNameAlone)) return check_metadata_and_finalizers(c, metadata, scope);
  check_all_but_prefix(c, metadata, scope, kDnsSubdomain);
  check_finalizer_domains(c, metadata);
}

void check_managed_fields(Checker& c, List<meta::v1::ManagedFieldsEntry> entries) {
  constexpr size_t kLongestManager = 128;
  constexpr size_t kLongestSubresource = 256;
  for (const auto entry : entries) {
    const String operation = entry.operation();
    if (c.since(Change::ManagedOperationRequired)) {
      if (c.required(operation)) c.one_of(operation, {"Apply", "Update"});
    } else if (operation != "Apply" && operation != "Update") {
      c.invalid(operation, "embedded-managed-fields"_rule, "set the operation to Apply or Update");
    }
    if (entry.fields_type().is_set() && entry.fields_type() != "FieldsV1") {
      c.invalid(entry.fields_type(), "embedded-managed-fields"_rule, "set this to FieldsV1, or remove it");
    }
    c.max_bytes(entry.manager(), kLongestManager);
    if (!is_printable_text(entry.manager())) {
      c.invalid(entry.manager(), "embedded-managed-fields"_rule, "name the manager in printable characters");
    }
    c.max_bytes(entry.subresource(), kLongestSubresource);
  }
}

void check_requirement(Checker& c, meta::v1::LabelSelectorRequirement requirement, SelectorLeniency leniency) {
  const String operation = requirement.operator_();
  const List<String> values = requirement.values();
  if (takes_values(operation)) {
    if (values.empty()) c.missing(values, "selector-values"_rule, "In and NotIn need at least one value");
  } else if (takes_no_values(operation)) {
    if (!values.empty())
      c.forbidden(values, "selector-values"_rule, "Exists and DoesNotExist take no values; remove them");
  } else if (!leniency.unknown_operators) {
    c.invalid(operation, "selector-operator"_rule,
              concat(quote(operation), " is not an operator; use In, NotIn, Exists or DoesNotExist"));
  }
  c.format(requirement.key(), kQualifiedName, Unset::IsChecked);
  if (leniency.invalid_values) return;
  for (const String value : values) c.format(value, kLabelValue);
}

void check_selector(Checker& c, meta::v1::LabelSelector selector, SelectorLeniency leniency) {
  check_labels(c, selector.match_labels());
  for (const auto requirement : selector.match_expressions()) check_requirement(c, requirement, leniency);
}

bool has_invalid_values(meta::v1::LabelSelector selector) {
  for (const auto requirement : selector.match_expressions()) {
    for (const String value : requirement.values()) {
      if (!is_label_value(value)) return true;
    }
  }
  return false;
}

bool is_usable(meta::v1::LabelSelector selector) {
  for (const auto [key, value] : selector.match_labels()) {
    if (!is_qualified_name(key) || !is_label_value(value)) return false;
  }
  for (const auto requirement : selector.match_expressions()) {
    const bool fits =
        requirement.values().empty() ? takes_no_values(requirement.operator_()) : takes_values(requirement.operator_());
    if (!fits || !is_qualified_name(requirement.key())) return false;
  }
  return !has_invalid_values(selector);
}

bool matches(meta::v1::LabelSelector selector, Map<String> labels) {
  for (const auto [key, value] : selector.match_labels()) {
    const String label = labels[key];
    if (!label.is_set() || label != value) return false;
  }
  for (const auto requirement : selector.match_expressions()) {
    const String operation = requirement.operator_();
    const String label = labels[requirement.key()];
    const bool found = label.is_set() && (!takes_values(operation) || contains(requirement.values(), label));
    if (found != (operation == "In" || operation == "Exists")) return false;
  }
  return selector.is_set();
}

}  // namespace kubelith
