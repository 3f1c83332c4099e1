// The functions that evaluate nodes. The planner gives each node the narrowest one that fits it.
#pragma once

#include "core/cel/library.h"

namespace kubelith::cel {

// One evaluation under way.
struct Frame {
  Context& context;
  std::span<const Datum> variables;
  Datum* locals;

  Datum evaluate(const SyntaxNode& node) { return node.step(*this, node); }
};

// For any node of that Op.
Step general_step(Op op);
// That of a Select, Has or Index.
Datum general_access(Frame& frame, const SyntaxNode& node);
// For a node of a form that rules are full of, or null. It gives the result, and charges the cost, of the general step.
Step shortcut_for(const SyntaxNode& node);
// Once a tree's costs are final: copies into each node what its shortcut would have to fetch from elsewhere.
void gather_operands(SyntaxNode& node);

// The rest of the general steps, for a shortcut whose operands turned out to be of other kinds.
Datum finish_call(Frame& frame, const SyntaxNode& node, std::span<const Datum> arguments);
Datum finish_equality(Frame& frame, const SyntaxNode& node, Datum left, Datum right);

}  // namespace kubelith::cel
