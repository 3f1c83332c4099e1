#include "core/pipeline/custom.h"

#include <algorithm>
#include <utility>

#include "core/crd/checks.h"
#include "core/crd/metadata.h"
#include "core/crd/rules.h"
#include "core/crd/shape.h"
#include "core/crd/values.h"
#include "core/gen/gates.h"
#include "core/pipeline/decode.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/object_metadata.h"
#include "core/rules/string_set.h"

namespace kubelith {
namespace {

using crd::Reporter;
using meta::v1::ObjectMeta;

// After any of these, the server does not trust the object enough to run rules on it.
bool blocks_rules(const Finding& error) {
  if (std::string_view(error.stage) != stage::kValidation) return false;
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

// An absent `value` removes the member.
void set_member(Arena& arena, Value& map, std::string_view key, Value value) {
  Entry* entry = map.find(key);
  if (entry != nullptr && !value.is_absent()) {
    entry->value = value;
  } else if (entry != nullptr || !value.is_absent()) {
    map = crd::with_member(arena, map, key, value);
  }
}

class CustomPassage final : public Passage {
 public:
  CustomPassage(const Exchange& exchange, const ServedKind& kind)
      : Passage(exchange, kind),
        report_(exchange.outcome != nullptr ? &exchange.outcome->report : nullptr),
        spec_(kind.definition->decoded(catalog_).spec),
        reporter_(checker_, object(), Reporter::Subject::Resource),
        is_applied_(exchange.request.method == Method::ServerSideApply) {}

  ObjectMeta metadata() const override {
    const Entry* entry = object_.find("metadata");
    return ObjectMeta(entry != nullptr && entry->value.is(Value::Kind::Record) ? &entry->value : &metadata_);
  }
  bool is_ever_stored() const override { return true; }

  void decode(const Value& written, bool /*as_stored*/) override {
    const bool was_resent = subject_.document->mode == InputMode::Kubectl;
    object_ = was_resent ? crd::copy_through_json(arena(), written) : clone(arena(), written);
    checker_.set_root(&object_);
    checker_.set_dotted_keys(false);
    // The item of a typed list need not name its kind.
    if (object_.get("apiVersion").as_string().empty()) set("apiVersion", Value::string(arena(), kind_.api_version));
    if (object_.get("kind").as_string().empty()) set("kind", Value::string(arena(), kind_.name));
    if (object_.find("metadata") == nullptr) set("metadata", Value::null());
    {
      const Rename dotted = name_metadata();
      metadata_ = decode_metadata(checker_, metadata_slot());
    }
    metadata_slot() = metadata_;
    // Server-side apply decodes nothing, so nulls and unknown fields last until the object is stored.
    crd::Shaping shaping = is_applied_ ? crd::Shaping{.prunes = false, .drops_nulls = false} : shaping_for_storage();
    shaping.reporter = &reporter_;
    shaping.decode_metadata = [this](Checker& c, const Value& embedded) { return decode_metadata(c, embedded); };
    crd::shape(arena(), schema(), object_, shaping);
    checker_.set_dotted_keys(true);
  }

  // Decoding has applied them.
  void apply_defaults() override {}

  bool prepare(const Passage* previous) override {
    const ObjectMeta before = previous != nullptr ? previous->metadata() : ObjectMeta();
    const Value old_object = previous != nullptr ? previous->object().raw() : Value();
    if (subresources().status().is_set()) set("status", clone(arena(), old_object.get("status")));
    prepare_stored_metadata(editor_, metadata(), before, choices_);
    const int64_t generation = before.generation().value();
    if (previous == nullptr || (generation != INT64_MAX && !same_but_for_metadata(object_, old_object)))
      editor_.set_number(metadata().generation(), generation + 1);
    return true;
  }

  void check(const Passage* previous) override {
    const ObjectMeta before = previous != nullptr ? previous->metadata() : ObjectMeta();
    checker_.set_dotted_keys(false);
    {
      const Rename dotted = name_metadata();
      if (previous == nullptr) {
        check_metadata(checker_, metadata(), kind_.scope);
      } else {
        check_metadata_update(checker_, metadata(), before);
      }
      warn_of_finalizers(checker_, metadata().finalizers(), before.finalizers());
    }
    // A schema and its rules see the metadata as they see all else.
    metadata_slot() = crd::as_maps(arena(), metadata_);
    check_against_schema(previous != nullptr ? previous->object() : View());
    metadata_slot() = metadata_;
    if (previous != nullptr) {
      const Rename dotted = name_metadata();
      check_common_metadata(checker_, metadata(), before, kind_.scope);
    }
    checker_.set_dotted_keys(true);
  }

  // The status is all that is taken from what was sent, and the only part that is matched to its schema.
  bool write_subresource(std::string_view /*name*/, const Passage& previous) override {
    const Value status = object_.get("status");
    const Value owners = metadata().managed_fields().raw();
    object_ = clone(arena(), previous.object().raw());
    set("status", status);
    metadata_ = clone(arena(), previous.metadata().raw());
    editor_.put(metadata().managed_fields(), owners);

    checker_.set_dotted_keys(false);
    const bool ratchets = checker_.enabled(Gate::CRDValidationRatcheting);
    check_status_values(ratchets ? previous.object().raw().get("status") : Value());
    crd::check_scale(reporter_, subresources().scale());
    check_lists_and_rules(previous.object(), ratchets);
    checker_.set_dotted_keys(true);
    metadata_slot() = metadata_;
    return true;
  }

  void prepare_to_stand_in(std::string_view /*subresource*/) override { prepare(nullptr); }

  // Writing it in the storage version and reading it back prunes it and defaults it again.
  // What a conversion webhook would do cannot be known, so with one the object stays in the version that is asked for.
  void store(const ServedKind& wanted) override {
    object_ = crd::copy_through_json(arena(), object_);
    const CompiledVersion* storage = spec_.conversion().strategy() == "Webhook" ? nullptr : storage_version();
    crd::Shaping shaping = shaping_for_storage();
    if (storage != nullptr && storage != wanted.version) {
      crd::shape(arena(), storage->schema.value().root(), object_, shaping);
      shaping.applies_defaults = false;
    }
    crd::shape(arena(), wanted.version->schema.value().root(), object_, shaping);
    set("apiVersion", Value::string(arena(), wanted.api_version));
    metadata_slot() = crd::as_maps(arena(), metadata_);
    kind_ = wanted;
  }

  void assume_stored(const ServedKind& wanted) override {
    editor_.default_number(metadata().generation(), 1);
    store(wanted);
  }

  Value wire(const ServedKind& version) const override { return with_metadata(metadata_, version); }

  Value response(const ServedKind& version) const override {
    Checker silent = checker_.silent();
    Editor editor(silent);
    const auto shown = editor.scratch<ObjectMeta>(clone(arena(), metadata_));
    hide_placeholders(editor, shown);
    return with_metadata(shown.raw(), version);
  }

 private:
  const crd::Node& schema() const { return kind_.version->schema.value().root(); }
  apiextensions::v1::CustomResourceSubresources subresources() const { return kind_.version->source.subresources(); }
  Value& metadata_slot() const { return object_.find("metadata")->value; }
  Rename name_metadata() { return {checker_, View(&metadata_slot()), Path(View(&metadata_slot())).as("metadata")}; }
  void set(std::string_view key, Value value) { set_member(arena(), object_, key, value); }

  Value with_metadata(Value decoded, const ServedKind& version) const {
    Value copy = clone(arena(), object_);
    if (version.version != kind_.version) {
      crd::Shaping shaping = shaping_for_storage();
      shaping.applies_defaults = false;
      crd::shape(arena(), version.version->schema.value().root(), copy, shaping);
      set_member(arena(), copy, "apiVersion", Value::string(arena(), version.api_version));
    }
    set_member(arena(), copy, "metadata", crd::as_maps(arena(), decoded));
    return copy;
  }

  Value decode_metadata(Checker& c, const Value& written) const {
    // The server decodes it from JSON that it wrote itself, as kubectl would have.
    const Value decoded = kubelith::decode(c, catalog_, written, ObjectMeta::kType, {InputMode::Kubectl});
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
      const CompiledVersion* compiled = kind_.definition->version(catalog_, version.name());
      return compiled->schema ? compiled : nullptr;
    }
    return nullptr;
  }

  void check_against_schema(View previous) {
    const bool ratchets = previous.is_set() && checker_.enabled(Gate::CRDValidationRatcheting);
    crd::check_values(reporter_, schema(), ratchets ? previous.raw() : Value());
    crd::check_scale(reporter_, subresources().scale());
    crd::check_embedded_resources(reporter_, schema(), reporter_.root());
    check_lists_and_rules(previous, ratchets);
  }

  void check_status_values(Value previous) {
    const Entry* status = object_.find("status");
    const crd::Node* node = schema().property("status");
    if (status == nullptr || node == nullptr) return;
    for (const crd::Failure& failure : crd::match(arena(), *node, View(&status->value), previous)) {
      const bool is_inside = !failure.is_unplaced && !failure.path.empty();
      reporter_.report(failure.at, is_inside ? crd::child_path("status", failure.path) : "status", failure.reason,
                       failure.rule, failure.message);
    }
  }

  void check_lists_and_rules(View previous, bool ratchets) {
    if (!previous.is_set() || !has_repeats(previous)) crd::check_keyed_lists(reporter_, schema());
    if (kind_.version->has_rules) check_rules(previous.raw(), ratchets);
  }

  // Any repeat in the previous object excuses all in the new one.
  bool has_repeats(View previous) const {
    Checker trial = checker_.silent();
    crd::check_keyed_lists(Reporter(trial, previous, Reporter::Subject::Resource), schema());
    return trial.error_count() > 0;
  }

  void check_rules(Value old_object, bool ratchets) {
    if (report_ == nullptr || std::none_of(report_->errors.begin(), report_->errors.end(), blocks_rules)) {
      crd::check_rules(reporter_, schema(), old_object, ratchets);
    } else {
      reporter_.report(reporter_.root(), Reason::Invalid, "cel-rules-skipped"_rule,
                       "the CRD's rules were not run; mend the other errors first");
    }
  }

  const Report* report_;
  apiextensions::v1::CustomResourceDefinitionSpec spec_;
  Value metadata_;  // always the ObjectMeta
  Reporter reporter_;
  bool is_applied_;
};

}  // namespace

Passage& start_custom(const Exchange& exchange, const ServedKind& kind) {
  return make_in<CustomPassage>(exchange.arena, exchange, kind);
}

}  // namespace kubelith
