#include "cli/lsp/fields.h"

#include <utility>

#include "cli/explain.h"
#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

std::optional<Object> ask_explain(const Validator& validator, const std::string& path, const std::string& api_version,
                                  const std::string& descriptions, int depth) {
  kl_document* answer = nullptr;
  kl_validator_explain(validator.handle(), path.c_str(), api_version.empty() ? nullptr : api_version.c_str(),
                       descriptions.c_str(), depth, &answer, nullptr);
  return answer != nullptr ? std::optional(Object(answer)) : std::nullopt;
}

Value field_named(Value object, std::string_view name) {
  for (const Value field : object["fields"].items()) {
    if (field["name"].text() == name) return field;
  }
  return {};
}

}  // namespace

size_t object_around(const Outline& outline, size_t node) {
  size_t item = Outline::kNone;
  size_t top = node;
  for (; outline[node].kind != Outline::Node::Document; node = outline[node].parent) item = std::exchange(top, node);
  const bool is_in_list = item != Outline::kNone && item != top && outline.unquoted(outline[top].key) == "items" &&
                          outline.value_of(node, "kind").ends_with("List");
  return is_in_list ? item : node;
}

std::optional<Explained> explain_node(const Validator& validator, const Outline& outline, size_t node, int depth) {
  const size_t object = object_around(outline, node);
  const std::string api_version(outline.value_of(object, "apiVersion"));
  std::string path(outline.value_of(object, "kind"));
  const std::optional<Object> whole = ask_explain(validator, path, api_version, "", -1);
  if (!whole) return std::nullopt;

  std::vector<size_t> steps;
  for (; node != object; node = outline[node].parent) steps.push_back(node);
  Value field = whole->value()["field"];
  size_t passed_items = 0;
  std::map<std::string_view, Value> types;  // to go on through one that holds itself
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const bool is_item = outline[*step].kind == Outline::Node::Item;
    if (field["type"].text() == (is_item ? "list" : "map")) {
      field = field["items"];
      ++passed_items;
      continue;
    }
    const std::string_view name = outline.unquoted(outline[*step].key);
    const Value first_of_type = types.try_emplace(field["typeName"].text(), field).first->second;
    field = field_named(field["fields"].items().empty() ? first_of_type : field, name);
    if (is_item || !field.is_map()) return std::nullopt;
    path += concat('.', name);
    passed_items = 0;
  }

  std::optional<Object> answer = ask_explain(validator, path, api_version, installed_python_client(), depth);
  if (!answer) return std::nullopt;
  for (field = answer->value()["field"]; passed_items > 0; --passed_items) field = field["items"];
  return Explained{std::move(*answer), field};
}

}  // namespace kubelith::cli::lsp
