#include "core/typed/explain.h"

#include <stdexcept>

#include "core/decide/answer.h"
#include "core/typed/descriptions.h"
#include "core/typed/outline.h"

namespace kubelith::typed {
namespace {

// In the order of Form.
constexpr std::string_view kFormNames[] = {"any",           "string",   "integer", "number", "boolean",
                                           "int-or-string", "quantity", "object",  "list",   "map"};

// The members of an object, without those that are empty or false.
class Members {
 public:
  explicit Members(Answer answer) : answer_(answer) {}

  void add(std::string_view key, Value value) {
    if (!value.is_absent()) entries_.push_back(answer_.entry(key, value));
  }
  void add_text(std::string_view key, std::string_view text) { add(key, text.empty() ? Value() : answer_.text(text)); }
  void add_flag(std::string_view key, bool flag) { add(key, flag ? Value::boolean(true) : Value()); }
  void add_list(std::string_view key, const std::vector<Value>& items) {
    add(key, items.empty() ? Value() : answer_.list(items));
  }
  Value value() const { return answer_.map(entries_); }

 private:
  Answer answer_;
  std::vector<Entry> entries_;
};

Value kind_as_value(Answer answer, const KnownKind& kind) {
  return answer.object({{"apiVersion", answer.text(kind.api_version)},
                        {"kind", answer.text(kind.name)},
                        {"snakeName", answer.text(snake_case(kind.name))},
                        {"plural", answer.text(kind.plural)},
                        {"namespaced", Value::boolean(kind.namespaced)},
                        {"custom", Value::boolean(kind.definition != nullptr)}});
}

void add_demands(Answer answer, Members& members, const Outline& outline) {
  members.add_flag("required", outline.required);
  members.add_flag("nullable", outline.nullable);
  members.add("default", outline.default_value);
  members.add_list("enum", outline.allowed_values);
  Members constraints(answer);
  for (const auto& [keyword, value] : outline.constraints) constraints.add(keyword, value);
  if (!outline.constraints.empty()) members.add("constraints", constraints.value());
  std::vector<Value> rules;
  for (const OutlineRule& source : outline.rules) {
    Members rule(answer);
    rule.add_text("rule", source.rule);
    rule.add_text("message", source.message);
    rules.push_back(rule.value());
  }
  members.add_list("rules", rules);
  members.add_text("gate", gate_name(outline.gate));
  if (!outline.releases) return;
  members.add_text("since", concat("1.", outline.releases->since));
  members.add_text("until", concat("1.", outline.releases->until));
}

// `owner` is the object that has `outline` as a field, if one does.
Value as_value(Answer answer, Descriptions& descriptions, const Outline& outline, const Outline* owner, int depth) {
  Members members(answer);
  if (owner != nullptr) members.add("name", answer.text(outline.name));
  members.add_text("snakeName", outline.snake_name);
  members.add_text("type", kFormNames[static_cast<size_t>(outline.form)]);
  members.add_text("format", outline.format);
  members.add_text("typeName", outline.type_name);
  add_demands(answer, members, outline);
  const bool is_described_elsewhere = outline.description.empty() && owner != nullptr && owner->is_built_in;
  members.add_text("description", is_described_elsewhere ? descriptions.of_field(owner->type_name, outline.name)
                                                         : outline.description);
  if (outline.is_built_in) members.add_text("typeDescription", descriptions.of_type(outline.type_name));
  members.add_flag("preservesUnknownFields", outline.preserves_unknown_fields);
  members.add_flag("recursive", outline.is_recursive);
  for (const Outline& items : outline.items)
    members.add("items", as_value(answer, descriptions, items, nullptr, depth));
  if (depth == 0) return members.value();
  std::vector<Value> fields;
  fields.reserve(outline.fields.size());
  for (const Outline& field : outline.fields)
    fields.push_back(as_value(answer, descriptions, field, &outline, std::max(depth - 1, -1)));
  members.add_list("fields", fields);
  return members.value();
}

// Takes a field's name off the front of `path`. A name may have dots in it, so the longest wins.
const Outline* take_field(const Outline& object, std::string_view& path) {
  const Outline* found = nullptr;
  size_t length = 0;
  for (const bool by_snake_name : {false, true}) {
    for (const Outline& field : object.fields) {
      const std::string_view name = by_snake_name ? field.snake_name : field.name;
      const bool fits = path.starts_with(name) &&
                        (path.size() == name.size() || path[name.size()] == '.' || path[name.size()] == '[');
      if (!fits || name.size() <= length) continue;
      found = &field;
      length = name.size();
    }
  }
  path.remove_prefix(length);
  // As in the field of a finding: "containers[0]", "labels[app]".
  while (path.starts_with('[') && path.find(']') != std::string_view::npos) path.remove_prefix(path.find(']') + 1);
  return found;
}

[[noreturn]] void refuse_field(const Validator& validator, const Outline& object, std::string_view walked,
                               std::string_view name) {
  std::string advice;
  if (object.is_built_in && schema::type(schema::find_type(object.type_name)).find_field(name) >= 0) {
    advice = concat(" in Kubernetes 1.", validator.catalog().release());
  } else {
    std::vector<std::string_view> names;
    names.reserve(object.fields.size());
    for (const Outline& field : object.fields) names.push_back(field.name);
    for (const std::string_view near : nearest(name, names)) advice = concat("; did you mean ", quote(near), '?');
  }
  throw std::invalid_argument(concat(walked, " has no field ", quote(name), advice));
}

}  // namespace

Value explain(Arena& arena, const Validator& validator, const Question& question) {
  std::string_view rest = question.path;
  const std::string_view kind_name = rest.substr(0, rest.find('.'));
  rest.remove_prefix(kind_name.size());
  const KnownKind kind = choose_kind(validator, kind_name, question.api_version);
  const Outline root = outline_of(arena, validator, kind);

  std::string path(kind.name);
  const Outline* field = &root;
  const Outline* owner = nullptr;
  std::map<std::string_view, const Outline*> passed;  // by type name, to go on through a recursive type
  while (!rest.empty() && rest != ".") {
    take_char(rest, '.');
    owner = passed.emplace(field->innermost().type_name, &field->innermost()).first->second;
    field = take_field(*owner, rest);
    if (field == nullptr) refuse_field(validator, *owner, path, rest.substr(0, rest.find('.')));
    path += concat('.', field->name);
  }

  const Answer answer(arena);
  Descriptions descriptions(question.descriptions);
  return answer.object({{"resource", kind_as_value(answer, kind)},
                        {"path", answer.text(path)},
                        {"field", as_value(answer, descriptions, *field, owner, question.depth)}});
}

Value list_kinds(Arena& arena, const Validator& validator) {
  const Answer answer(arena);
  std::vector<Value> kinds;
  for (const KnownKind& kind : known_kinds(validator)) {
    if (kind.definition != nullptr || !kind.plural.empty()) kinds.push_back(kind_as_value(answer, kind));
  }
  return answer.object({{"kinds", answer.list(kinds)}});
}

}  // namespace kubelith::typed
