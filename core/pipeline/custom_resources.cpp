// The path of an object whose kind a CustomResourceDefinition defines.
#include "core/pipeline/custom_resources.h"

#include <algorithm>
#include <utility>

#include "core/crd/checks.h"
#include "core/crd/metadata.h"
#include "core/crd/rules.h"
#include "core/crd/shape.h"
#include "core/gen/gates.h"
#include "core/pipeline/decode.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/object_metadata.h"
#include "core/pipeline/served.h"
#include "core/rules/string_set.h"

namespace kubelith {
namespace {

using crd::Reporter;
using meta::v1::ObjectMeta;

std::string_view version_of(const Object& object) {
  return object.api_version.substr(object.api_version.find('/') + 1);
}

// After any of these, the server does not trust the object enough to run rules on it.
bool blocks_rules(const Finding& error) {
  return error.reason == Reason::Required || error.reason == Reason::NotSupported || error.reason == Reason::TooLong ||
         error.reason == Reason::TooMany || error.reason == Reason::TypeInvalid || error.reason == Reason::TooLarge;
}

void warn_of_finalizers(Checker& c, List<String> finalizers, List<String> previous) {
  StringSet known(c.arena());
  for (const String name : previous) known.insert(name);
  for (const String name : finalizers) {
    const bool is_standard = name == "kubernetes" || name == "orphan" || name == "foregroundDeletion";
    if (is_standard || name.value().find('/') != std::string_view::npos || !known.insert(name)) continue;
    c.warn(name, "finalizer-unqualified"_rule,
           concat(quote(name), " may clash with another's finalizer; write it as example.com/name"));
  }
}

bool same_but_for_metadata(Value object, Value previous) {
  return object.entries().size() == previous.entries().size() &&
         std::all_of(object.entries().begin(), object.entries().end(), [&](const Entry& entry) {
           return entry.key.as_string() == "metadata" || equal(entry.value, previous.get(entry.key.as_string()));
         });
}

// One object on its way through the steps. Its working copy lives in the arena, and is plain maps throughout, except
// that its metadata is an ObjectMeta until it has been checked.
class CustomPassage {
 public:
  CustomPassage(const Request& request, Subject subject, bool reporting, const Definition& definition,
                const CompiledVersion& version)
      : request_(request),
        subject_(subject),
        definition_(definition),
        version_(version),
        spec_(definition.decoded(request.catalog).spec),
        checker_(request.checker(subject, reporting)),
        reporter_(checker_, View(&object_), Reporter::Subject::Resource) {
    checker_.set_root(&object_);
  }
  CustomPassage(const CustomPassage&) = delete;
  CustomPassage& operator=(const CustomPassage&) = delete;

  Checker& checker() { return checker_; }
  bool is_valid() const { return checker_.error_count() == 0; }

  void decode() {
    const bool was_resent = subject_.document->mode == InputMode::Kubectl;
    object_ =
        was_resent ? crd::copy_through_json(arena(), subject_.object->value) : clone(arena(), subject_.object->value);
    // The item of a typed list need not name its kind.
    if (object_.get("apiVersion").as_string().empty())
      set("apiVersion", Value::string(arena(), subject_.object->api_version));
    if (object_.get("kind").as_string().empty()) set("kind", Value::string(arena(), subject_.object->kind));
    if (object_.find("metadata") == nullptr) set("metadata", Value::null());
    {
      const Rename dotted = name_metadata();
      metadata_ = decode_metadata(checker_, metadata_slot());
    }
    metadata_slot() = metadata_;
    crd::Shaping shaping = shaping_for_storage();
    shaping.reporter = &reporter_;
    shaping.decode_metadata = [this](Checker& c, const Value& written) { return decode_metadata(c, written); };
    crd::shape(arena(), schema(), object_, shaping);
  }

  // Everything after decoding. `previous` is null on a create.
  void admit(const CustomPassage* previous) {
    const ObjectMeta before = previous != nullptr ? ObjectMeta(&previous->metadata_) : ObjectMeta();
    const Value old_object = previous != nullptr ? previous->object_ : Value();
    if (version_.source.subresources().status().is_set()) set("status", clone(arena(), old_object.get("status")));
    admit_metadata(before, old_object);

    const bool ratchets = previous != nullptr && checker_.enabled(Gate::CRDValidationRatcheting);
    crd::check_values(reporter_, schema(), ratchets ? old_object : Value());
    crd::check_scale(reporter_, version_.source.subresources().scale());
    crd::check_embedded_resources(reporter_, schema(), reporter_.root());
    if (previous == nullptr || !has_repeats(previous->object_)) crd::check_keyed_lists(reporter_, schema());
    if (version_.has_rules) check_rules(old_object, ratchets);

    if (previous == nullptr) return;
    const Value plain = std::exchange(metadata_slot(), metadata_);
    const Rename dotted = name_metadata();
    check_common_metadata(checker_, ObjectMeta(&metadata_slot()), before, scope());
    metadata_slot() = plain;
  }

  // Takes the object as it is for one that the server holds.
  void assume_stored() {
    Editor editor(checker_);
    const ObjectMeta metadata(&metadata_);
    if (scope() == Scope::Namespaced) {
      editor.default_text(metadata.namespace_(), kDefaultNamespace);
    } else {
      editor.clear(metadata.namespace_());
    }
    editor.default_number(metadata.generation(), 1);
  }

  // Even a dry run is written in the storage version and read back, which prunes it and defaults it again.
  // What a conversion webhook would do cannot be known, so with one the object stays in the version that is asked for.
  void store_and_read(const CompiledVersion& wanted) {
    object_ = crd::copy_through_json(arena(), object_);
    const CompiledVersion* storage = spec_.conversion().strategy() == "Webhook" ? nullptr : storage_version();
    crd::Shaping shaping = shaping_for_storage();
    if (storage != nullptr && storage != &wanted) {
      crd::shape(arena(), storage->schema.value().root(), object_, shaping);
      shaping.applies_defaults = false;
    }
    crd::shape(arena(), wanted.schema.value().root(), object_, shaping);
    set("apiVersion", Value::string(arena(), request_.subject.object->api_version));
    metadata_slot() = crd::as_maps(arena(), metadata_);
  }

  Value response() {
    Editor editor(checker_);
    hide_placeholders(editor, ObjectMeta(&metadata_));
    store_and_read(version_);
    return object_;
  }

 private:
  Arena& arena() const { return request_.arena; }
  const crd::Node& schema() const { return version_.schema.value().root(); }
  Scope scope() const { return definition_.is_namespaced() ? Scope::Namespaced : Scope::Cluster; }
  Value& metadata_slot() const { return object_.find("metadata")->value; }
  Rename name_metadata() { return {checker_, View(&metadata_slot()), Path(View(&metadata_slot())).as("metadata")}; }

  void set(std::string_view key, Value value) {
    Entry* entry = object_.find(key);
    if (entry != nullptr && !value.is_absent()) {
      entry->value = value;
    } else if (entry != nullptr || !value.is_absent()) {
      object_ = crd::with_member(arena(), object_, key, value);
    }
  }

  Value decode_metadata(Checker& c, const Value& written) const {
    // The server decodes it from JSON that it wrote itself, as kubectl would have.
    const Value decoded = kubelith::decode(c, request_.catalog, written, ObjectMeta::kType, {InputMode::Kubectl});
    // It writes that as JSON again, where Go's zero time is null.
    const View deleted = ObjectMeta(&decoded).deletion_timestamp();
    if (is_zero_time(deleted.raw(), schema::scalar_type(schema::Shape::Time))) Editor(c).clear(deleted);
    return decoded;
  }

  crd::Shaping shaping_for_storage() const {
    const bool prunes = !spec_.preserve_unknown_fields().value();
    return {.prunes = prunes, .drops_nulls = prunes};
  }

  // Null if there is none that can be used.
  const CompiledVersion* storage_version() const {
    for (const auto version : spec_.versions()) {
      if (!version.storage().value()) continue;
      const CompiledVersion* compiled = definition_.version(request_.catalog, version.name());
      return compiled->schema ? compiled : nullptr;
    }
    return nullptr;
  }

  void admit_metadata(ObjectMeta before, Value old_object) {
    const Rename dotted = name_metadata();
    const ObjectMeta metadata(&metadata_slot());
    Editor editor(checker_);
    prepare_metadata(editor, metadata, before, scope());
    if (!before.is_set()) {
      editor.set_number(metadata.generation(), 1);
      check_metadata(checker_, metadata, scope());
    } else {
      const int64_t generation = before.generation().value();
      if (generation != INT64_MAX && !same_but_for_metadata(object_, old_object))
        editor.set_number(metadata.generation(), generation + 1);
      check_metadata_update(checker_, metadata, before);
    }
    warn_of_finalizers(checker_, metadata.finalizers(), before.finalizers());
    metadata_slot() = crd::as_maps(arena(), metadata_);
  }

  // Any repeat in the previous object excuses all in the new one.
  bool has_repeats(const Value& old_object) const {
    Checker trial = checker_.silent();
    crd::check_keyed_lists(Reporter(trial, View(&old_object), Reporter::Subject::Resource), schema());
    return trial.error_count() > 0;
  }

  void check_rules(Value old_object, bool ratchets) {
    const std::vector<Finding>& errors = request_.report.errors;
    if (std::none_of(errors.begin(), errors.end(), blocks_rules)) {
      crd::check_rules(reporter_, schema(), old_object, ratchets);
    } else {
      reporter_.report(reporter_.root(), Reason::Invalid, "cel-rules-skipped"_rule,
                       "the CRD's rules were not run; mend the other errors first");
    }
  }

  const Request& request_;
  Subject subject_;
  const Definition& definition_;
  const CompiledVersion& version_;
  apiextensions::v1::CustomResourceDefinitionSpec spec_;
  Value object_;
  Value metadata_;  // always the ObjectMeta
  Checker checker_;
  Reporter reporter_;
};

// Reports why there is none that the server would serve.
const CompiledVersion* served_version(const Request& request, const Definition& definition) {
  const Object& object = *request.subject.object;
  Checker c = request.checker(request.subject, true);
  c.set_root(&object.value);
  const auto top_field = [&](std::string_view name) {
    const Entry* entry = object.value.find(name);
    return Path(View(entry != nullptr ? &entry->value : &object.value)).as(name);
  };

  const Definition::Decoded& decoded = definition.decoded(request.catalog);
  for (const auto& [rule, message] : decoded.warnings) c.warn(top_field("kind"), rule, message);
  const CompiledVersion* version = definition.version(request.catalog, version_of(object));
  const std::string& problem = decoded.problem.empty() && version != nullptr ? version->problem : decoded.problem;
  if (!problem.empty()) {
    c.report(top_field("kind"), Reason::UnknownKind, "crd-broken"_rule, concat("this kind's CRD is broken: ", problem));
    return nullptr;
  }
  if (version == nullptr || !version->source.served().value()) {
    std::string served;
    for (const auto other : decoded.spec.versions()) {
      if (other.served().value() && served.size() < Checker::kMaxTextBytes)
        served += concat(served.empty() ? "; use " : " or ", quote(other.name()));
    }
    c.report(
        top_field("apiVersion"), Reason::UnknownKind, "crd-version-not-served"_rule,
        concat("the CRD at ", definition.place(), " does not serve the version ", quote(version_of(object)), served));
    return nullptr;
  }
  if (version->source.deprecated().value()) {
    const String note = version->source.deprecation_warning();
    c.warn(top_field("apiVersion"), "crd-version-deprecated"_rule,
           concat("the CRD marks this version as deprecated", note.empty() ? "" : ": ", crd::printable(note)));
  }
  return version;
}

// Brings `previous` to what the server would hold, in the version `wanted`. False if it could not exist.
bool bring_to_storage(const Request& request, CustomPassage& previous, const CompiledVersion& wanted) {
  previous.decode();
  if (request.previous_is_stored()) {
    previous.assume_stored();
  } else {
    if (previous.is_valid()) previous.admit(nullptr);
    if (!previous.is_valid()) return false;
  }
  previous.store_and_read(wanted);
  return true;
}

Value judge_custom(const Request& request, const Definition& definition) {
  const CompiledVersion* version = served_version(request, definition);
  if (version == nullptr) return {};
  CustomPassage passage(request, request.subject, true, definition, *version);
  passage.decode();
  if (!passage.is_valid()) return {};

  std::optional<CustomPassage> previous;
  if (request.previous) {
    const Object& before = *request.previous.object;
    const bool is_same_kind = before.value.is(Value::Kind::Map) && before.kind == request.subject.object->kind &&
                              group_of(before.api_version) == group_of(request.subject.object->api_version);
    const CompiledVersion* its_version =
        is_same_kind ? definition.version(request.catalog, version_of(before)) : nullptr;
    if (its_version != nullptr && its_version->schema)
      previous.emplace(request, request.previous, false, definition, *its_version);
    if (previous && !bring_to_storage(request, *previous, *version)) previous.reset();
    if (!previous) warn_of_invalid_previous(passage.checker());
  }
  passage.admit(previous ? &*previous : nullptr);
  return request.wants_stored && passage.is_valid() ? passage.response() : Value();
}

}  // namespace

CustomResources::CustomResources(const std::vector<SchemaSource>& sources) {
  for (const bool is_input : {false, true}) {
    for (const SchemaSource& source : sources) {
      const Object& object = *source.object;
      if (source.is_input != is_input || object.kind != "CustomResourceDefinition" ||
          group_of(object.api_version) != "apiextensions.k8s.io")
        continue;
      const Value spec = object.value.get("spec");
      const GroupAndKind name{spec.get("group").as_string(), spec.get("names").get("kind").as_string()};
      if (name.first.empty() || name.second.empty()) {
        // One among the inputs is judged like any other object.
        if (is_input) continue;
        throw ReadError("crd-broken"_rule.id, source.document->source.position(object.begin),
                        concat(Definition::place_of(source), ": this CRD needs a spec.group and a spec.names.kind"));
      }
      if (std::unique_ptr<Definition>& definition = definitions_[name]) {
        definition->add_rival(source);
      } else {
        definition = std::make_unique<Definition>(source);
      }
    }
  }
}

CustomResources::~CustomResources() = default;

const Definition* CustomResources::find(const Object& object) const {
  const auto found = definitions_.find({group_of(object.api_version), object.kind});
  return found != definitions_.end() && object.value.is(Value::Kind::Map) ? found->second.get() : nullptr;
}

std::optional<Value> CustomResources::judge(const Request& request) const {
  const Definition* definition = find(*request.subject.object);
  return definition != nullptr ? std::optional(judge_custom(request, *definition)) : std::nullopt;
}

std::optional<bool> CustomResources::is_namespaced(const Object& object) const {
  const Definition* definition = find(object);
  return definition != nullptr ? std::optional(definition->is_namespaced()) : std::nullopt;
}

}  // namespace kubelith
