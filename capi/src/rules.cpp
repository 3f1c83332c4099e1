// The registry of rules.
#include <algorithm>
#include <string_view>

#include "capi/src/handles.h"
#include "core/gen/project.h"
#include "core/gen/rule_texts.h"

namespace kubelith::capi {
namespace {

// All null for an id that no rule has.
RuleText text_of_rule(const char* id) {
  if (id == nullptr) return {};
  const auto* found = std::lower_bound(std::begin(kRuleIds), std::end(kRuleIds), std::string_view(id));
  if (found == std::end(kRuleIds) || *found != std::string_view(id)) return {};
  return kRuleTexts[found - std::begin(kRuleIds)];
}

}  // namespace
}  // namespace kubelith::capi

const char* kl_rule_at(size_t index) {
  return index < std::size(kubelith::kRuleIds) ? kubelith::kRuleIds[index] : nullptr;
}

const char* kl_rule_description(const char* id) { return kubelith::capi::text_of_rule(id).description; }
const char* kl_rule_fix(const char* id) { return kubelith::capi::text_of_rule(id).fix; }
int kl_rule_is_local(const char* id) { return kubelith::capi::text_of_rule(id).is_local ? 1 : 0; }
