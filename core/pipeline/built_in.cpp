#include "core/pipeline/built_in.h"

#include "core/pipeline/decode.h"
#include "core/pipeline/defaults.h"
#include "core/pipeline/object_metadata.h"

namespace kubelith {
namespace {

using meta::v1::ObjectMeta;

View member(View record, std::string_view name) {
  const int position = schema::type(record.raw().type()).find_field(name);
  return position >= 0 ? View(record.raw().first_field() + position) : View();
}

ObjectMeta metadata_of(View object) {
  const View metadata = member(object, "metadata");
  return metadata.raw().type() == ObjectMeta::kType ? ObjectMeta(metadata.slot()) : ObjectMeta();
}

Scope scope_of(const schema::Kind& kind) { return kind.namespaced ? Scope::Namespaced : Scope::Cluster; }

// One object on its way through the steps. Its working copy lives in the arena.
class Passage {
 public:
  Passage(const Catalog& catalog, Subject subject, const Checker& checker)
      : catalog_(catalog),
        subject_(subject),
        checker_(checker),
        editor_(checker_),
        slot_(Value::list(checker.arena(), 1).items()[0]),
        conversion_(catalog.plan(subject.object->value.type()).conversion),
        rules_(catalog.plan(conversion_ != nullptr ? conversion_->hub : subject.object->value.type()).rules) {}
  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;

  View object() const { return View(&slot_); }
  Checker& checker() { return checker_; }
  bool is_valid() const { return checker_.error_count() == 0; }

  void decode(bool as_stored) {
    const Value& written = subject_.object->value;
    checker_.set_root(&written);
    slot_ = kubelith::decode(checker_, catalog_, written, written.type(),
                             {subject_.document->mode, subject_.document->source.json, as_stored});
    checker_.set_root(&slot_);
  }

  void default_and_convert(DefaultingSteps steps) {
    if (conversion_ != nullptr) {
      if (!conversion_->defaults_of_hub) apply_defaults(editor_, catalog_, slot_);
      convert_to(conversion_->hub, conversion_->to_hub);
      steps.apply_defaults = conversion_->defaults_of_hub;
    }
    apply_defaults(editor_, catalog_, slot_, steps);
  }

  // Everything after decoding. `previous` is unset on a create.
  void admit(const schema::Kind& kind, View previous) {
    // The status is replaced before the walk too, so that nothing in it is defaulted, or dropped with a warning.
    if (has(kStatusSubresource)) replace_status(View());
    default_and_convert({.drop_gated_fields = true, .previous = previous.raw()});
    const ObjectMeta metadata = metadata_of(object());
    const bool is_stored = !has(kNeverStored) && metadata.is_set();
    if (metadata.is_set()) prepare_request_metadata(editor_, metadata, metadata_of(previous), scope_of(kind));
    if (is_stored) prepare_stored_metadata(editor_, metadata, metadata_of(previous));
    if (has(kStatusSubresource)) replace_status(previous);

    if (rules_ != nullptr) {
      const size_t errors = checker_.error_count();
      rules_->prepare(editor_, object(), previous);
      // What the server cannot prepare, it does not go on to validate.
      if (checker_.error_count() > errors) return;
      if (has(kGenerationOfSpec)) count_generation(metadata, previous);
      rules_->check(checker_, object(), previous);
    } else {
      checker_.warn(
          object(), "advice-no-rules"_rule,
          concat("kubelith has no rules for ", kind.name, ", so only its structure and metadata were checked"));
    }
    if (is_stored) check_common_metadata(checker_, metadata, metadata_of(previous), scope_of(kind));
  }

  // Even a dry run is encoded for etcd and read back, which defaults it again.
  void store() {
    slot_ = kubelith::decode(checker_, catalog_, slot_, slot_.type(), {.as_stored = true});
    if (conversion_ == nullptr || conversion_->defaults_of_hub) apply_defaults(editor_, catalog_, slot_);
  }

  Value response(const schema::Kind& kind) {
    store();
    if (conversion_ != nullptr) {
      convert_to(conversion_->type, conversion_->from_hub);
      if (!conversion_->defaults_of_hub) apply_defaults(editor_, catalog_, slot_);
    }
    editor_.set_text(member(object(), "apiVersion"), kind.api_version);
    editor_.set_text(member(object(), "kind"), kind.name);
    hide_placeholders(editor_, metadata_of(object()));
    slot_ = encode(checker_.arena(), catalog_, slot_, slot_.type());
    hide_clock(object());
    // Only a cluster can answer a review.
    if (has(kNeverStored)) editor_.clear(member(object(), "status"));
    return slot_;
  }

 private:
  bool has(KindTrait trait) const { return rules_ != nullptr && (rules_->traits & trait) != 0; }

  // The times that the server would take from its clock are left out, where Go would write null.
  void hide_clock(View encoded) {
    const auto hide = [&](View time) {
      if (time.raw().is(Value::Kind::Null)) editor_.clear(time);
    };
    hide(metadata_of(encoded).creation_timestamp());
    const View status = member(encoded, "status");
    if (!status.raw().is(Value::Kind::Record)) return;
    for (const Value& condition : member(status, "conditions").raw().items())
      hide(member(View(&condition), "lastTransitionTime"));
  }

  void convert_to(schema::TypeId type, void (*finish)(Editor&, View, View)) {
    const auto original = editor_.scratch<View>(slot_);
    slot_ = convert(editor_, slot_, type);
    if (finish != nullptr) finish(editor_, original, object());
  }

  void replace_status(View previous) {
    const View status = member(object(), "status");
    if (previous.is_set()) {
      editor_.copy(status, member(previous, "status"));
    } else if (status.is_set()) {
      // A pod's class is all that a client's status can carry into a create; the pod's own preparation decides on it.
      const Value qos_class = member(status, "qosClass").raw();
      editor_.put(status, editor_.zero_record(status.raw().type()));
      if (!qos_class.is_absent()) editor_.put(member(status, "qosClass"), qos_class);
    }
  }

  void count_generation(ObjectMeta metadata, View previous) {
    if (!previous.is_set()) {
      editor_.set_number(metadata.generation(), 1);
    } else if (const int64_t before = metadata_of(previous).generation().value();
               before != INT64_MAX && !same(member(object(), "spec"), member(previous, "spec"))) {
      editor_.set_number(metadata.generation(), before + 1);
    }
  }

  const Catalog& catalog_;
  Subject subject_;
  Checker checker_;
  Editor editor_;
  Value& slot_;
  const Conversion* conversion_;
  const KindRules* rules_;
};

// Unset if the previous object could not exist.
View stored_previous(const Request& request, const schema::Kind& kind, schema::TypeId hub) {
  if (!request.previous.object->value.is(Value::Kind::Record)) return {};
  View stored;
  if (request.previous_is_stored()) {
    stored = View(&load_built_in(request.catalog, request.arena, request.previous));
  } else {
    Passage passage(request.catalog, request.previous, request.checker(request.previous, false));
    passage.decode(false);
    if (passage.is_valid()) passage.admit(kind, View());
    if (!passage.is_valid()) return {};
    passage.store();
    stored = passage.object();
  }
  return stored.raw().type() == hub ? stored : View();
}

}  // namespace

Value judge_built_in(const Request& request, const schema::Kind& kind) {
  Passage passage(request.catalog, request.subject, request.checker(request.subject, true));
  passage.decode(false);
  if (!passage.is_valid()) return {};
  View previous;
  if (request.previous) {
    const Conversion* conversion = request.catalog.plan(kind.type).conversion;
    previous = stored_previous(request, kind, conversion != nullptr ? conversion->hub : kind.type);
    if (!previous.is_set()) warn_of_invalid_previous(passage.checker());
  }
  passage.admit(kind, previous);
  return request.wants_stored && passage.is_valid() ? passage.response(kind) : Value();
}

const Value& load_built_in(const Catalog& catalog, Arena& arena, Subject subject) {
  Passage passage(catalog, subject,
                  Checker(catalog.release(), catalog.gates(), arena, *subject.document, *subject.object, nullptr));
  passage.decode(true);
  passage.default_and_convert({});
  const schema::Kind* kind = schema::find_kind(subject.object->api_version, subject.object->kind);
  if (const ObjectMeta metadata = metadata_of(passage.object()); kind != nullptr && metadata.is_set()) {
    Editor editor(passage.checker());
    if (kind->namespaced) {
      editor.default_text(metadata.namespace_(), kDefaultNamespace);
    } else {
      editor.clear(metadata.namespace_());
    }
  }
  return *passage.object().slot();
}

void check_structure(const Request& request) {
  Passage(request.catalog, request.subject, request.checker(request.subject, true)).decode(false);
}

}  // namespace kubelith
