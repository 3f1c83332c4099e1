#include "core/base/pattern.h"

#include <re2/re2.h>

#include "core/base/text.h"

namespace kubelith {
namespace {

// Go takes patterns that outgrow RE2's default of 8 MiB, such as \pL{1,1000}.
constexpr int64_t kMemoryBudget = int64_t{64} << 20;

re2::StringPiece piece(std::string_view text) { return {text.empty() ? "" : text.data(), text.size()}; }

// Go refuses \C (any byte), and takes (?<name>...), which older RE2 knows only as (?P<name>...).
std::optional<std::string> in_re2_syntax(std::string_view source) {
  std::string out;
  size_t class_start = source.npos;
  for (size_t i = 0; i < source.size();) {
    const std::string_view rest = source.substr(i);
    const bool in_class = class_start != source.npos;
    size_t size = rest[0] == '\\' ? 2 : 1;
    if (rest.starts_with("\\C")) return std::nullopt;
    if (rest.starts_with("\\Q")) {
      size = rest.substr(0, rest.find("\\E")).size();
    } else if (in_class && rest.starts_with("[:")) {
      if (const size_t end = rest.substr(0, sizeof "[:^xdigit:]").find(":]"); end != rest.npos) size = end + 2;
    } else if (in_class) {
      if (rest[0] == ']' && i > class_start) class_start = source.npos;
    } else if (rest[0] == '[') {
      class_start = i + (rest.starts_with("[^") ? 2 : 1);
    } else if (rest.starts_with("(?<") && !rest.starts_with("(?<=") && !rest.starts_with("(?<!")) {
      out += "(?P";
      i += 2;
      continue;
    }
    out += rest.substr(0, size);
    i += size;
  }
  return out;
}

}  // namespace

struct Pattern::Program {
  Program(std::string_view written, std::string_view translated, const RE2::Options& options)
      : source(written), expression(piece(translated), options) {}

  std::string source;
  RE2 expression;
};

std::optional<Pattern> Pattern::compile(std::string_view source, std::string* error) {
  const std::optional<std::string> translated = in_re2_syntax(source);
  if (!translated) {
    if (error != nullptr) *error = "invalid escape sequence: \\C";
    return std::nullopt;
  }
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(kMemoryBudget);
  Pattern pattern;
  pattern.program_ = std::make_shared<const Program>(source, *translated, options);
  if (pattern.program_->expression.ok()) return pattern;
  if (error != nullptr) *error = pattern.program_->expression.error();
  return std::nullopt;
}

std::string_view Pattern::source() const { return program_->source; }

size_t Pattern::size() const { return static_cast<size_t>(program_->expression.ProgramSize()); }

bool Pattern::search(std::string_view text) const {
  return program_->expression.Match(piece(text), 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<std::string_view> Pattern::find_from(std::string_view text, size_t start) const {
  const re2::StringPiece whole = piece(text);
  re2::StringPiece match;
  if (!program_->expression.Match(whole, start, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return text.substr(static_cast<size_t>(match.data() - whole.data()), match.size());
}

std::optional<std::string_view> Pattern::find(std::string_view text) const { return find_from(text, 0); }

std::vector<std::string_view> Pattern::find_all(std::string_view text, size_t most) const {
  std::vector<std::string_view> matches;
  size_t position = 0;
  size_t last_end = text.npos;
  while (matches.size() < most) {
    const std::optional<std::string_view> match = find_from(text, position);
    if (!match) break;
    position = static_cast<size_t>(match->data() - text.data()) + match->size();
    if (position != last_end) matches.push_back(*match);
    last_end = position;
    if (match->empty()) {
      if (position == text.size()) break;
      next_character(text, position);
    }
  }
  return matches;
}

}  // namespace kubelith
