#include "core/base/pattern.h"

#include <re2/re2.h>

#include "core/base/pattern_syntax.h"
#include "core/base/text.h"

namespace kubelith {
namespace {

// Go takes patterns that outgrow RE2's default of 8 MiB, such as \pL{1,1000}.
constexpr int64_t kMemoryBudget = int64_t{64} << 20;

re2::StringPiece piece(std::string_view text) { return {text.empty() ? "" : text.data(), text.size()}; }

}  // namespace

struct Pattern::Program {
  Program(std::string_view written, std::string_view translated, const RE2::Options& options)
      : source(written), expression(piece(translated), options) {}

  std::string source;
  RE2 expression;
  // RE2 finds \B between the bytes of a character too.
  bool may_split_character = source.find("\\B") != std::string::npos;
};

std::optional<Pattern> Pattern::compile(std::string_view source, uint8_t release, std::string* error) {
  const TranslatedPattern translated = in_re2_syntax(source, release);
  if (!translated.problem.empty()) {
    if (error != nullptr) *error = translated.problem;
    return std::nullopt;
  }
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(kMemoryBudget);
  Pattern pattern;
  pattern.program_ = std::make_shared<const Program>(source, translated.text, options);
  if (pattern.program_->expression.ok()) return pattern;
  if (error != nullptr) *error = pattern.program_->expression.error();
  return std::nullopt;
}

std::string_view Pattern::source() const { return program_->source; }

size_t Pattern::size() const { return static_cast<size_t>(program_->expression.ProgramSize()); }

bool Pattern::search(std::string_view text) const {
  if (program_->may_split_character) return find(text).has_value();
  return program_->expression.Match(piece(text), 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<std::string_view> Pattern::find_from(std::string_view text, size_t start) const {
  const re2::StringPiece whole = piece(text);
  re2::StringPiece match;
  while (program_->expression.Match(whole, start, text.size(), RE2::UNANCHORED, &match, 1)) {
    start = static_cast<size_t>(match.data() - whole.data());
    if (!match.empty() || start == text.size() || (text[start] & 0xc0) != 0x80) return text.substr(start, match.size());
    ++start;
  }
  return std::nullopt;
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
