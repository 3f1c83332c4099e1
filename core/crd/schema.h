// A CRD's openAPIV3Schema, compiled.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/pattern.h"
#include "core/cel/cel.h"
#include "core/crd/node.h"
#include "core/rules/finding.h"

namespace kubelith::crd {

// One CEL expression of a rule.
struct Expression {
  cel::Program program;  // to be used only if `problem` is empty
  std::string problem;   // why it does not compile, even as a stored expression
  // Why the server refuses it in a CRD that did not have it yet: it needs this release's newest libraries.
  std::string problem_if_new;
};

struct CompiledRule {
  apiextensions::v1::ValidationRule source;
  Expression condition;
  std::optional<Expression> message;
  std::string field_path;  // empty if it has none that is good
  Reason reason = Reason::Invalid;
  bool uses_old_self = false;
  bool has_optional_old_self = false;
};

struct PatternOrProblem {
  std::optional<Pattern> pattern;
  std::string problem;
};

// Immutable once built, so threads may share it. It borrows the decoded CRD, and any schema compiles: what is wrong
// with one is for the rules of core/groups/apiextensions/ to say.
class Schema {
 public:
  enum class Purpose : uint8_t {
    Objects,  // to judge custom resources
    // To judge the CRD itself. The server holds its defaults to slightly different keywords, and its new rules to older
    // libraries.
    Definition,
  };

  Schema(apiextensions::v1::JSONSchemaProps source, Release release, Purpose purpose);

  const Node& root() const { return *root_; }
  // Why `pattern`, one of this schema's own, does not compile; or empty.
  std::string_view pattern_problem(std::string_view pattern) const;

 private:
  Node* add_node(apiextensions::v1::JSONSchemaProps source);
  void add_children(Node& node);
  void read_keywords(Node& node);
  const Pattern* compile_pattern(std::string_view text);
  void read_format(Node& node) const;
  void add_rules(const Node& node, const cel::Type* inherited, bool is_under_rule);
  void compile_rules(Node& node, const cel::Type* type);

  Release release_;
  Purpose purpose_;
  Arena arena_;
  std::deque<Node> nodes_;
  std::deque<std::vector<CompiledRule>> rules_;
  std::unordered_map<std::string_view, PatternOrProblem> patterns_;
  size_t pattern_instructions_ = 0;
  bool has_rules_ = false;
  const Node* root_ = nullptr;
};

// Whether the server makes anything of the schema's `format` when it judges objects.
bool is_known_format(apiextensions::v1::JSONSchemaProps schema, Release release);

}  // namespace kubelith::crd
