// An expression as a tree, and the passes that make it ready to run: parse, check, estimate, plan.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/cel/cel.h"

namespace kubelith {
class Pattern;
}

namespace kubelith::cel {

struct Candidate;
struct Frame;
struct SyntaxNode;

using Step = Datum (*)(Frame&, const SyntaxNode&);

enum class Op : uint8_t {
  Literal,
  Name,      // until the checker makes it a Variable, Local or Constant
  Constant,  // a type's name, or whatever the planner could work out in advance
  Variable,
  Local,
  Select,
  Has,
  Index,
  Call,  // a member's target is the first child
  Equal,
  NotEqual,
  And,  // And and Or take two or more children
  Or,
  Conditional,
  OptionalOr,
  OptionalOrValue,
  InConstants,  // `child in value`, with the constant list as the keys of a map
  List,
  Map,     // keys and values alternate
  Struct,  // as a Map
  // The rest bind a name: their children are the source, the body and, perhaps, a filter.
  Bind,
  OptionalMap,
  OptionalFlatMap,
  All,
  Exists,
  ExistsOne,
  ToList,
  ToMap,
  ToMapEntries,
};

// What most steps read comes first, so that it shares a line of the cache.
struct SyntaxNode {
  Op op = Op::Literal;
  bool is_optional = false;  // of a Select or Index: `a.?b`, `a[?b]`
  uint8_t base_cost = 0;     // charged whenever a Variable, Local, Select, Has or Index is evaluated
  bool is_of_local = false;  // of a declared field of a name; see `value`
  uint32_t slot = 0;         // of a Variable or Local, of the first name bound, or of a declared field's source
  Step step = nullptr;       // what evaluates it, once it is planned
  std::span<SyntaxNode*> children;
  Datum value;                   // of a declared field of a name, once it is planned: the document's name for it
  const Field* field = nullptr;  // of a Select or Has on a declared object
  uint8_t field_cost = 0;        // of a declared field of a name: its own cost and its source's

  bool is_member = false;          // of a Call
  bool is_optional_entry = false;  // written with `?` in a list, map or struct
  Release release = 0;             // of a Call: whose syntax a regular expression has
  uint16_t height = 1;
  uint16_t nesting = 0;  // the height as Kubernetes' parser counts it
  uint32_t offset = 0;   // in the expression's text
  std::string_view name;
  std::string_view second_name;  // of a comprehension with two variables
  const Type* type = &kDyn;
  std::span<const Candidate> candidates;  // of a Call or Index: the overloads that its types allow
  const Pattern* pattern = nullptr;       // of a Call with a constant regular expression

  SyntaxNode& child(size_t index) const { return *children[index]; }
  SyntaxNode& source() const { return child(0); }
  SyntaxNode& body() const { return child(1); }
  const SyntaxNode* filter() const { return children.size() > 2 ? children[2] : nullptr; }
};

// What the passes throw.
struct Refusal {
  uint32_t offset;
  std::string message;
  bool is_late = false;
};

// The release whose libraries an expression may use.
inline Release library_release(const Environment& environment) {
  return environment.is_stored ? environment.release : environment.release - 1;
}

// Expands macros too. The tree borrows `text`.
SyntaxNode* parse(Arena& arena, std::string_view text, const Environment& environment);

struct Bindings {
  uint32_t local_count = 0;
  std::vector<bool> is_referenced;  // by variable
};
// Resolves names and overloads. With `checks_types` it also gives each node its type, and refuses what does not fit.
Bindings check(Arena& arena, SyntaxNode& root, const Environment& environment, bool checks_types);

// Refuses literals that are well typed but wrong: lists of mixed types, formats that do not fit their arguments.
void check_literals(const SyntaxNode& root);

uint64_t estimate_cost(const SyntaxNode& root, const Environment& environment);

using Patterns = std::vector<std::unique_ptr<Pattern>>;
// Folds constants, compiles regular expressions, and sets base costs and steps.
// If `is_strict`, refuses a constant that fails.
void plan(Arena& arena, SyntaxNode& root, Patterns& patterns, Release release, bool is_strict);

Evaluation run(const SyntaxNode& root, uint32_t local_count, Arena& arena, std::span<const Datum> variables,
               uint64_t limit);

// The property that an expression means by `spelling`, if any; a reserved word may be written plainly.
std::optional<std::string> unescape_field(std::string_view spelling);
const Field* find_field(const Type& object, std::string_view spelling);
// As Go's strconv.ParseFloat; nothing if the number is too large.
std::optional<double> parse_double(std::string_view text);
std::string_view kind_name(Kind kind);

}  // namespace kubelith::cel
