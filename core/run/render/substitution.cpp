#include "core/run/render/substitution.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::render {
namespace {

constexpr size_t kMostNestedDefaults = 8;

std::string expand(std::string_view text, const Variables& variables, size_t depth);

// ":OFFSET" or ":OFFSET:LENGTH".
std::optional<std::string> substring(const std::string& value, std::string_view operation) {
  const std::vector<std::string_view> parts = split(operation.substr(1), ':');
  const int64_t offset = parse_int64(parts.front()).value_or(-1);
  const int64_t length = parts.size() == 1 ? INT64_MAX : parse_int64(parts.back()).value_or(-1);
  if (parts.size() > 2 || offset < 0 || length < 0) return std::nullopt;
  return value.substr(std::min(static_cast<size_t>(offset), value.size()), static_cast<size_t>(length));
}

// "/OLD/NEW" for the first, or "//OLD/NEW" for all.
std::optional<std::string> replaced(std::string_view value, std::string_view operation) {
  const bool is_everywhere = operation.starts_with("//");
  const std::vector<std::string_view> parts = split(operation.substr(is_everywhere ? 2 : 1), '/');
  if (parts.size() != 2 || parts[0].empty()) return std::nullopt;
  std::string text;
  for (size_t at = value.find(parts[0]); at != std::string_view::npos;
       at = is_everywhere ? value.find(parts[0]) : std::string_view::npos) {
    text += concat(value.substr(0, at), parts[1]);
    value.remove_prefix(at + parts[0].size());
  }
  return text.append(value);
}

// Of what stands between the braces. Nothing if it cannot be known.
std::optional<std::string> value_of(std::string_view reference, const Variables& variables, size_t depth) {
  const auto is_in_name = [](char c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '_'; };
  const std::string_view name(reference.begin(), std::find_if_not(reference.begin(), reference.end(), is_in_name));
  const std::string_view operation = reference.substr(name.size());
  const auto found = variables.values.find(name);
  const bool is_defined = found != variables.values.end();
  if (name.empty() || (is_defined ? !found->second : variables.has_unknown_names)) return std::nullopt;
  std::string value = is_defined ? found->second.value_or("") : "";
  std::erase(value, '\n');
  if (operation.empty()) return value;
  for (const std::string_view mark : {":=", ":-", "="}) {
    if (operation.starts_with(mark))
      return value.empty() ? expand(operation.substr(mark.size()), variables, depth + 1) : value;
  }
  if (operation.starts_with(':')) return substring(value, operation);
  return operation.starts_with('/') ? replaced(value, operation) : std::nullopt;
}

// Where the reference at the start of `text` is closed, on its own line.
size_t closing_brace(std::string_view text) {
  size_t open = 0;
  for (size_t i = 1; i < text.size() && text[i] != '\n'; ++i) {
    if (text[i] == '{' && text[i - 1] == '$') ++open;
    if (text[i] == '}' && --open == 0) return i;
  }
  return std::string_view::npos;
}

std::string expand(std::string_view text, const Variables& variables, size_t depth) {
  std::string expanded;
  for (size_t at = text.find('$'); at != std::string_view::npos && depth < kMostNestedDefaults; at = text.find('$')) {
    expanded += text.substr(0, at);
    text.remove_prefix(at);
    size_t taken = text.starts_with("$$") ? 2 : 1;
    if (!text.starts_with("${")) {
      expanded += '$';
    } else if (const size_t end = closing_brace(text); end != std::string_view::npos) {
      taken = end + 1;
      expanded += value_of(text.substr(2, end - 2), variables, depth).value_or(std::string(text.substr(0, taken)));
    } else {
      taken = std::min(text.find('\n'), text.size());
      expanded += text.substr(0, taken);
    }
    text.remove_prefix(taken);
  }
  return expanded.append(text);
}

}  // namespace

std::string substituted(std::string_view documents, const Variables& variables) {
  // kustomize writes a label or an annotation of the object itself at this depth.
  constexpr std::string_view kDisabled = "\n    kustomize.toolkit.fluxcd.io/substitute: disabled\n";
  std::string text;
  while (!documents.empty()) {
    const size_t end = documents.find("\n---\n");
    const std::string_view document = documents.substr(0, end == std::string_view::npos ? end : end + 1);
    text += document.find(kDisabled) == std::string_view::npos ? expand(document, variables, 0) : std::string(document);
    documents.remove_prefix(document.size());
  }
  return text;
}

}  // namespace kubelith::render
