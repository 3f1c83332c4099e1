#include "core/crd/field_path.h"

#include <algorithm>
#include <optional>

#include "core/base/text.h"
#include "core/crd/trail.h"

namespace kubelith::crd {
namespace {

// One of `.`, `[` and `]`, a quoted string with its quotes, or a name. Empty at the end.
std::string_view take_token(std::string_view& rest) {
  size_t size = std::clamp<size_t>(rest.find_first_of(".[]"), 1, std::max<size_t>(rest.size(), 1));
  if (rest.starts_with('\'')) {
    size = 1;
    while (size < rest.size() && (rest[size] != '\'' || rest[size - 1] == '\\')) ++size;
    ++size;
  }
  const std::string_view token = rest.substr(0, size);
  rest.remove_prefix(token.size());
  return token;
}

std::optional<std::string> unquote(std::string_view token) {
  constexpr std::string_view kEscapes = "abfnrtv'\\";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v'\\";
  if (token.size() < 2 || token.front() != '\'' || token.back() != '\'') return std::nullopt;
  std::string name;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    if (token[i] != '\\' || i + 2 == token.size()) {
      name += token[i];
      continue;
    }
    const size_t escape = kEscapes.find(token[++i]);
    if (escape == std::string_view::npos) return std::nullopt;
    name += kMeanings[escape];
  }
  return name;
}

std::optional<std::string> take_step(std::string_view& rest, Brackets brackets) {
  const std::string_view opening = take_token(rest);
  if (opening == "." && !rest.empty()) return std::string(take_token(rest));
  if (opening != "[" || brackets == Brackets::Refused) return std::nullopt;
  std::optional<std::string> name = unquote(take_token(rest));
  return take_token(rest) == "]" ? name : std::nullopt;
}

}  // namespace

FieldPath resolve_field_path(std::string_view path, apiextensions::v1::JSONSchemaProps schema, Brackets brackets) {
  FieldPath result{.target = schema};
  while (!path.empty()) {
    const std::optional<std::string> name = take_step(path, brackets);
    if (!name) {
      return {.problem = brackets == Brackets::Allowed ? "write each step as .name or ['name'], with no list indexes"
                                                       : "write each step as .name, with no brackets"};
    }
    if (result.text.empty()) result.first_step = *name;
    if (result.target.properties().contains(*name)) {
      result.text = child_path(result.text, *name);
      result.target = result.target.properties()[*name];
    } else if (result.target.properties().empty() && result.target.additional_properties().is_set()) {
      result.text += concat('[', *name, ']');
      result.target = result.target.additional_properties().record();
    } else {
      return {.problem = concat("the schema has no field ", quote(*name), " there")};
    }
  }
  return result;
}

}  // namespace kubelith::crd
