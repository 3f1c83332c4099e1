#include "core/run/excerpts.h"

#include "core/base/text.h"
#include "core/merge/passwords.h"

namespace kubelith::run {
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
  if (result.object.kind == "Secret") return;
  result.for_each_finding([&](Finding& finding) {
    const std::string_view text = line(finding.position.line);
    const bool names_kind = trim_space(text).starts_with("kind:") || trim_space(text).starts_with("apiVersion:");
    if (!names_kind && !may_show_any_line(result, finding)) return;
    if (text.size() > kLongestLine || text.find('\0') != kNone) return;
    if (!may_hold_secret(text) && merge::with_passwords_hidden(text) == text) finding.source_line = text;
  });
}

bool Excerpts::may_show_any_line(const Result& result, const Finding& finding) {
  const bool is_unreadable = result.type == Result::Type::Unreadable;
  if (!is_unreadable && !result.object.kind.empty() && !result.object.api_version.empty() &&
      finding.reason != Reason::UnknownKind)
    return true;
  // A file that is no manifest, such as a .env or a chart's values, may hold anything.
  if (!is_unreadable && result.object.kind.empty() && result.object.api_version.empty()) return false;
  if (!is_plain_manifest_) {
    const bool looks_like_one = text_.find("apiVersion") != kNone || text_.find("metadata") != kNone;
    is_plain_manifest_ = looks_like_one && !may_hold_secret(text_);
  }
  return *is_plain_manifest_;
}

std::string_view Excerpts::line(uint32_t number) {
  if (lines_.empty()) lines_ = split(text_.substr(text_.starts_with("\uFEFF") ? 3 : 0), '\n');
  if (number < first_line_ || number - first_line_ >= lines_.size()) return "";
  std::string_view text = lines_[number - first_line_];
  if (text.ends_with('\r')) text.remove_suffix(1);
  // Where lines end in a carriage return alone, these are not the file's lines.
  return text.size() <= kLongestLine && text.find('\r') != kNone ? "" : text;
}

}  // namespace kubelith::run
