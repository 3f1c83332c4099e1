// The parts of an allocation's answer.
#pragma once

#include <span>
#include <string>

#include "core/decide/allocation_search.h"
#include "core/decide/answer.h"

namespace kubelith::allocation {

// What the scheduler would write to the claim's status.allocation. `choices` are that claim's.
Value allocation_result(const Answer& answer, Context& context, const Inventory& inventory, const Claim& claim,
                        std::span<const Choice> choices, std::string_view node);

struct Explanation {
  std::string message;
  Value unmet;
};
// `selection` must be empty.
Explanation explain(const Answer& answer, Context& context, const Inventory& inventory, Demands& demands,
                    Selection& selection, const DeadEnd& dead_end);

}  // namespace kubelith::allocation
