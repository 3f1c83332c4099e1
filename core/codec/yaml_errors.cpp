#include "core/codec/yaml_errors.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith {
namespace {

constexpr size_t kNone = std::string_view::npos;

std::string_view line_at(std::string_view text, Position start, uint32_t line) {
  if (line < start.line) return {};
  for (uint32_t current = start.line; current < line; ++current) {
    const size_t end = text.find('\n');
    if (end == kNone) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

// The character, or its first byte, in a column of a line.
char character_at(std::string_view line, uint32_t column) {
  for (const char c : line) {
    if ((c & 0xc0) != 0x80 && --column == 0) return c;
  }
  return '\0';
}

size_t valid_utf8_prefix(std::string_view text) {
  for (size_t next = 0; next < text.size();) {
    const size_t at = next;
    if (next_character(text, next) == U'\uFFFD' && next == at + 1) return at;
  }
  return text.size();
}

struct Advice {
  std::string_view problem;  // the start of libyaml's description
  std::string_view message;
  bool blames_context = false;
};

constexpr Advice kAdvice[] = {
    {"mapping values are not allowed",
     "a key cannot start here; quote a value that has \": \" in it, or line this key up with the one above"},
    {"did not find expected key",
     "expected a key here; line it up with the other keys of its map, or quote the whole value"},
    {"did not find expected '-' indicator", "expected a list item here; line it up with the other items of its list"},
    {"block sequence entries are not allowed", "a list cannot start here; put each item on a line of its own"},
    {"could not find expected ':'", "expected a key, a colon and a space; indent this line if it continues a value",
     true},
    {"found unexpected end of stream", "this quoted string is never closed", true},
    {"found unexpected document indicator", "this quoted string is not closed before its document ends", true},
    {"did not find expected ',' or ']'", "this [ is not closed, or a comma is missing between its items", true},
    {"did not find expected ',' or '}'", "this { is not closed, or a comma is missing between its members", true},
    {"did not find expected node content",
     "a value is missing; look for a [ or { that is not closed, or a stray comma"},
    {"found unknown escape character", "unknown escape; write \\\\ for a backslash, or use single quotes"},
    {"found invalid Unicode character escape",
     "this escape is not a character; write one above U+FFFF as \\U and eight digits"},
    {"did not find expected alphabetic or numeric",
     "the name of an anchor or alias has only letters, digits, - and _; quote a value that starts with * or &", true},
    {"found character that cannot start any token", "a value that starts with this character must be quoted"},
    {"did not find expected comment or line break", "the text of a | or > block starts on the next line"},
    {"did not find expected <document start>", "expected a line with ---; kubectl takes no %YAML or %TAG directive"},
};

}  // namespace

ReadError yaml_syntax_error(std::string_view text, Position start, const YamlProblem& problem) {
  const std::string_view line = line_at(text, start, problem.position.line);
  if (problem.description.starts_with("found a tab") || character_at(line, problem.position.column) == '\t') {
    return {"yaml-syntax", problem.position, "YAML is indented with spaces; replace this tab"};
  }
  for (const Position suspect : {problem.context, problem.position}) {
    const std::string_view written = line_at(text, start, suspect.line);
    if (written.starts_with("<<<<<<< ") || written.starts_with("=======") || written.starts_with(">>>>>>> ")) {
      return {"yaml-syntax", {suspect.line, 1}, "this is the marker of a merge conflict; resolve the conflict"};
    }
    if (written.starts_with("```")) {
      return {"yaml-syntax", {suspect.line, 1}, "this is the fence of a Markdown code block; remove the line"};
    }
    if (without_indent(written).starts_with("\u00A0")) {
      return {"yaml-syntax", {suspect.line, 1}, "this line is indented with no-break spaces; use plain ones"};
    }
  }
  // The parser notices a colon with no plain space after it, or a line of //, only on a later line.
  for (uint32_t back = 0; back < 3 && back < problem.position.line; ++back) {
    const uint32_t number = problem.position.line - back;
    const std::string_view written = line_at(text, start, number);
    if (const size_t colon = written.find(":\u00A0"); colon != kNone) {
      return {"yaml-syntax", Position{number, 2}.after(written.substr(0, colon)),
              "this is a no-break space; use a plain one"};
    }
    if (without_indent(written).starts_with("//")) {
      return {"yaml-syntax", {number, 1}, "neither JSON nor YAML has // comments; remove this one"};
    }
  }
  for (const Advice& advice : kAdvice) {
    if (!problem.description.starts_with(advice.problem)) continue;
    return {"yaml-syntax", advice.blames_context ? problem.context : problem.position, std::string(advice.message)};
  }
  return {"yaml-syntax", problem.position, concat("not valid YAML: ", problem.description)};
}

ReadError bad_character(std::string_view text, Position start, size_t offset) {
  constexpr size_t kLongestCharacter = 4;
  const size_t valid = valid_utf8_prefix(text.substr(0, offset + kLongestCharacter));
  if (valid <= offset) {
    return {"encoding", start.after(text.substr(0, valid)), "this byte is not valid UTF-8; save the file as UTF-8"};
  }
  return {"encoding", start.after(text.substr(0, offset)),
          text[offset] == '\0'
              ? "found a zero byte: the file is binary, or UTF-16 without its byte order mark; save it as UTF-8"
              : "YAML cannot hold this control character; remove it, or write it as an escape in double quotes"};
}

void refuse_if_template(std::string_view text, Position start, Position position) {
  const std::string_view line = line_at(text, start, position.line);
  const size_t action = line.find("{{");
  if (action == kNone) return;
  // Braces in a quoted string or a comment are text, unless they hold quotes of their own, as Helm's often do.
  const std::string_view before = line.substr(0, action);
  const std::string_view inside = line.substr(action, line.find("}}", action) - action);
  if (before.find_first_of("\"'#") != kNone && inside.find('"') == kNone) return;
  throw ReadError(
      "helm-template", Position{position.line, 1}.after(before),
      "this is a template, not YAML yet; render it first, as in `helm template CHART | kubelith validate -`");
}

}  // namespace kubelith
