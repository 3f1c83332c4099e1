// What says which requests a webhook, policy or binding applies to.
#pragma once

#include "core/gen/admissionregistration_v1.h"
#include "core/rules/checker.h"

namespace kubelith::admissionregistration {

void check_rule(Checker& c, v1::RuleWithOperations rule);
// Nothing if `resources` is unset. `mutates` also refuses the operation DELETE.
void check_match_resources(Checker& c, v1::MatchResources resources, bool mutates);

bool contains(List<String> list, std::string_view text);

}  // namespace kubelith::admissionregistration
