#include "core/run/ignore_comments.h"

#include <algorithm>
#include <iterator>

#include "core/base/text.h"
#include "core/gen/project.h"
#include "core/system/text.h"

namespace kubelith::run {
namespace {

constexpr std::string_view kCommentMark = "kubelith:";
constexpr std::string_view kNoSchemaRule = "no-schema"_rule.id;

// Where the "#" of such a comment stands in a line, or npos.
size_t comment_start(std::string_view line) {
  const size_t mark = line.find(kCommentMark);
  const size_t hash =
      mark == std::string_view::npos || mark == 0 ? std::string_view::npos : line.find_last_not_of(" \t", mark - 1);
  const bool is_comment = hash != std::string_view::npos && line[hash] == '#' &&
                          (hash == 0 || line[hash - 1] == ' ' || line[hash - 1] == '\t');
  return is_comment ? hash : std::string_view::npos;
}

std::string unknown_rule_text(std::string_view rule) {
  const std::vector<std::string_view> known(std::begin(kRuleIds), std::end(kRuleIds));
  if (std::find(known.begin(), known.end(), rule) != known.end()) return "";
  const std::vector<std::string_view> near = nearest(rule, known);
  return concat("there is no rule ", quote(rule),
                near.empty() ? "; a reason goes after \" -- \"" : concat("; the nearest is ", near[0]));
}

// What follows " -- " is the writer's reason.
IgnoreComment read_comment(std::string_view text, Position position) {
  IgnoreComment comment{position, position.line, trim_space(text.substr(0, text.find(" --")))};
  std::vector<std::string_view> words;
  for (const std::string_view part : split(comment.text.substr(text.find(kCommentMark) + kCommentMark.size()), ',')) {
    for (const std::string_view word : split(part, ' ')) {
      if (!trim_space(word).empty()) words.push_back(trim_space(word));
    }
  }
  if (words.size() < 2 || (words[0] != "ignore" && words[0] != "ignore-object")) {
    comment.problem = "write `# kubelith: ignore RULE` or `# kubelith: ignore-object RULE`";
    return comment;
  }
  comment.is_for_object = words[0] == "ignore-object";
  comment.rules.assign(words.begin() + 1, words.end());
  for (size_t i = 0; i < comment.rules.size() && comment.problem.empty(); ++i)
    comment.problem = unknown_rule_text(comment.rules[i]);
  return comment;
}

// What looks like a comment may be a line of a block of text. Then the object has it, unlike any real one.
bool is_part_of_value(const IgnoreComment& comment, std::string_view json) {
  const std::string_view text = comment.text.substr(0, comment.text.find_first_of("\"'\\\t"));
  return system::has_bytes(json, text);
}

}  // namespace

std::vector<IgnoreComment> find_ignore_comments(std::string_view text, uint32_t first_line) {
  std::vector<IgnoreComment> comments;
  if (system::find_bytes(text, kCommentMark, text.find('#')) == std::string_view::npos) return comments;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  size_t placed = 0;
  uint32_t last_content = 0;  // in this document
  const auto place_waiting = [&](uint32_t target) {
    for (; placed < comments.size(); ++placed) comments[placed].target = target;
  };
  uint32_t number = first_line;
  const char line_break = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  for (const std::string_view line : split(text, line_break)) {
    if (const size_t start = comment_start(line); start != std::string_view::npos) {
      comments.push_back(read_comment(line.substr(start), Position{number, 1}.after(line.substr(0, start))));
    }
    if (line.starts_with("---")) {
      const bool has_own = !comments.empty() && comments.back().position.line == number;
      for (; last_content != 0 && placed + (has_own ? 1 : 0) < comments.size(); ++placed)
        comments[placed].target = last_content;
      last_content = 0;
    } else if (const std::string_view content = trim_space(line); !content.empty() && content[0] != '#') {
      place_waiting(last_content = number);
    }
    ++number;
  }
  place_waiting(last_content != 0 ? last_content : number);
  return comments;
}

Ignorer::Ignorer(std::span<const IgnoreComment> all, const Document& document, const Object& object,
                 const FindingFilter* outer)
    : outer_(outer) {
  if (all.empty()) return;
  const uint32_t first = document.source.position(object.begin).line;
  const uint32_t last = document.source.position(object.end - 1).line;
  const std::string_view json = document.source.json.substr(object.begin, object.end - object.begin);
  const bool may_hold_one = json.find(kCommentMark) != std::string_view::npos;
  auto comment =
      std::partition_point(all.begin(), all.end(), [&](const IgnoreComment& each) { return each.target < first; });
  for (; comment != all.end() && comment->target <= last; ++comment) {
    if (may_hold_one && is_part_of_value(*comment, json)) continue;
    comments_.push_back(&*comment);
    for (const std::string_view rule : comment->rules)
      ignored_.emplace(comment->is_for_object ? 0 : comment->target, rule);
  }
}

bool Ignorer::ignores(const Finding& finding) const {
  return ignored_.contains({0, finding.rule}) || ignored_.contains({finding.position.line, finding.rule});
}

bool Ignorer::ignores_rule(std::string_view rule) const {
  return learnt_.contains(rule) || (outer_ != nullptr && outer_->ignores_rule(rule));
}

bool Ignorer::learn_from(const Result& result) {
  // With no schema there is nothing more to find, and what was cut off may not be meant.
  if (!has_comments() || result.report.is_truncated) return false;
  std::set<std::string_view> kept = {kNoSchemaRule};
  for (const Finding& error : result.report.errors) {
    if (!ignores(error)) kept.insert(error.rule);
  }
  const size_t before = learnt_.size();
  for (const Finding& error : result.report.errors) {
    if (!kept.contains(error.rule)) learnt_.insert(error.rule);
  }
  return learnt_.size() > before;
}

void Ignorer::apply(Result& result) const {
  if (!has_comments()) return;
  const auto is_ignored = [&](const Finding& finding) { return ignores(finding); };
  std::vector<Finding>& errors = result.report.errors;
  if (errors.size() == 1 && errors[0].rule == kNoSchemaRule && ignores(errors[0]))
    result.note = "its kind has no schema";
  // An object with more errors than are kept has some that no comment was held against.
  if (!result.report.is_truncated || !std::all_of(errors.begin(), errors.end(), is_ignored))
    std::erase_if(errors, is_ignored);
  std::erase_if(result.report.warnings, is_ignored);
  std::erase_if(result.pods, is_ignored);
  const auto has_ignored_refusal = [&](const auto& claim) { return ignores(claim.refusal); };
  for (admission::Claims& claims : result.claims) {
    std::erase_if(claims.reservations, has_ignored_refusal);
    std::erase_if(claims.charges, has_ignored_refusal);
    std::erase_if(claims.charges_of_pods, has_ignored_refusal);
  }
  for (const IgnoreComment* comment : comments_) {
    if (comment->problem.empty()) continue;
    result.report.warnings.push_back(
        {"", Reason::Warning, "advice-ignore-comment"_rule.id, comment->problem, comment->position, stage::kReading});
  }
}

}  // namespace kubelith::run
