// From a place in a file's outline to what `explain` knows of the field there.
#pragma once

#include "cli/lsp/workspace.h"
#include "cli/outline.h"

namespace kubelith::cli::lsp {

// The node of the object that `node` is in: its document, or an item of a List.
size_t object_around(const Outline& outline, size_t node);

// The answer of kl_validator_explain() for the field at `node`, with descriptions and `depth` levels of fields.
// Nothing if the kind or the field is not known.
struct Explained {
  Object answer;
  Value field;  // within the answer: for an item of a list or map, what that holds
};
std::optional<Explained> explain_node(const Validator& validator, const Outline& outline, size_t node, int depth);

}  // namespace kubelith::cli::lsp
