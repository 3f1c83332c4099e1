#include "core/api/describing/json_path.h"

#include <string>

#include "core/api/json.h"
#include "core/base/text.h"

namespace kubelith::api {
namespace {

std::string_view unquoted(std::string_view text) {
  text = trim_space(text);
  const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// `test` is such as `@.type=="Ready"`, or a path alone, which must lead somewhere.
bool passes_filter(Value item, std::string_view test) {
  const size_t sign = std::min(test.find("=="), test.find("!="));
  std::string_view path = trim_space(test.substr(0, sign));
  if (!take_char(path, '@') || path.find('?') != std::string_view::npos) return false;
  const std::vector<Value> found = select_path(item, path);
  if (found.empty() || sign == std::string_view::npos) return !found.empty();
  return (plain_text(found[0]) == unquoted(test.substr(sign + 2))) == (test[sign] == '=');
}

void select_member(Value from, std::string_view name, std::vector<Value>& out) {
  if (name == "*") {
    from.for_each_member([&](std::string_view /*key*/, Value member) { out.push_back(member); });
    out.insert(out.end(), from.items().begin(), from.items().end());
  } else if (const Value member = from.get(name); !member.is_absent()) {
    out.push_back(member);
  }
}

// `inside` stands between brackets.
void select_items(Value from, std::string_view inside, std::vector<Value>& out) {
  const std::span<Value> items = from.items();
  const auto count = static_cast<int64_t>(items.size());
  if (inside.starts_with("?(") && inside.ends_with(')')) {
    for (const Value item : items) {
      if (passes_filter(item, inside.substr(2, inside.size() - 3))) out.push_back(item);
    }
  } else if (const std::optional<int64_t> index = parse_int64(inside.substr(0, inside.find(':')))) {
    const int64_t position = *index < 0 ? *index + count : *index;
    if (position >= 0 && position < count) out.push_back(items[position]);
  } else {
    select_member(from, inside.starts_with(':') ? "*" : unquoted(inside), out);
  }
}

}  // namespace

std::string plain_text(Value value) {
  return value.is(Value::Kind::String) ? std::string(value.as_string()) : Json(value).text();
}

std::vector<Value> select_path(Value root, std::string_view path) {
  std::vector<Value> selected{root};
  while (!path.empty() && !selected.empty()) {
    std::vector<Value> next;
    if (take_char(path, '[')) {
      const size_t end = path.starts_with("?(") ? path.find(")]") + 1 : path.find(']');
      if (end == 0 || end == std::string_view::npos) return {};
      for (const Value one : selected) select_items(one, path.substr(0, end), next);
      path.remove_prefix(end + 1);
    } else if (take_char(path, '.')) {
      std::string name;
      for (; !path.empty() && path[0] != '.' && path[0] != '['; path.remove_prefix(1)) {
        if (path[0] == '\\' && path.size() > 1) path.remove_prefix(1);
        name += path[0];
      }
      if (name.empty()) continue;
      for (const Value one : selected) select_member(one, name, next);
    } else {
      return {};
    }
    selected = std::move(next);
  }
  return selected;
}

}  // namespace kubelith::api
