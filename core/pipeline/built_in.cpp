#include "core/pipeline/built_in.h"

#include "core/groups/declared/declared.h"
#include "core/groups/status.h"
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

View object_of(const Passage* passage) { return passage != nullptr ? passage->object() : View(); }

void convert_in_place(Editor& editor, Value& object, schema::TypeId type, void (*finish)(Editor&, View, View)) {
  const auto original = editor.scratch<View>(object);
  object = convert(editor, object, type);
  if (finish != nullptr) finish(editor, original, View(&object));
}

void default_into_hub(Editor& editor, const Catalog& catalog, Value& object, DefaultingSteps steps) {
  if (const Conversion* conversion = catalog.plan(object.type()).conversion) {
    if (!conversion->defaults_of_hub) apply_defaults(editor, catalog, object);
    convert_in_place(editor, object, conversion->hub, conversion->to_hub);
    steps.apply_defaults = conversion->defaults_of_hub;
  }
  apply_defaults(editor, catalog, object, steps);
}

Value decode_written(const Catalog& catalog, Checker& checker, Subject subject, const Value& written,
                     schema::TypeId type, bool as_stored, bool wraps_integers = false) {
  checker.set_root(&written);
  // Only the subject's own strings can be told apart by where they stand in its text.
  const std::string_view source = &written == &subject.object->value ? subject.document->source.json : "";
  return decode(checker, catalog, written, type, {subject.document->mode, source, as_stored, wraps_integers});
}

// The times that the server would take from its clock are left out, where Go would write null.
void hide_clock(Editor& editor, View encoded) {
  const auto hide = [&](View time) {
    if (time.raw().is(Value::Kind::Null)) editor.clear(time);
  };
  hide(metadata_of(encoded).creation_timestamp());
  const View status = member(encoded, "status");
  if (!status.raw().is(Value::Kind::Record)) return;
  for (const Value& condition : member(status, "conditions").raw().items())
    hide(member(View(&condition), "lastTransitionTime"));
}

bool is_merged_by_type(const Request& request) {
  return request.method == Method::ServerSideApply || request.method == Method::StrategicMergePatch ||
         (request.method == Method::Apply && request.previous);
}

class BuiltInPassage final : public Passage {
 public:
  BuiltInPassage(const Exchange& exchange, const ServedKind& kind)
      : Passage(exchange, kind),
        conversion_(catalog_.plan(kind.built_in->type).conversion),
        rules_(catalog_.plan(catalog_.hub_of(kind.built_in->type)).rules),
        is_merged_by_type_(is_merged_by_type(exchange.request)) {}

  ObjectMeta metadata() const override { return metadata_of(object()); }
  bool is_ever_stored() const override { return !has(kNeverStored); }

  void decode(const Value& written, bool as_stored) override {
    object_ =
        decode_written(catalog_, checker_, subject_, written, kind_.built_in->type, as_stored, is_merged_by_type_);
    checker_.set_root(&object_);
    has_defaults_ = false;
  }

  void apply_defaults() override {
    if (!std::exchange(has_defaults_, true)) default_into_hub(editor_, catalog_, object_, {});
  }

  bool prepare(const Passage* previous) override {
    const View before = object_of(previous);
    // The status is emptied before the walk, so that nothing in it is defaulted, or dropped with a warning.
    if (has(kStatusSubresource)) empty_status();
    const bool lacks_defaults = !std::exchange(has_defaults_, true);
    default_into_hub(editor_, catalog_, object_,
                     {.apply_defaults = lacks_defaults, .drop_gated_fields = true, .previous = before.raw()});
    if (has_stored_metadata()) prepare_stored_metadata(editor_, metadata(), metadata_of(before), choices_);
    if (has(kStatusSubresource) && before.is_set()) editor_.copy(member(object(), "status"), member(before, "status"));
    if (has(kStatusSubresource) && !before.is_set()) empty_status();
    if (rules_ == nullptr) return true;

    const size_t errors = checker_.error_count();
    rules_->prepare(editor_, object(), before);
    if (checker_.error_count() > errors) return false;
    if (choices_ != nullptr && !before.is_set()) date_conditions();
    if (has(kGenerationOfSpec)) count_generation(before);
    return true;
  }

  void check(const Passage* previous) override {
    const View before = object_of(previous);
    DeclaredErrors declared(checker_, object(), before);
    if (rules_ != nullptr) {
      rules_->check(checker_, object(), before);
    } else {
      checker_.warn(
          object(), "advice-no-rules"_rule,
          concat("kubelith has no rules for ", kind_.name, ", so only its structure and metadata were checked"));
    }
    if (has_stored_metadata()) check_common_metadata(checker_, metadata(), metadata_of(before), kind_.scope);
    declared.report_the_rest();
  }

  bool write_subresource(std::string_view name, const Passage& previous) override {
    const View before = previous.object();
    const bool lacks_defaults = !std::exchange(has_defaults_, true);
    default_into_hub(editor_, catalog_, object_,
                     {.apply_defaults = lacks_defaults, .drop_gated_fields = true, .previous = before.raw()});
    const SubresourceRules* rules = find_subresource_rules(object_.type(), name);
    if (rules == nullptr) throw std::logic_error(concat("no rules for the ", name, " of ", kind_.name));
    prepare_stored_metadata(editor_, metadata(), previous.metadata(), choices_);
    const size_t errors = checker_.error_count();
    rules->prepare(editor_, object(), before);
    if (checker_.error_count() > errors) return false;
    if (rules->date != nullptr && choices_ != nullptr) rules->date(editor_, object(), choices_->now);
    DeclaredErrors declared(checker_, object(), before);
    rules->check(checker_, object(), before);
    check_common_metadata(checker_, metadata(), previous.metadata(), kind_.scope);
    declared.report_the_rest();
    return true;
  }

  void prepare_to_stand_in(std::string_view subresource) override {
    apply_defaults();
    const auto sent = editor_.scratch<View>(clone(arena(), object_));
    prepare(nullptr);
    const SubresourceRules* rules = find_subresource_rules(object_.type(), subresource);
    if (rules != nullptr && rules->presume != nullptr) rules->presume(editor_, sent, object());
  }

  // Reading it back applies the defaults again. It stays in the hub version, which every version's rules expect.
  void store(const ServedKind& /*wanted*/) override {
    object_ = kubelith::decode(checker_, catalog_, object_, object_.type(), {.as_stored = true});
    kubelith::apply_defaults(editor_, catalog_, object_);
  }

  void assume_stored(const ServedKind& /*wanted*/) override { apply_defaults(); }

  Value wire(const ServedKind& version) const override {
    Checker silent = checker_.silent();
    Editor editor(silent);
    Value& copy = Value::list(arena(), 1).items()[0] = object_;
    if (const schema::TypeId wanted = version.built_in->type; wanted != copy.type()) {
      copy = clone(arena(), copy);
      if (!has_defaults_) default_into_hub(editor, catalog_, copy, {});
      if (const Conversion* conversion = catalog_.plan(wanted).conversion) {
        convert_in_place(editor, copy, wanted, conversion->from_hub);
        if (!conversion->defaults_of_hub) kubelith::apply_defaults(editor, catalog_, copy);
      }
    }
    copy = encode(arena(), catalog_, copy, copy.type());
    editor.set_text(member(View(&copy), "apiVersion"), version.api_version);
    editor.set_text(member(View(&copy), "kind"), version.name);
    return copy;
  }

  Value response(const ServedKind& version) const override {
    Checker silent = checker_.silent();
    Editor editor(silent);
    const auto encoded = editor.scratch<View>(wire(version));
    hide_placeholders(editor, metadata_of(encoded));
    if (choices_ == nullptr) hide_clock(editor, encoded);
    // Only a cluster can answer a review.
    if (has(kNeverStored)) editor.clear(member(encoded, "status"));
    return encoded.raw();
  }

 private:
  bool has(KindTrait trait) const { return rules_ != nullptr && (rules_->traits & trait) != 0; }
  bool has_stored_metadata() const { return is_ever_stored() && metadata().is_set(); }

  void empty_status() {
    const View status = member(object(), "status");
    if (!status.is_set()) return;
    const Value sent = status.raw();
    editor_.put(status, editor_.zero_record(sent.type()));
    if (rules_->keep_sent_status != nullptr) rules_->keep_sent_status(editor_, View(&sent), status);
  }

  // Those that the server gives a new object.
  void date_conditions() {
    if (!has(kStatusSubresource)) return;
    for (const Value& condition : member(member(object(), "status"), "conditions").raw().items())
      editor_.default_text(member(View(&condition), "lastTransitionTime"), choices_->now);
  }

  void count_generation(View previous) {
    if (!previous.is_set()) {
      editor_.set_number(metadata().generation(), 1);
    } else if (const int64_t before = metadata_of(previous).generation().value();
               before != INT64_MAX && !same(member(object(), "spec"), member(previous, "spec"))) {
      editor_.set_number(metadata().generation(), before + 1);
    }
  }

  const Conversion* conversion_;
  const KindRules* rules_;
  bool is_merged_by_type_;
  bool has_defaults_ = false;
};

}  // namespace

ServedKind served_kind(const schema::Kind& kind) {
  return {kind.api_version, kind.name, kind.plural, kind.namespaced ? Scope::Namespaced : Scope::Cluster, &kind};
}

Passage& start_built_in(const Exchange& exchange, const ServedKind& kind) {
  return make_in<BuiltInPassage>(exchange.arena, exchange, kind);
}

const Value& load_built_in(const Catalog& catalog, Arena& arena, Subject subject) {
  Checker checker(catalog.release(), catalog.gates(), arena, *subject.document, *subject.object, nullptr);
  Editor editor(checker);
  const Value& written = subject.object->value;
  Value& loaded = Value::list(arena, 1).items()[0];
  loaded = decode_written(catalog, checker, subject, written, written.type(), true);
  default_into_hub(editor, catalog, loaded, {});
  const schema::Kind* kind = schema::find_kind(subject.object->api_version, subject.object->kind);
  if (const ObjectMeta metadata = metadata_of(View(&loaded)); kind != nullptr && metadata.is_set())
    prepare_namespace(editor, metadata, served_kind(*kind).scope, kDefaultNamespace);
  return loaded;
}

void check_structure(const Catalog& catalog, Checker& checker, Subject subject) {
  const Value& written = subject.object->value;
  checker.set_stage(stage::kDecoding);
  decode_written(catalog, checker, subject, written, written.type(), false);
}

}  // namespace kubelith
