// Whether a policy, a binding or a webhook is about a request: by its resource rules and its two selectors.
#pragma once

#include <optional>
#include <string>

#include "core/admission/plugin.h"
#include "core/gen/admissionregistration_v1.h"

namespace kubelith::admission {

namespace registration = admissionregistration::v1;

inline constexpr std::string_view kRegistrationGroup = "admissionregistration.k8s.io";

struct Match {
  // Unknown: it depends on the labels of a Namespace that the store does not have.
  enum Answer : uint8_t { No, Yes, Unknown } answer = No;
  std::string_view api_version;  // in which its expressions see the object
};

// "CREATE", "UPDATE" or "DELETE".
std::string_view operation_name(const Request& request);
// As the server has it for admission: a Namespace is inside itself.
std::string_view space_for_admission(const Request& request);

// Of an object in any form. Unset if it has none.
Map<String> labels_in(View object);

// It holds views of the object, so it must not outlive a change to that.
class Matcher {
 public:
  explicit Matcher(const Request& request) : request_(request) {}

  // With no resource rules, as a binding may have it, any resource will do.
  Match match(registration::MatchResources resources);

  template <class Webhook>
  Match match_webhook(Webhook webhook) {
    const std::string_view version = matching_version(webhook.rules(), webhook.match_policy());
    if (version.empty()) return {};
    return {select(webhook.namespace_selector(), webhook.object_selector()), version};
  }

  // Completes "... was not applied, since ".
  std::string why_unknown() const;

 private:
  // Empty if no rule matches.
  template <class RuleView>
  std::string_view matching_version(List<RuleView> rules, String match_policy);
  Match::Answer select(meta::v1::LabelSelector of_namespace, meta::v1::LabelSelector of_object) const;
  Match::Answer select_namespace(meta::v1::LabelSelector selector) const;

  const Request& request_;
  std::optional<std::vector<std::string_view>> equivalent_versions_;
};

}  // namespace kubelith::admission
