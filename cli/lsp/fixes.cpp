// Quick fixes: a misspelt word, and an apiVersion that only needs renaming.
#include <algorithm>
#include <set>

#include "cli/lsp/assistance.h"
#include "cli/lsp/fields.h"
#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

constexpr std::string_view kSuggestion = "did you mean ";

// What the message offers in place of the word that the finding is at, or empty.
std::string_view suggestion_in(std::string_view message) {
  const size_t start = message.rfind(kSuggestion);
  if (start == std::string_view::npos) return "";
  std::string_view word = message.substr(start + kSuggestion.size());
  word = word.substr(0, word.find('?'));
  if (word.size() >= 2 && word.front() == '"' && word.back() == '"') word = word.substr(1, word.size() - 2);
  // Only a word that can stand anywhere as it is.
  const auto is_plain = [](char c) {
    return is_ascii_letter(c) || is_ascii_digit(c) || c == '-' || c == '_' || c == '.' || c == '/';
  };
  return std::all_of(word.begin(), word.end(), is_plain) ? word : "";
}

bool is_about_version(const Diagnostic& diagnostic) {
  constexpr std::string_view kRules[] = {
      "api-removed", "api-deprecated",         "api-too-new",           "advice-api-off-by-default", "unknown-kind",
      "no-schema",   "crd-version-not-served", "crd-version-deprecated"};
  return std::find(std::begin(kRules), std::end(kRules), diagnostic.rule) != std::end(kRules);
}

class Fixer {
 public:
  Fixer(JsonWriter& json, Workspace& workspace, const OpenFile& file)
      : json_(json), workspace_(workspace), file_(file), outline_(file.buffer.text()) {}

  void add_fixes(const Diagnostic& diagnostic) {
    const size_t node = outline_.node_at(diagnostic.span.begin);
    if (node == Outline::kNone) return;
    if (const std::string_view word = suggestion_in(diagnostic.message); !word.empty()) {
      // A second key of that name would silently take the place of the first.
      const bool is_taken = outline_[node].key.holds(diagnostic.span.begin) &&
                            outline_.member(outline_[node].parent, word) != Outline::kNone;
      if (!is_taken) write(diagnostic, diagnostic.span, word);
    } else if (diagnostic.rule == "kind-missing" && outline_[node].kind == Outline::Node::Member) {
      constexpr std::string_view kHead[] = {"apiVersion", "kind"};
      for (const std::string_view key : nearest(outline_.unquoted(outline_[node].key), kHead)) {
        if (outline_.member(outline_[node].parent, key) == Outline::kNone) write(diagnostic, outline_[node].key, key);
      }
    } else if (is_about_version(diagnostic)) {
      add_renamings(diagnostic, object_around(outline_, node));
    }
  }

 private:
  Span inside_quotes(Span span) const {
    const std::string_view word = outline_.unquoted(span);
    const auto begin = static_cast<size_t>(word.data() - file_.buffer.text().data());
    return {begin, begin + word.size()};
  }

  void add_renamings(const Diagnostic& diagnostic, size_t object) {
    const size_t member = outline_.member(object, "apiVersion");
    if (member == Outline::kNone || outline_[member].value.empty()) return;
    const std::string_view name = outline_.value_of(object, "kind");
    const Object kinds = kinds_of(workspace_.validator_for(file_.path, file_.buffer.text(), "", name));
    for (const Value kind : kinds.value()["kinds"].items()) {
      const std::string_view version = kind["apiVersion"].text();
      if (kind["kind"].text() == name && fits(object, outline_[member].value, version))
        write(diagnostic, outline_[member].value, version);
    }
  }

  // Whether, in that version, the object has no field too many or too few, and nothing is said of the version.
  bool fits(size_t object, Span written, std::string_view version) const {
    const Span span = inside_quotes(written);
    const Buffer renamed(std::string(file_.buffer.text()).replace(span.begin, span.end - span.begin, version),
                         Encoding::Utf8);
    const size_t line = file_.buffer.line_of(outline_[object].key.begin) + 1;
    const std::vector<Result> results = workspace_.judge(file_.path, renamed.text());
    const auto result =
        std::find_if(results.begin(), results.end(), [&](const Result& each) { return each.line >= line; });
    if (result == results.end() || result->is_unreadable) return false;
    const auto is_misfit = [](const Finding& finding) {
      return finding.stage == "decoding" || finding.reason == "FieldValueRequired" ||
             is_about_version({.rule = finding.rule});
    };
    return std::none_of(result->errors.begin(), result->errors.end(), is_misfit) &&
           std::none_of(result->warnings.begin(), result->warnings.end(), is_misfit);
  }

  void write(const Diagnostic& diagnostic, Span replaced, std::string_view word) {
    if (!offered_.emplace(replaced.begin, word).second) return;
    json_.open_object();
    json_.key("title").text(concat("Change to ", word));
    json_.key("kind").text("quickfix");
    json_.key("isPreferred").boolean(true);
    json_.key("diagnostics").open_list();
    write_diagnostic(json_, file_.buffer, diagnostic);
    json_.close();
    json_.key("edit").open_object();
    json_.key("changes").open_object();
    json_.key(file_.uri).open_list();
    json_.open_object();
    file_.buffer.write_range(json_.key("range"), inside_quotes(replaced));
    json_.key("newText").text(word);
    for (int open = 0; open < 5; ++open) json_.close();
  }

  JsonWriter& json_;
  Workspace& workspace_;
  const OpenFile& file_;
  Outline outline_;
  std::set<std::pair<size_t, std::string>> offered_;
};

}  // namespace

void write_fixes(JsonWriter& json, Workspace& workspace, const OpenFile& file, Span span) {
  // A renaming is tried on the whole file, so a selection of all of it must not ask for one for each object.
  constexpr size_t kMostFixed = 50;
  const Span lines{file.buffer.line(file.buffer.line_of(span.begin)).begin,
                   file.buffer.line(file.buffer.line_of(span.end)).end};
  Fixer fixer(json, workspace, file);
  size_t count = 0;
  json.open_list();
  for (const Diagnostic& diagnostic : file.diagnostics) {
    if (lines.holds(diagnostic.span.begin) && ++count <= kMostFixed) fixer.add_fixes(diagnostic);
  }
  json.close();
}

}  // namespace kubelith::cli::lsp
