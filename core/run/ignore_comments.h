// Comments that drop findings: `# kubelith: ignore RULE, ...` for a line, and `ignore-object` for its object.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "core/run/result.h"

namespace kubelith::run {

struct IgnoreComment {
  Position position;
  uint32_t target;        // its own line, or else the next one that holds more than a comment
  std::string_view text;  // from its "#"
  bool is_for_object;
  std::vector<std::string_view> rules;
  std::string problem;  // if it is not well formed
};

// Of YAML text that starts on `first_line`, in the order of their targets. They borrow from it.
std::vector<IgnoreComment> find_ignore_comments(std::string_view text, uint32_t first_line);

// The comments of one object. As a filter it ignores what `outer` does, and the rules that it has learnt to.
class Ignorer final : public FindingFilter {
 public:
  // `outer` may be null.
  Ignorer(std::span<const IgnoreComment> all, const Document& document, const Object& object,
          const FindingFilter* outer);

  bool has_comments() const { return !comments_.empty(); }
  // An error can hide others, so an object is judged again without each rule whose errors are all to be ignored.
  // Returns whether there is a new one.
  bool learn_from(const Result& result);
  // Drops the findings that a comment is for, and warns of the comments that are not well formed.
  void apply(Result& result) const;

  bool ignores_rule(std::string_view rule) const override;
  bool ignores_field(std::string_view field) const override {
    return outer_ != nullptr && outer_->ignores_field(field);
  }

 private:
  bool ignores(const Finding& finding) const;

  std::vector<const IgnoreComment*> comments_;
  std::set<std::pair<uint32_t, std::string_view>> ignored_;  // by line, which is 0 for all, and rule
  std::set<std::string_view> learnt_;
  const FindingFilter* outer_;
};

}  // namespace kubelith::run
