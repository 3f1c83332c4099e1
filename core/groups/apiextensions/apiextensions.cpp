// CustomResourceDefinition. The rules for its schemas start in schemas.cpp.
// Answers to pkg/apis/apiextensions/validation in k8s.io/apiextensions-apiserver.
#include <algorithm>

#include "core/base/printable.h"
#include "core/base/url.h"
#include "core/crd/field_path.h"
#include "core/crd/metadata.h"
#include "core/groups/apiextensions/conversion.h"
#include "core/groups/apiextensions/schema_parts.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace apiextensions {
namespace {

using v1::CustomResourceDefinition;
using v1::JSONSchemaProps;
using Names = v1::CustomResourceDefinitionNames;
using Spec = v1::CustomResourceDefinitionSpec;
using Version = v1::CustomResourceDefinitionVersion;

constexpr std::string_view kApprovalKey = "api-approved.kubernetes.io";
constexpr size_t kMostSelectableFields = 8;
constexpr size_t kLongestDeprecationWarning = 256;

JSONSchemaProps schema_of(Version version) { return version.schema().open_apiv3_schema(); }

void default_spec(Editor& e, Spec spec) {
  if (const String kind = spec.names().kind(); kind.is_set()) {
    e.default_text(spec.names().singular(), e.arena().copy(ascii_lower(kind)));
    e.default_text(spec.names().list_kind(), e.arena().copy(concat(kind, "List")));
  }
  if (!spec.conversion().is_set()) e.set_text(e.ensure(spec.conversion()).strategy(), "None");
}

void record_storage_version(Editor& e, CustomResourceDefinition crd) {
  for (const Version version : crd.spec().versions()) {
    if (!version.storage().value()) continue;
    for (const String stored : crd.status().stored_versions()) {
      if (stored == version.name()) return;
    }
    e.append(crd.status().stored_versions(), Value::string(e.arena(), version.name()));
    return;
  }
}

void default_definition(Editor& e, CustomResourceDefinition crd) {
  if (crd.status().stored_versions().empty()) record_storage_version(e, crd);
}

void default_service(Editor& e, v1::ServiceReference service) { e.default_number(service.port(), 443); }

void prepare(Editor& e, CustomResourceDefinition crd, CustomResourceDefinition /*previous*/) {
  record_storage_version(e, crd);
  // The server's own form has no `webhook`, only what is in it.
  const v1::WebhookConversion webhook = crd.spec().conversion().webhook();
  if (!webhook.client_config().is_set() && !webhook.conversion_review_versions().is_set()) e.clear(webhook);
}

// Versions by name. Of two with one name, the first counts.
class VersionIndex {
 public:
  VersionIndex(Arena& arena, List<Version> versions) : names_(arena) {
    for (const Version version : versions) {
      if (names_.insert(version.name())) versions_.push_back(version);
    }
  }
  // Unset if there is none.
  Version operator[](std::string_view name) const {
    const size_t position = names_.position(name);
    return position == StringSet::kNotFound ? Version() : versions_[position];
  }
  size_t size() const { return versions_.size(); }

 private:
  StringSet names_;
  std::vector<Version> versions_;
};

// A part of a version that the server moves up into `spec`, and checks once there, if all versions have it the same.
template <class Part>
struct Hoistable {
  Part (Version::*of)() const;
  std::string_view name_in_spec;

  bool is_shared(List<Version> versions) const {
    for (size_t i = 1; i < versions.size(); ++i) {
      if (!same((versions[i].*of)(), (versions[0].*of)())) return false;
    }
    return true;
  }

  // Calls `check(version, is_shared)` for each version or, if the part is shared, for the first.
  template <class Check>
  void for_each(Checker& c, Spec spec, const Check& check) const {
    if (spec.versions().empty()) return;
    if (is_shared(spec.versions())) {
      const Rename hoisted(c, (spec.versions()[0].*of)(), Path(spec).child(name_in_spec));
      check(spec.versions()[0], true);
    } else {
      for (const Version version : spec.versions()) check(version, false);
    }
  }
};

constexpr Hoistable<v1::CustomResourceValidation> kSchemas{&Version::schema, "validation"};
constexpr Hoistable<v1::CustomResourceSubresources> kSubresources{&Version::subresources, "subresources"};
constexpr Hoistable<List<v1::CustomResourceColumnDefinition>> kColumns{&Version::additional_printer_columns,
                                                                       "additionalPrinterColumns"};
constexpr Hoistable<List<v1::SelectableField>> kSelectableFields{&Version::selectable_fields, "selectableFields"};

void check_own_name(Checker& c, CustomResourceDefinition crd) {
  const std::string wanted = concat(crd.spec().names().plural(), '.', crd.spec().group());
  for (const String name : {crd.metadata().name(), crd.metadata().generate_name()}) {
    if (name.is_set() && name.value() != wanted) {
      c.invalid(name, "crd-name"_rule, concat("a CRD is named after its plural and its group; use ", quote(wanted)));
    }
  }
}

void check_deprecation_warning(Checker& c, Version version) {
  const String warning = version.deprecation_warning();
  if (!warning.is_set()) return;
  if (!version.deprecated().value())
    return c.invalid(warning, "crd-deprecation-warning"_rule, "set deprecated: true, or remove this");
  if (warning.empty() || warning.size() > kLongestDeprecationWarning || !is_printable_text(warning)) {
    c.invalid(warning, "crd-deprecation-warning"_rule,
              concat("use 1 to ", kLongestDeprecationWarning, " bytes of printable text on one line"));
  }
}

void check_version_list(Checker& c, Spec spec, const VersionIndex& index) {
  size_t storage_count = 0;
  for (const Version version : spec.versions()) {
    storage_count += version.storage().value() ? 1 : 0;
    c.format(version.name(), kDns1035Label, Unset::IsChecked);
    check_deprecation_warning(c, version);
  }
  // The server's own form repeats the first name in spec.version.
  const String first_name = spec.versions()[0].name();
  if (first_name.is_set()) Rename(c, first_name, Path(spec).child("version"))->format(first_name, kDns1035Label);
  if (index.size() != spec.versions().size())
    c.invalid(spec.versions(), "crd-version-repeated"_rule, "give each version its own name");
  if (storage_count != 1)
    c.invalid(spec.versions(), "crd-storage-version"_rule, "set storage: true on exactly one version");
}

void check_stored_versions(Checker& c, List<String> stored, const VersionIndex& index, List<Version> versions) {
  if (stored.empty())
    return c.invalid(Path(versions).as("status.storedVersions"), "crd-storage-version"_rule,
                     "no version has storage: true");
  StringSet names(c.arena());
  for (size_t i = stored.size(); i-- > 0;) {
    if (names.insert(stored[i]) && !index[stored[i]].is_set()) {
      c.invalid(Path(versions).as("status.storedVersions").index(i), "crd-stored-version-removed"_rule,
                concat("objects may still be stored as ", quote(stored[i]),
                       ", so keep that version until they are migrated"));
    }
  }
  for (const Version version : versions) {
    const bool is_recorded = names.contains(version.name()) && index[version.name()].slot() == version.slot();
    if (version.storage().value() && !is_recorded) {
      c.invalid(Path(version.storage()).as("status.storedVersions"), "crd-storage-version"_rule,
                "an earlier version has this name, or storage: true");
    }
  }
}

void check_scale(Checker& c, v1::CustomResourceSubresourceScale scale) {
  if (!scale.is_set()) return;
  const auto check_under = [&](String path, std::string_view prefix) {
    if (c.required(path) && !path.value().starts_with(prefix))
      c.invalid(path, "crd-scale-path"_rule, concat("start this path with ", prefix));
  };
  check_under(scale.spec_replicas_path(), ".spec.");
  check_under(scale.status_replicas_path(), ".status.");
  const std::string_view selector = scale.label_selector_path();
  if (!selector.empty() && !selector.starts_with(".spec.") && !selector.starts_with(".status.")) {
    c.invalid(scale.label_selector_path(), "crd-scale-path"_rule, "start this path with .spec. or .status.");
  }
}

void check_column(Checker& c, v1::CustomResourceColumnDefinition column) {
  const auto check_choice = [&](String field, std::initializer_list<std::string_view> choices) {
    if (!field.is_set() || std::find(choices.begin(), choices.end(), field.value()) != choices.end()) return;
    c.invalid(field, "crd-column"_rule,
              concat(quote(field), " is not supported; use one of ", join({choices.begin(), choices.size()}, ", ")));
  };
  c.required(column.name());
  c.required(column.type());
  check_choice(column.type(), {"boolean", "date", "integer", "number", "string"});
  check_choice(column.format(), {"byte", "date", "date-time", "double", "float", "int32", "int64", "password"});
  const String path = column.json_path();
  const Rename capitalised(c, path, Path(column).child("JSONPath"));
  if (c.required(path) && !path.value().starts_with('.'))
    c.invalid(path, "crd-column"_rule, "start this path with a dot");
}

void check_selectable_fields(Checker& c, List<v1::SelectableField> fields, JSONSchemaProps schema,
                             bool allows_too_many) {
  StringSet seen(c.arena());
  for (const v1::SelectableField field : fields) {
    const String text = field.json_path();
    if (!c.required(text)) continue;
    const crd::FieldPath path = crd::resolve_field_path(text, schema, crd::Brackets::Refused);
    if (!path.problem.empty()) {
      c.invalid(text, "crd-selectable-field"_rule, path.problem);
      continue;
    }
    const String type = path.target.type();
    if (path.first_step == "metadata" || (type != "string" && type != "integer" && type != "boolean")) {
      c.invalid(text, "crd-selectable-field"_rule, "name a string, an integer or a boolean outside metadata");
    }
    if (!seen.insert(c.arena().copy(path.text)))
      c.duplicate(text, "crd-selectable-field"_rule, "this path is here twice; remove one");
  }
  if (seen.size() > kMostSelectableFields && !allows_too_many) c.max_items(fields, kMostSelectableFields);
}

void check_all_selectable_fields(Checker& c, Spec spec, Spec previous, const VersionIndex& previous_versions) {
  kSelectableFields.for_each(
      c, spec, [&, are_schemas_shared = kSchemas.is_shared(spec.versions())](Version version, bool is_shared) {
        const List<v1::SelectableField> fields = version.selectable_fields();
        if (fields.empty()) return;
        if (is_shared != are_schemas_shared || !schema_of(version).is_set()) {
          return c.invalid(fields, "crd-selectable-field"_rule,
                           "the server takes this only with a schema, and only if the versions differ in both their "
                           "schemas and their selectableFields, or in neither");
        }
        if (const View keyword = find_unsupported_keyword(schema_of(version)); keyword.is_set()) {
          const std::string field = is_shared ? "spec.schema.openAPIV3Schema" : c.field(schema_of(version));
          c.invalid(Path(keyword).as(field), "crd-selectable-field"_rule,
                    "fields cannot be selected in a schema that has this keyword");
        }
        const Version before = is_shared ? previous.versions()[0] : previous_versions[version.name()];
        check_selectable_fields(
            c, fields, schema_of(version),
            c.since(Change::StoredSelectableFieldsForgiven) && same(fields, before.selectable_fields()));
      });
}

bool has_defaults(Spec spec) {
  bool found = false;
  for (const Version version : spec.versions()) {
    for_each_schema(schema_of(version), [&](JSONSchemaProps part) { found |= part.default_().is_set(); });
  }
  return found;
}

bool has_extensions(Spec spec) {
  bool found = false;
  for (const Version version : spec.versions()) {
    for_each_schema(schema_of(version), [&](JSONSchemaProps part) {
      found |= part.x_kubernetes_embedded_resource().value() || part.x_kubernetes_preserve_unknown_fields().is_set() ||
               part.x_kubernetes_int_or_string().value() || !part.x_kubernetes_list_map_keys().empty() ||
               part.x_kubernetes_list_type().is_set() || !part.x_kubernetes_validations().empty();
    });
  }
  return found;
}

void check_schemas_are_given(Checker& c, Spec spec, Spec previous) {
  bool previous_has_all = true;
  for (const Version version : previous.versions()) previous_has_all &= schema_of(version).is_set();
  for (const Version version : spec.versions()) {
    const bool is_needed = previous_has_all || (version.served().value() && !spec.preserve_unknown_fields().value());
    if (is_needed && !schema_of(version).is_set())
      c.missing(Path(version.schema()).child("openAPIV3Schema"), "crd-schema-required"_rule,
                "give this version a schema");
  }
}

void check_schemas(Checker& c, Spec spec, const VersionIndex& versions, Spec previous,
                   const VersionIndex& previous_versions) {
  StringSet stored_rules(c.arena());
  StringSet stored_messages(c.arena());
  SchemaDemands demands{.stored_rules = &stored_rules, .stored_message_expressions = &stored_messages};
  for (const Version version : previous.versions()) {
    excuse_previous_faults(c, schema_of(version), demands);
    for_each_schema(schema_of(version), [&](JSONSchemaProps part) {
      for (const v1::ValidationRule rule : part.x_kubernetes_validations()) {
        stored_rules.insert(rule.rule());
        stored_messages.insert(rule.message_expression());
      }
    });
  }
  demands.structural =
      demands.structural || !spec.preserve_unknown_fields().value() || has_defaults(spec) || has_extensions(spec);

  bool any_has_status = false;
  for (const Version version : spec.versions()) any_has_status |= version.subresources().status().is_set();
  kSchemas.for_each(c, spec, [&](Version version, bool is_shared) {
    if (!schema_of(version).is_set()) return;
    demands.has_status_subresource =
        is_shared ? any_has_status : versions[version.name()].subresources().status().is_set();
    demands.cost_of_each_rule = !same(version.schema(), previous_versions[version.name()].schema());
    check_schema(c, crd::Schema(schema_of(version), c.release(), crd::Schema::Purpose::Definition), demands);
  });
}

void check_preserve_unknown_fields(Checker& c, Spec spec, Spec previous) {
  const Bool preserves = spec.preserve_unknown_fields();
  if (!preserves.value()) return;
  if (!previous.preserve_unknown_fields().value()) {
    c.invalid(preserves, "crd-preserve-unknown-fields"_rule,
              "remove this, and set x-kubernetes-preserve-unknown-fields in the schema");
  } else if (has_defaults(spec)) {
    c.invalid(preserves, "crd-preserve-unknown-fields"_rule, "set this to false, or remove the schema's defaults");
  }
  if (spec.conversion().strategy() != "None") {
    c.invalid(spec.conversion().strategy(), "crd-preserve-unknown-fields"_rule,
              "use None, or set preserveUnknownFields to false");
  }
}

enum class Approval : uint8_t { Missing, Malformed, Waived, Given };

Approval approval_of(CustomResourceDefinition crd) {
  const std::string_view text = crd.metadata().annotations()[kApprovalKey];
  if (text.empty()) return Approval::Missing;
  if (text.starts_with("unapproved")) return Approval::Waived;
  const std::optional<Url> url = Url::parse_request_uri(text);
  return url && !url->scheme.empty() && !url->host.empty() ? Approval::Given : Approval::Malformed;
}

void check_group_and_scope(Checker& c, Spec spec) {
  if (c.required(spec.scope())) c.one_of(spec.scope(), {"Cluster", "Namespaced"});
  const String group = spec.group();
  if (c.required(group) && c.format(group, kDnsSubdomain) && group.value().find('.') == std::string_view::npos) {
    c.invalid(group, "crd-group"_rule, "use a domain with a dot in it, such as example.com");
  }
}

void check_approval(Checker& c, CustomResourceDefinition crd, CustomResourceDefinition previous) {
  const std::string dotted = concat('.', crd.spec().group());
  if (!dotted.ends_with(".k8s.io") && !dotted.ends_with(".kubernetes.io")) return;
  const Approval approval = approval_of(crd);
  if (approval >= Approval::Waived || (previous.is_set() && approval == approval_of(previous))) return;
  c.report(Path(crd.metadata().annotations()).key(kApprovalKey),
           approval == Approval::Missing ? Reason::Required : Reason::Invalid, "crd-api-approval"_rule,
           concat("this group belongs to Kubernetes; use your own, or set the annotation ", kApprovalKey,
                  " to the URL of its approval or to a text that starts with \"unapproved\""));
}

// A CRD is established moments after it is created, so one with no conditions yet is taken to be.
bool is_established(CustomResourceDefinition crd) {
  for (const auto condition : crd.status().conditions()) {
    if (condition.type() == "Established") return condition.status() == "True";
  }
  return crd.is_set() && crd.status().conditions().empty();
}

void check_unchanged(Checker& c, Spec spec, CustomResourceDefinition previous) {
  c.immutable(spec.group(), previous.spec().group());
  c.immutable(spec.names().plural(), previous.spec().names().plural());
  if (!is_established(previous)) return;
  c.immutable(spec.scope(), previous.spec().scope());
  c.immutable(spec.names().kind(), previous.spec().names().kind());
}

// The server warns once of each, and not of what the previous CRD had.
void warn_of_schemas(Checker& c, Spec spec, Spec previous) {
  if (c.before(Change::UnknownFormatWarning)) return;
  StringSet formats(c.arena());
  StringSet set_item_types(c.arena());
  for (const Spec subject : {previous, spec}) {
    const bool warns = subject.slot() == spec.slot();
    const auto visit = [&](JSONSchemaProps part) {
      const bool is_considered =
          part.format().is_set() && (c.since(Change::UnknownFormatWarningForAnyType) || part.type() == "string");
      if (is_considered && !crd::is_known_format(part, c.release()) && formats.insert(part.format()) && warns) {
        c.warn(part.format(), "crd-unknown-format"_rule,
               concat("the server does not know the format ", quote(part.format()), " here, and ignores it"));
      }
      const String item_type = part.items().record().type();
      const bool is_compound_set =
          part.x_kubernetes_list_type() == "set" && (item_type == "object" || item_type == "array");
      if (c.since(Change::CompoundSetWarning) && is_compound_set && set_item_types.insert(item_type) && warns) {
        c.warn(part.x_kubernetes_list_type(), "crd-compound-set"_rule,
               "server-side apply and CEL rules support sets of scalars only; use map or atomic");
      }
    };
    for (const Version version : subject.versions()) for_each_schema(schema_of(version), visit);
  }
}

void check(Checker& c, CustomResourceDefinition crd, CustomResourceDefinition previous) {
  const Spec spec = crd.spec();
  const VersionIndex versions(c.arena(), spec.versions());
  const VersionIndex previous_versions(c.arena(), previous.spec().versions());
  if (previous.is_set()) {
    check_unchanged(c, spec, previous);
  } else {
    check_metadata(c, crd.metadata(), Scope::Cluster);
    check_own_name(c, crd);
  }
  check_group_and_scope(c, spec);
  check_approval(c, crd, previous);
  for (const String name :
       {spec.names().plural(), spec.names().singular(), spec.names().kind(), spec.names().list_kind()})
    c.required(name);
  check_names(c, spec.names());
  check_names(c, crd.status().accepted_names());

  check_version_list(c, spec, versions);
  check_stored_versions(c, crd.status().stored_versions(), versions, spec.versions());
  check_schemas_are_given(c, spec, previous.spec());
  check_schemas(c, spec, versions, previous.spec(), previous_versions);
  kSubresources.for_each(c, spec, [&](Version version, bool) { check_scale(c, version.subresources().scale()); });
  kColumns.for_each(c, spec, [&](Version version, bool) {
    for (const auto column : version.additional_printer_columns()) check_column(c, column);
  });
  check_all_selectable_fields(c, spec, previous.spec(), previous_versions);

  check_preserve_unknown_fields(c, spec, previous.spec());
  check_conversion(c, spec.conversion(), previous.spec().conversion(), is_established(previous));
  warn_of_schemas(c, spec, previous.spec());
}

constexpr KindRules kKinds[] = {
    kKindRules<CustomResourceDefinition, check, kStatusSubresource | kGenerationOfSpec, prepare>};
constexpr Defaulter kDefaulters[] = {kDefaulter<CustomResourceDefinition, default_definition>,
                                     kDefaulter<Spec, default_spec>, kDefaulter<v1::ServiceReference, default_service>};

}  // namespace

void check_names(Checker& c, Names names) {
  c.format(names.plural(), kDns1035Label);
  c.format(names.singular(), kDns1035Label);
  c.format(names.kind(), crd::kKindName);
  c.format(names.list_kind(), crd::kKindName);
  for (const String name : names.short_names()) c.format(name, kDns1035Label);
  for (const String name : names.categories()) c.format(name, kDns1035Label);
  if (names.kind().is_set() && names.kind() == names.list_kind())
    c.invalid(names.list_kind(), "crd-list-kind"_rule, "use another name than the kind's");
}

void check_outline(Checker& c, CustomResourceDefinition crd) {
  const Spec spec = crd.spec();
  check_group_and_scope(c, spec);
  check_names(c, spec.names());
  if (c.required(spec.names().plural())) check_own_name(c, crd);
  if (c.required(spec.versions())) check_version_list(c, spec, VersionIndex(c.arena(), spec.versions()));
}

}  // namespace apiextensions

extern constexpr Group kApiExtensionsGroup{.kinds = apiextensions::kKinds, .defaulters = apiextensions::kDefaulters};

}  // namespace kubelith
