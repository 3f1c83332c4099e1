#include "core/typed/outline.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "core/codec/json_reader.h"
#include "core/pipeline/defaults.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/served.h"
#include "core/schema/field_notes.h"

namespace kubelith::typed {
namespace {

using apiextensions::v1::JSONSchemaProps;
using schema::Shape;

constexpr size_t kLongestTypeName = 160;

constexpr std::string_view kConstraintKeywords[] = {"minimum",
                                                    "exclusiveMinimum",
                                                    "maximum",
                                                    "exclusiveMaximum",
                                                    "multipleOf",
                                                    "minLength",
                                                    "maxLength",
                                                    "pattern",
                                                    "minItems",
                                                    "maxItems",
                                                    "minProperties",
                                                    "maxProperties",
                                                    "allOf",
                                                    "anyOf",
                                                    "oneOf",
                                                    "not",
                                                    "x-kubernetes-list-type",
                                                    "x-kubernetes-list-map-keys",
                                                    "x-kubernetes-map-type",
                                                    "x-kubernetes-embedded-resource"};

struct Scalar {
  Shape shape;
  Form form;
  std::string_view format;
};

constexpr Scalar kScalars[] = {
    {Shape::String, Form::String, ""},           {Shape::Bool, Form::Boolean, ""},
    {Shape::Int32, Form::Integer, "int32"},      {Shape::Int64, Form::Integer, "int64"},
    {Shape::Double, Form::Number, "double"},     {Shape::Bytes, Form::String, "byte"},
    {Shape::Quantity, Form::Quantity, ""},       {Shape::IntOrString, Form::IntOrString, ""},
    {Shape::Time, Form::String, "date-time"},    {Shape::MicroTime, Form::String, "date-time"},
    {Shape::Duration, Form::String, "duration"},
};

void name_fields(Outline& object) {
  std::vector<std::string_view> json_names;
  json_names.reserve(object.fields.size());
  for (const Outline& field : object.fields) json_names.push_back(field.name);
  std::vector<std::string> names = distinct_names(json_names, snake_case);
  for (size_t i = 0; i < names.size(); ++i) object.fields[i].snake_name = std::move(names[i]);
}

bool is_fixed_default(std::string_view field, Value value) {
  // These follow from a neighbour: an image's tag, or a port.
  if (field == "imagePullPolicy" || field == "pullPolicy" || field == "targetPort") return false;
  return value.is(Value::Kind::String) || value.is(Value::Kind::Int) || value.is(Value::Kind::Bool);
}

class BuiltInOutliner {
 public:
  BuiltInOutliner(Arena& arena, const Catalog& catalog) : arena_(arena), catalog_(catalog) {}

  // `filled` is what the defaults of the record around it put in its place, if anything.
  void fill(Outline& out, schema::TypeId id, Value filled = {}) {
    const schema::Type& type = schema::type(id);
    if (type.shape == Shape::Record) return fill_record(out, id, filled.is_absent() ? defaulted(id) : filled);
    if (type.shape == Shape::List || type.shape == Shape::Map) {
      out.form = type.shape == Shape::List ? Form::List : Form::Map;
      return fill(out.items.emplace_back(), type.element);
    }
    for (const Scalar& scalar : kScalars) {
      if (scalar.shape != type.shape) continue;
      out.form = scalar.form;
      out.format = scalar.format;
    }
  }

 private:
  // Most defaults are in code and have no marker, so they are found by applying them to an empty record.
  Value defaulted(schema::TypeId id) {
    Checker checker(catalog_.release(), catalog_.gates(), arena_, no_document_, no_object_, nullptr);
    Editor editor(checker);
    const Value record = editor.zero_record(id);
    apply_defaults(editor, catalog_, record);
    return record;
  }

  void fill_record(Outline& out, schema::TypeId id, Value filled) {
    const schema::Type& type = schema::type(id);
    out.form = Form::Object;
    out.type_name = type.name;
    out.is_built_in = true;
    out.is_recursive = std::find(open_.begin(), open_.end(), id) != open_.end();
    if (out.is_recursive) return;
    open_.push_back(id);
    for (size_t position = 0; position < type.field_count; ++position) {
      const schema::Field& source = type.fields()[position];
      if (!source.releases.contains(catalog_.release())) continue;
      Outline& field = out.fields.emplace_back();
      const Value value = filled.fields()[position];
      fill(field, source.type, value);
      field.name = source.name;
      field.required = schema::is_required(id, position, catalog_.release());
      field.gate = Catalog::gate_of(id, position);
      field.releases = source.releases;
      if (is_fixed_default(source.name, value)) field.default_value = value;
      if (source.default_json != nullptr) field.default_value = read_json(arena_, source.default_json);
      add_notes(field, id, position);
    }
    open_.pop_back();
    name_fields(out);
  }

  void add_notes(Outline& field, schema::TypeId id, size_t position) {
    auto note = std::partition_point(schema::kFieldNotes.begin(), schema::kFieldNotes.end(),
                                     [&](const schema::FieldNote& other) {
                                       return other.type < id || (other.type == id && other.field < position);
                                     });
    for (; note != schema::kFieldNotes.end() && note->type == id && note->field == position; ++note) {
      if (!note->releases.contains(catalog_.release())) continue;
      const std::string_view keyword = note->keyword;
      Value& value = parsed_[note->json];
      if (value.is_absent()) value = read_json(arena_, note->json);
      if (keyword == "enum") {
        (field.items.empty() ? field : field.items[0]).allowed_values.push_back(value);
      } else if (keyword == "rule") {
        field.rules.push_back({value.as_string(), ""});
      } else {
        field.constraints.emplace_back(keyword, value);
      }
    }
  }

  Arena& arena_;
  const Catalog& catalog_;
  Document no_document_;
  Object no_object_{};
  std::vector<schema::TypeId> open_;  // the records around the one being filled
  std::map<std::string_view, Value> parsed_;
};

class CustomOutliner {
 public:
  CustomOutliner(Arena& arena, const Validator& validator, UniqueNames& names)
      : catalog_(validator.catalog()), built_in_(arena, catalog_), names_(names) {}

  // `name` is already taken for it.
  Outline of_kind(const KnownKind& kind, const std::string& name) {
    const Definition::Decoded& crd = kind.definition->decoded(catalog_);
    if (!crd.problem.empty()) throw std::invalid_argument(crd.problem);
    const CompiledVersion* version = kind.definition->version(catalog_, kind.version());
    if (version == nullptr) throw std::invalid_argument(concat(kind.definition->place(), ": its group is not valid"));
    if (!version->schema) throw std::invalid_argument(version->problem);

    const JSONSchemaProps source = version->schema->root().source;
    preserves_everywhere_ = crd.spec.preserve_unknown_fields().value();
    Outline root;
    root.type_name = kind_name_ = name;
    read_keywords(root, source);
    fill_object(root, source, true);
    return root;
  }

  // What the server answers when it is asked for all objects of a kind.
  Outline list_of(const std::string& item_name) {
    Outline list{.form = Form::Object, .type_name = names_.take(item_name + "List")};
    add_resource_members(list, JSONSchemaProps(), "meta/v1.ListMeta");
    Outline& items = list.fields.emplace_back(Outline{.name = "items", .form = Form::List, .required = true});
    items.items.push_back({.form = Form::Object, .type_name = item_name, .is_recursive = true});
    name_fields(list);
    return list;
  }

 private:
  static void read_keywords(Outline& out, JSONSchemaProps source) {
    out.format = source.format();
    out.description = source.description();
    out.nullable = source.nullable().value();
    out.default_value = source.default_().raw();
    for (const View allowed : source.enum_()) out.allowed_values.push_back(allowed.raw());
    for (const auto rule : source.x_kubernetes_validations()) out.rules.push_back({rule.rule(), rule.message()});
    for (const std::string_view keyword : kConstraintKeywords) {
      // That `anyOf` only spells out the two types.
      if (keyword == "anyOf" && source.x_kubernetes_int_or_string().value()) continue;
      if (const Value value = source.raw().get(keyword); !value.is_absent())
        out.constraints.emplace_back(keyword, value);
    }
  }

  void fill(Outline& out, JSONSchemaProps source, const std::string& name) {
    read_keywords(out, source);
    const std::string_view type = source.type();
    const bool is_resource = source.x_kubernetes_embedded_resource().value();
    const auto additional = source.additional_properties();
    const bool is_open = preserves(source) || additional.record().is_set() || additional.alternative().value();
    if (source.x_kubernetes_int_or_string().value()) {
      out.form = Form::IntOrString;
    } else if (type == "array") {
      out.form = Form::List;
      fill(out.items.emplace_back(), source.items().record(), name);
    } else if (type == "object" && source.properties().empty() && !is_resource && is_open) {
      out.form = Form::Map;
      fill(out.items.emplace_back(), additional.record(), name);
    } else if (type == "object") {
      out.type_name = names_.take(name);
      fill_object(out, source, is_resource);
    } else {
      out.form = type == "string"    ? Form::String
                 : type == "integer" ? Form::Integer
                 : type == "number"  ? Form::Number
                 : type == "boolean" ? Form::Boolean
                                     : Form::Any;
    }
  }

  void fill_object(Outline& out, JSONSchemaProps source, bool is_resource) {
    out.form = Form::Object;
    out.preserves_unknown_fields = preserves(source) || source.additional_properties().alternative().value();
    if (is_resource) add_resource_members(out, source, "meta/v1.ObjectMeta");
    for (const auto [key, property] : source.properties()) {
      if (is_resource && crd::is_resource_member(key)) continue;
      Outline& field = out.fields.emplace_back();
      field.name = key;
      const std::string own = pascal_case(key).substr(0, kLongestTypeName / 2);
      const std::string& parent = out.type_name.size() + own.size() > kLongestTypeName ? kind_name_ : out.type_name;
      fill(field, property, parent + own);
    }
    std::set<std::string_view> required;
    for (const String name : source.required()) required.insert(name);
    for (Outline& field : out.fields) field.required = required.contains(field.name);
    name_fields(out);
  }

  // The server knows these three, whatever the schema says of them.
  void add_resource_members(Outline& out, JSONSchemaProps source, std::string_view metadata_type) {
    for (const std::string_view name : {"apiVersion", "kind", "metadata"}) {
      Outline& field = out.fields.emplace_back();
      field.name = name;
      built_in_.fill(field, name == "metadata" ? schema::find_type(metadata_type) : scalar_type(Shape::String));
      read_keywords(field, source.properties()[name]);
      for (Outline& member : field.fields) {
        if (const JSONSchemaProps own = source.properties()[name].properties()[member.name]; own.is_set())
          read_keywords(member, own);
      }
    }
  }

  bool preserves(JSONSchemaProps source) const {
    return preserves_everywhere_ || source.x_kubernetes_preserve_unknown_fields().value();
  }

  const Catalog& catalog_;
  BuiltInOutliner built_in_;
  UniqueNames& names_;
  std::string kind_name_;
  bool preserves_everywhere_ = false;
};

std::string type_name_of(const KnownKind& kind) {
  const std::string name = (pascal_case(kind.version()) + pascal_case(kind.name)).substr(0, kLongestTypeName);
  return name.empty() || is_ascii_digit(name[0]) ? 'V' + name : name;
}

void gather_objects(const Outline& outline, std::vector<PlacedObject>& objects) {
  const Outline& object = outline.innermost();
  if (object.form != Form::Object || object.is_recursive) return;
  objects.push_back({&object, object.description.empty() ? outline.description : object.description});
  for (const Outline& field : object.fields) gather_objects(field, objects);
}

}  // namespace

Outline outline_of(Arena& arena, const Validator& validator, const KnownKind& kind) {
  if (kind.definition != nullptr) {
    UniqueNames names;
    return CustomOutliner(arena, validator, names).of_kind(kind, names.take(type_name_of(kind)));
  }
  Outline root;
  BuiltInOutliner(arena, validator.catalog()).fill(root, kind.built_in->type);
  root.releases = kind.built_in->releases;
  while (!is_served(*kind.built_in, root.releases->until)) --root.releases->until;
  return root;
}

std::vector<KindOutline> custom_outlines(Arena& arena, const Validator& validator, UniqueNames taken) {
  for (const auto& [key, definition] : validator.custom_resources().definitions()) {
    const Definition::Decoded& crd = definition->decoded(validator.catalog());
    if (!crd.problem.empty()) throw std::invalid_argument(crd.problem);
    for (const auto& [rule, message] : crd.warnings) {
      if (std::string_view(rule.id) == "advice-crd-conflict"_rule.id)
        throw std::invalid_argument(concat(message.substr(0, message.rfind(';')), "; give only one of them"));
    }
  }
  const std::vector<KnownKind> kinds = custom_kinds(validator);
  if (kinds.empty()) throw std::invalid_argument("there is no CustomResourceDefinition with a served version here");

  // Kinds take their names before any part of one does. The group leads only where two would clash.
  std::map<std::string, int> uses;
  for (const KnownKind& kind : kinds) ++uses[type_name_of(kind)];
  std::vector<std::string> names;
  for (const KnownKind& kind : kinds) {
    const std::string name = type_name_of(kind);
    const std::string group = pascal_case(snake_case(group_of(kind.api_version)));
    names.push_back(taken.take(uses[name] > 1 ? group + name : name));
  }
  CustomOutliner outliner(arena, validator, taken);
  std::vector<KindOutline> outlines;
  outlines.reserve(2 * kinds.size());
  for (size_t i = 0; i < kinds.size(); ++i) outlines.push_back({kinds[i], outliner.of_kind(kinds[i], names[i])});
  for (size_t i = 0; i < kinds.size(); ++i) {
    KnownKind list = kinds[i];
    const std::string_view given = list.definition->decoded(validator.catalog()).spec.names().list_kind();
    list.name = given.empty() ? arena.copy(concat(list.name, "List")) : given;
    list.plural = "";
    outlines.push_back({list, outliner.list_of(names[i])});
  }
  return outlines;
}

std::vector<PlacedObject> objects_in(const Outline& root) {
  std::vector<PlacedObject> objects;
  gather_objects(root, objects);
  return objects;
}

}  // namespace kubelith::typed
