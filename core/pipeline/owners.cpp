// Keeps managedFields.
#include "core/pipeline/owners.h"

#include <algorithm>

#include "core/gen/apps_v1.h"
#include "core/gen/core_v1.h"
#include "core/merge/last_applied.h"
#include "core/merge/structure.h"
#include "core/merge/values.h"
#include "core/pipeline/decode.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/discovery.h"
#include "core/pipeline/merging.h"
#include "core/pipeline/stages.h"
#include "core/pipeline/subresources.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

// Fields that a write leaves as they are, beyond the usual ones, and that it therefore cannot come to own.
struct KeptFields {
  std::string_view kind;
  Subresource subresource;
  std::string_view field;
  std::string_view inner_field;
};

constexpr KeptFields kKeptFields[] = {
    {"APIService", Subresource::Status, "metadata"},
    {"CertificateSigningRequest", Subresource::Approval, "spec"},
    {"CertificateSigningRequest", Subresource::Approval, "status", "certificate"},
    {"CertificateSigningRequest", Subresource::None, "spec"},
    {"CertificateSigningRequest", Subresource::Status, "status", "conditions"},
    {"CustomResourceDefinition", Subresource::Status, "metadata"},
    {"Deployment", Subresource::Status, "metadata", "labels"},
    {"FlowSchema", Subresource::Status, "metadata"},
    {"Pod", Subresource::Status, "metadata", "deletionTimestamp"},
    {"Pod", Subresource::Status, "metadata", "ownerReferences"},
    {"PriorityLevelConfiguration", Subresource::Status, "metadata"},
    {"ValidatingAdmissionPolicy", Subresource::Status, "metadata"},
    {"VolumeAttachment", Subresource::Status, "metadata"},
};

// The managers that an update starts from: those that it brings, or else the stored ones.
merge::Managers managers_before_update(const Exchange& exchange, Value sent, Value stored) {
  if (exchange.request.subresource != Subresource::None) sent = {};
  const std::span<const Value> entries = sent.items();
  const bool clears_all =
      merge::is_list(sent) && (entries.empty() || (entries.size() == 1 && !merge::has_members(entries[0])));
  if (clears_all) return {};
  for (const Value source : {sent, stored}) {
    try {
      if (!source.items().empty()) return merge::read_managers(exchange.arena, source);
    } catch (const merge::Error&) {
      continue;  // as the server does, without a word
    }
  }
  return {};
}

// Of a pod's podIP and podIPs, the first counts where the two disagree.
Value with_agreeing_addresses(Arena& arena, Value pod) {
  const Value address = pod.get("status").get("podIP");
  const std::span<const Value> addresses = pod.get("status").get("podIPs").items();
  const Value first = addresses.empty() ? Value() : addresses[0].get("ip");
  if (address.is_absent()) return merge::with_member(arena, pod, {"status", "podIP"}, first);
  if (equal(address, first)) return pod;
  const Value only = merge::with_member(arena, {}, {"ip"}, address);
  return merge::with_member(arena, pod, {"status", "podIPs"}, Value::list(arena, {&only, 1}));
}

// The server compares what it was sent after converting that to its own form and back.
Value as_converted_back(Arena& arena, Value object) {
  constexpr std::string_view kGeneration = "deprecated.daemonset.template.generation";
  if (object.type() == core::v1::Secret::kType) return merge::with_member(arena, object, {"stringData"}, {});
  if (object.type() == apps::v1::DaemonSet::kType &&
      object.get("metadata").get("annotations").get(kGeneration).is_absent())
    return merge::with_member(arena, object, {"metadata", "annotations", kGeneration}, Value::string(arena, "0"));
  if (object.type() == core::v1::Pod::kType) return with_agreeing_addresses(arena, object);
  return object;
}

Value owners_after_update(const Exchange& exchange, Passage& passage, const Passage* previous) {
  const Value stored = previous != nullptr ? previous->metadata().managed_fields().raw() : Value();
  Value sent = passage.metadata().managed_fields().raw();
  // Decoding a custom resource loses an empty list, so there only [{}] clears the owners.
  if (passage.kind().built_in == nullptr && sent.items().empty()) sent = {};
  merge::Managers managers = managers_before_update(exchange, sent, stored);
  // An object with no owners gets none until somebody applies to it.
  if (managers.empty() && previous != nullptr) return {};

  const KindVersions versions(exchange, passage.kind());
  const Value before = versions.live_object(previous);
  passage.apply_defaults();
  const Value after = as_converted_back(exchange.arena, passage.wire(passage.kind()));
  // Nor has one that cannot be merged.
  if (versions.find_stranded(managers) != nullptr) return {};
  const merge::Type type = merge_type(passage.kind(), exchange.catalog.release());
  const auto fits = [&](const Value& side) {
    return merge::find_misfits(exchange.arena, side, type, merge::Repeats::Allowed).empty();
  };
  if ((previous != nullptr && !fits(before)) || !fits(after)) return {};
  merge::record_update(versions.write(false), managers, before, after);
  return merge::write_managers(exchange.arena, std::move(managers));
}

// Of an apply that changes nothing but owners, the server keeps the live object. So the way through an older version
// leaves no trace, where it would otherwise reorder an autoscaler's metrics.
void keep_unconverted(const Exchange& exchange, Passage& passage, const Passage& previous) {
  const ServedKind& kind = passage.kind();
  if (kind.built_in == nullptr || exchange.catalog.plan(kind.built_in->type).conversion == nullptr) return;
  const auto without_owners = [&](const Passage& side) {
    return merge::with_member(exchange.arena, side.wire(kind), {"metadata", "managedFields"}, {});
  };
  if (!merge::same_json(exchange.arena, without_owners(passage), without_owners(previous))) return;
  passage.apply_defaults();
  const Value object = passage.object().raw();
  for (const std::string_view name : {"spec", "status"}) {
    if (const int position = schema::type(object.type()).find_field(name); position >= 0)
      object.fields()[position] = clone(exchange.arena, previous.object().raw().get(name));
  }
}

void check_owners(Checker& c, List<meta::v1::ManagedFieldsEntry> entries) {
  constexpr size_t kMaxSubresourceName = 256;
  c.set_stage(stage::kValidation);
  for (size_t i = 0; i < entries.size(); ++i) {
    const Rename named(c, entries[i], Path(entries[i]).as("metadata.managedFields").index(i));
    check_manager_name(c, entries[i].manager(), entries[i].manager());
    c.max_bytes(entries[i].subresource(), kMaxSubresourceName);
  }
}

bool shows_owners(const Request& request) {
  return request.keeps_ownership || request.method == Method::ServerSideApply;
}

}  // namespace

bool check_manager_name(Checker& c, const Path& at, std::string_view name) {
  constexpr size_t kMaxManagerName = 128;
  const bool is_too_long = name.size() > kMaxManagerName;
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  if (!is_too_long && std::none_of(name.begin(), name.end(), is_control)) return true;
  c.report(at, is_too_long ? Reason::TooLong : Reason::Invalid, "field-manager"_rule,
           concat("a field manager's name has at most ", kMaxManagerName, " bytes, all of printable characters"));
  return false;
}

merge::Type merge_type(const ServedKind& kind, Release release) {
  return kind.built_in != nullptr ? merge::Type::built_in(kind.built_in->type, release)
                                  : merge::Type::custom(kind.version->schema.value().root(), release);
}

std::optional<ServedKind> KindVersions::version(std::string_view api_version) const {
  if (api_version == kind_.api_version) return kind_;
  const std::optional<ServedKind> other = known_kind(exchange_.validator, api_version, kind_.name);
  if (!other || other->definition != kind_.definition) return std::nullopt;
  if (other->built_in == nullptr) return other;
  const Catalog& catalog = exchange_.catalog;
  const Release removed = other->built_in->removed;
  const bool is_gone = removed != 0 && removed <= catalog.release();
  return !is_gone && catalog.hub_of(other->built_in->type) == catalog.hub_of(kind_.built_in->type) ? other
                                                                                                   : std::nullopt;
}

std::optional<merge::Type> KindVersions::type(std::string_view api_version) const {
  const std::optional<ServedKind> kind = version(api_version);
  return kind ? std::optional(merge_type(*kind, exchange_.catalog.release())) : std::nullopt;
}

// What a conversion webhook would do cannot be known, so a custom resource only changes its apiVersion.
Value KindVersions::convert(Value object, std::string_view from, std::string_view to) const {
  Arena& arena = exchange_.arena;
  const schema::Kind* source = version(from).value_or(kind_).built_in;
  const schema::Kind* target = version(to).value_or(kind_).built_in;
  if (source != nullptr && target != nullptr) {
    const Catalog& catalog = exchange_.catalog;
    Checker silent = exchange_.checker().silent();
    Editor editor(silent);
    object = decode(silent, catalog, object, source->type, {.as_stored = true});
    const auto convert_to = [&](schema::TypeId type, void (*finish)(Editor&, View, View)) {
      const auto converted = editor.scratch<View>(kubelith::convert(editor, object, type));
      if (finish != nullptr) finish(editor, editor.scratch<View>(object), converted);
      object = converted.raw();
    };
    if (const Conversion* up = catalog.plan(source->type).conversion) convert_to(up->hub, up->to_hub);
    if (const Conversion* down = catalog.plan(target->type).conversion) convert_to(down->type, down->from_hub);
    object = encode(arena, catalog, object, target->type);
  }
  return merge::with_member(arena, object, {"apiVersion"}, Value::string(arena, to));
}

bool KindVersions::has_status() const {
  if (kind_.built_in == nullptr) return kind_.version->source.subresources().status().is_set();
  return schema::resource(*kind_.built_in).has_subresource("status", exchange_.catalog.release());
}

merge::FieldSet KindVersions::writable(merge::FieldSet fields, std::string_view api_version) const {
  // The server only knows this of the version of a custom resource that it is asked for.
  if (kind_.built_in == nullptr && api_version != kind_.api_version) return fields;
  const auto leave_out = [&](std::initializer_list<std::string_view> path) {
    if (!fields.below(*path.begin()).empty())
      fields = merge::without_subtrees(exchange_.arena, fields, merge::set_of_path(exchange_.arena, path));
  };
  const Subresource subresource = exchange_.request.subresource;
  if (subresource == Subresource::Status) {
    leave_out({"spec"});
    if (kind_.built_in == nullptr && has_change(exchange_.catalog.release(), Change::CustomStatusOwnsNoMetadata))
      leave_out({"metadata"});
  } else if (subresource != Subresource::Approval && has_status()) {
    leave_out({"status"});
  }
  for (const KeptFields& kept : kKeptFields) {
    if (kept.subresource != subresource || kept.kind != kind_.name || kind_.built_in == nullptr) continue;
    kept.inner_field.empty() ? leave_out({kept.field}) : leave_out({kept.field, kept.inner_field});
  }
  return fields;
}

const merge::Manager* KindVersions::find_stranded(const merge::Managers& managers) const {
  const auto is_stranded = [&](const merge::Manager& manager) {
    return kind_.built_in == nullptr && !version(manager.api_version);
  };
  const auto found = std::find_if(managers.begin(), managers.end(), is_stranded);
  return found != managers.end() ? &*found : nullptr;
}

merge::Write KindVersions::write(bool applies) const {
  const Request& request = exchange_.request;
  std::string_view name = request.field_manager;
  if (name.empty()) name = request.method == Method::Apply ? merge::kKubectlClientSide : merge::kKubectl;
  return {exchange_.arena,
          *this,
          {name, applies, kind_.api_version, name_of(request.subresource)},
          request.choices != nullptr ? request.choices->now : ""};
}

Value KindVersions::live_object(const Passage* previous) const {
  if (previous != nullptr) return previous->wire(kind_);
  if (kind_.built_in == nullptr) return Value::map(exchange_.arena, {});
  Checker silent = exchange_.checker().silent();
  const schema::TypeId type = kind_.built_in->type;
  return encode(exchange_.arena, exchange_.catalog, Editor(silent).zero_record(type), type);
}

bool track_ownership(const Exchange& exchange, Passage& passage, const Passage* previous) {
  // The merge has done it.
  if (exchange.request.method == Method::ServerSideApply) {
    if (previous != nullptr) keep_unconverted(exchange, passage, *previous);
    return true;
  }
  const bool is_tracked = exchange.request.keeps_ownership && passage.is_ever_stored() && passage.metadata().is_set();
  const Value owners = is_tracked ? owners_after_update(exchange, passage, previous) : Value();
  if (owners.is_absent()) {
    passage.editor().clear(passage.metadata().managed_fields());
  } else {
    passage.editor().put(passage.metadata().managed_fields(), owners);
    check_owners(passage.checker(), passage.metadata().managed_fields());
  }
  return true;
}

Passage& follow_up(const Exchange& exchange, Passage& passage) {
  const Request& request = exchange.request;
  // Behind a server, the client does this itself.
  if (request.method != Method::ServerSideApply || request.keeps_ownership ||
      request.subresource != Subresource::None || !passage.metadata().annotations().contains(merge::kLastApplied))
    return passage;
  const ServedKind kind = passage.kind();
  const merge::Writer applier = KindVersions(exchange, kind).write(true).writer;
  if (applier.name != merge::kKubectl) return passage;

  merge::Managers managers = merge::read_managers(exchange.arena, passage.metadata().managed_fields().raw());
  const bool applies_again = merge::take_over_client_side_fields(exchange.arena, managers, applier, passage.wire(kind));
  passage.editor().put(passage.metadata().managed_fields(), merge::write_managers(exchange.arena, std::move(managers)));
  if (!applies_again) return passage;

  Request& again = make_in<Request>(exchange.arena, request);
  again.admission = nullptr;
  const Exchange silent{exchange.validator, exchange.catalog, exchange.arena, again, nullptr};
  Passage& second = start_passage(silent, kind);
  passage.store(kind);
  if (run_stages(silent, second, &passage)) return second;
  passage.checker().set_stage(stage::kKubectl);
  passage.checker().warn(Path(View()).as(""), "advice-migration-failed"_rule,
                         "kubectl takes over the fields of client-side apply, but the server would refuse the object "
                         "without those that the file no longer sets. They stay for now, and the next apply fails");
  return passage;
}

bool keep_same_owners(const Exchange& exchange, Passage& passage, const Passage& previous) {
  if (!shows_owners(exchange.request)) return true;
  const auto entries = passage.metadata().managed_fields();
  const auto old_entries = previous.metadata().managed_fields();
  if (entries.size() != old_entries.size()) return false;
  try {
    const merge::Managers now = merge::read_managers(exchange.arena, entries.raw());
    const merge::Managers before = merge::read_managers(exchange.arena, old_entries.raw());
    const auto is_same = [](const merge::Manager& a, const merge::Manager& b) {
      return a.is_same_manager(b) && a.api_version == b.api_version && merge::same_paths(a.fields, b.fields);
    };
    if (!std::equal(now.begin(), now.end(), before.begin(), before.end(), is_same)) return false;
  } catch (const merge::Error&) {
    return false;
  }
  if (entries.is_set()) passage.editor().put(entries, old_entries.raw());
  return true;
}

}  // namespace kubelith
