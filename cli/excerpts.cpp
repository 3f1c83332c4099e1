#include "cli/excerpts.h"

#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestLine = 4096;

// Looks for a value that starts like "Secret", so that a misspelt kind, or kind key, hides as much as the right one.
bool may_hold_secret(std::string_view text) {
  for (const std::string_view word : {"Secr", "secret\n", "secret\r", "secret\""}) {
    for (size_t at = text.find(word); at != kNone; at = text.find(word, at + 1)) {
      const std::string_view before = text.substr(0, text.substr(0, at).find_last_not_of(" \t\"'") + 1);
      if (before.ends_with(':') || before.ends_with("kind")) return true;
    }
  }
  return text.find("stringData") != kNone;
}

}  // namespace

void Excerpts::add_to(Result& result) {
  if (result.kind == "Secret") return;
  for (std::vector<Finding>* findings : {&result.errors, &result.warnings}) {
    for (Finding& finding : *findings) {
      if (result.is_unreadable || result.kind.empty() || finding.reason == "UnknownKind") {
        if (!has_secret_) has_secret_ = may_hold_secret(text_);
        const std::string_view key = trim_space(line(finding.line));
        if (has_secret_.value() && !key.starts_with("kind:") && !key.starts_with("apiVersion:")) continue;
      }
      const std::string_view text = line(finding.line);
      if (text.size() <= kLongestLine && text.find('\0') == kNone && !may_hold_secret(text)) finding.source_line = text;
    }
  }
}

std::string_view Excerpts::line(uint32_t number) {
  if (lines_.empty()) lines_ = split(text_.substr(text_.starts_with("\uFEFF") ? 3 : 0), '\n');
  if (number < first_line_ || number - first_line_ >= lines_.size()) return "";
  std::string_view text = lines_[number - first_line_];
  if (text.ends_with('\r')) text.remove_suffix(1);
  // Where lines end in a carriage return alone, these are not the file's lines.
  return text.size() <= kLongestLine && text.find('\r') != kNone ? "" : text;
}

}  // namespace kubelith::cli
