// ResourceClaim and ResourceClaimTemplate.
// Answers to pkg/apis/resource/validation and pkg/registry/resource.
#include "core/groups/storage/claims.h"

#include <algorithm>
#include <optional>

#include "core/gen/gates.h"
#include "core/groups/resource/common.h"
#include "core/groups/resource/kinds.h"
#include "core/groups/resource/limits.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith::resource {
namespace {

constexpr size_t kMostAlternatives = 8;
constexpr size_t kMostConstraints = 32;
constexpr size_t kMostConfigurations = 32;
constexpr size_t kMostDerivedAttributes = 32;

void check_toleration(Checker& c, v1::DeviceToleration toleration) {
  c.format(toleration.key(), kQualifiedName);
  if (toleration.operator_() == "Exists") {
    if (toleration.value().is_set()) {
      c.invalid(toleration.value(), "device-toleration-value"_rule, "remove the value, or use the operator Equal");
    }
  } else if (c.required(toleration.operator_()) && c.one_of(toleration.operator_(), {"Equal", "Exists"})) {
    c.format(toleration.value(), kLabelValue);
  }
  check_effect(c, toleration.effect());
}

void check_count(Checker& c, String mode, Int count) {
  if (mode == "All") {
    if (count.is_set()) c.invalid(count, "device-count"_rule, "remove the count, or use the allocationMode ExactCount");
  } else if (c.one_of(mode, {"All", "ExactCount"}, Unset::IsChecked)) {
    c.at_least(count, 1, Unset::IsChecked);
  }
}

// Whether a constraint or configuration with this list of requests covers `request`, or its `alternative`.
bool covers(List<String> references, std::string_view request, std::string_view alternative) {
  for (const std::string_view reference : references) {
    const size_t slash = reference.find('/');
    if (reference.substr(0, slash) != request) continue;
    if (slash == std::string_view::npos || reference.substr(slash + 1) == alternative) return true;
  }
  return references.empty();
}

class ClaimCheck {
 public:
  ClaimCheck(Checker& c, v1::DeviceClaim claim, bool is_stored)
      : c_(c), claim_(claim), is_stored_(is_stored), request_names_(c.arena()) {}

  void run() {
    if (check_size(c_, claim_.requests(), kMostDevicesInClaim)) {
      StringSet seen(c_.arena());
      for (const v1::DeviceRequest request : claim_.requests()) {
        check_request(request);
        check_unique(c_, seen, request, request.name());
      }
    }
    if (!claim_.constraints().empty() || !claim_.config().empty()) gather_request_names();
    if (check_size(c_, claim_.constraints(), kMostConstraints)) {
      for (const v1::DeviceConstraint constraint : claim_.constraints()) check_constraint(constraint);
    }
    if (check_size(c_, claim_.config(), kMostConfigurations)) {
      for (const v1::DeviceClaimConfiguration configuration : claim_.config()) {
        check_references(configuration.requests());
        check_opaque(c_, configuration.opaque(), is_stored_);
      }
    }
    if (derived_cost_ > kMostExpressionCost) {
      c_.forbidden(claim_, "device-expression-cost"_rule,
                   concat("the derived attributes together may cost more than ", kMostExpressionCost,
                          "; use fewer or simpler expressions"));
    }
  }

 private:
  // Of two requests with one name, only the last one's alternatives count.
  void gather_request_names() {
    for (size_t i = claim_.requests().size(); i-- > 0;) {
      const v1::DeviceRequest request = claim_.requests()[i];
      if (!request_names_.insert(request.name())) continue;
      for (const v1::DeviceSubRequest alternative : request.first_available()) {
        request_names_.insert(c_.arena().copy(concat(request.name(), '/', alternative.name())));
      }
    }
  }

  void check_request(v1::DeviceRequest request) {
    check_label(c_, request.name());
    const v1::ExactDeviceRequest exactly = request.exactly();
    const List<v1::DeviceSubRequest> alternatives = request.first_available();
    if (!exactly.is_set() && alternatives.empty()) {
      c_.missing(request, "device-request-form"_rule,
                 concat("say what is requested: set ", has_flat_requests() ? "deviceClassName" : "exactly",
                        " or firstAvailable"));
    } else if (exactly.is_set() && !alternatives.empty()) {
      c_.invalid(request, "device-request-form"_rule,
                 has_flat_requests() ? "with firstAvailable, set nothing else but the request's name"
                                     : "set exactly or firstAvailable, not both");
      if (is_declarative(c_)) return;
    }
    if (exactly.is_set()) {
      std::optional<Rename> flat;
      if (c_.before(Change::RequestAlternatives)) flat.emplace(c_, exactly, request);
      check_demand(exactly, request.name(), "");
      if (exactly.admin_access().value() && c_.since(Change::AdminAccessByNamespace) && !is_stored_) {
        c_.warn(exactly.admin_access(), "advice-admin-access"_rule,
                "the server accepts this only in a namespace that is labelled for admin access to devices");
      }
    }
    if (check_size(c_, alternatives, kMostAlternatives)) {
      StringSet seen(c_.arena());
      for (const v1::DeviceSubRequest alternative : alternatives) {
        check_label(c_, alternative.name());
        check_demand(alternative, request.name(), alternative.name());
        check_unique(c_, seen, alternative, alternative.name());
      }
    }
  }

  bool has_flat_requests() const {
    return c_.api_version().ends_with("v1beta1") || c_.api_version().ends_with("alpha3");
  }

  // What an exact request and an alternative have in common.
  template <class Demand>
  void check_demand(Demand demand, std::string_view request, std::string_view alternative) {
    if (c_.required(demand.device_class_name())) c_.format(demand.device_class_name(), kDnsSubdomain);
    check_selectors(c_, demand.selectors(), is_stored_);
    check_count(c_, demand.allocation_mode(), demand.count());
    for (const v1::DeviceToleration toleration : demand.tolerations()) check_toleration(c_, toleration);
    check_derived_attributes(demand.derived_attributes(), request, alternative);
  }

  void check_derived_attributes(List<v1::DeviceDerivedAttribute> attributes, std::string_view request,
                                std::string_view alternative) {
    // Their tags see to the number and to what is required. Past the limit, the form of a name goes unchecked.
    StringSet seen(c_.arena());
    for (const v1::DeviceDerivedAttribute attribute : attributes) {
      check_unique(c_, seen, attribute, attribute.name());
      if (attribute.name().is_set() && attributes.size() <= kMostDerivedAttributes) {
        check_full_attribute_name(c_, attribute.name());
      }
      if (attribute.name().is_set() && !is_constrained(attribute.name(), request, alternative)) {
        c_.invalid(attribute.name(), "device-derived-unused"_rule,
                   concat("no constraint on this request uses ", quote(attribute.name()), "; add one, or remove it"));
      }
      if (attribute.expression().is_set()) {
        derived_cost_ +=
            std::min(check_expression(c_, attribute.expression(), ExpressionUse::DerivedAttribute, is_stored_),
                     kMostExpressionCost + 1);
      }
    }
  }

  bool is_constrained(std::string_view attribute, std::string_view request, std::string_view alternative) const {
    for (const v1::DeviceConstraint constraint : claim_.constraints()) {
      const String used =
          constraint.match_attribute().is_set() ? constraint.match_attribute() : constraint.distinct_attribute();
      if (used == attribute && covers(constraint.requests(), request, alternative)) return true;
    }
    return false;
  }

  void check_constraint(v1::DeviceConstraint constraint) {
    check_references(constraint.requests());
    const String match = constraint.match_attribute();
    const String distinct = constraint.distinct_attribute();
    if (constraint.cel().is_set()) {
      if (match.is_set() || distinct.is_set()) {
        c_.invalid(constraint, "device-constraint-form"_rule,
                   "a constraint with cel has no matchAttribute or distinctAttribute; make those another constraint");
      }
      check_expression(c_, constraint.cel().expression(), ExpressionUse::SetConstraint, is_stored_);
    } else if (match.is_set() || distinct.is_set()) {
      check_full_attribute_name(c_, match.is_set() ? match : distinct);
    } else if (c_.enabled(Gate::DRAConsumableCapacity)) {
      c_.missing(constraint, "device-constraint-form"_rule, "set matchAttribute or distinctAttribute");
    } else {
      c_.missing(match, "device-constraint-form"_rule, "name the attribute that the devices must have in common");
    }
  }

  void check_references(List<String> references) {
    if (!check_size(c_, references, kMostDevicesInClaim)) return;
    StringSet seen(c_.arena());
    for (const String reference : references) {
      const std::string_view text = reference;
      const size_t slash = text.find('/');
      const bool is_well_formed = is_dns1123_label(text.substr(0, slash)) &&
                                  (slash == std::string_view::npos || is_dns1123_label(text.substr(slash + 1)));
      if (!is_well_formed || !request_names_.contains(text)) {
        c_.invalid(reference, "device-request-reference"_rule,
                   concat(quote(text), " names no valid request of this claim; write REQUEST or REQUEST/ALTERNATIVE"));
      }
      check_unique(c_, seen, reference, reference);
    }
  }

  Checker& c_;
  v1::DeviceClaim claim_;
  bool is_stored_;
  StringSet request_names_;
  uint64_t derived_cost_ = 0;
};

template <class Visit>
void for_each_toleration_list(v1::DeviceClaim claim, const Visit& visit) {
  for (const v1::DeviceRequest request : claim.requests()) {
    visit(request.exactly().tolerations());
    for (const v1::DeviceSubRequest alternative : request.first_available()) visit(alternative.tolerations());
  }
}

// Before 1.35 the server keeps and checks tolerations even with their gate off.
void drop_tolerations(Editor& e, v1::DeviceClaim claim, v1::DeviceClaim previous) {
  if (e.before(Change::GatedClaimFieldsDropped) || e.enabled(Gate::DRADeviceTaints)) return;
  bool were_used = false;
  for_each_toleration_list(previous, [&](View tolerations) { were_used = were_used || tolerations.is_set(); });
  if (!were_used)
    for_each_toleration_list(claim, [&](View tolerations) { e.drop(tolerations, Gate::DRADeviceTaints); });
}

// 1.34 keeps these even with their gate off.
void drop_distinct_attributes(Editor& e, v1::DeviceClaim claim, v1::DeviceClaim previous) {
  if (e.before(Change::GatedClaimFieldsDropped) || e.enabled(Gate::DRAConsumableCapacity)) return;
  for (const auto constraint : previous.constraints()) {
    if (constraint.distinct_attribute().is_set()) return;
  }
  for (const auto constraint : claim.constraints())
    e.drop(constraint.distinct_attribute(), Gate::DRAConsumableCapacity);
}

}  // namespace

void prepare_claim(Editor& e, v1::ResourceClaim claim, v1::ResourceClaim previous) {
  drop_tolerations(e, claim.spec().devices(), previous.spec().devices());
  drop_distinct_attributes(e, claim.spec().devices(), previous.spec().devices());
}

void prepare_claim_template(Editor& e, v1::ResourceClaimTemplate claim_template, v1::ResourceClaimTemplate previous) {
  drop_tolerations(e, claim_template.spec().spec().devices(), previous.spec().spec().devices());
  drop_distinct_attributes(e, claim_template.spec().spec().devices(), previous.spec().spec().devices());
}

void check_claim(Checker& c, v1::ResourceClaim claim, v1::ResourceClaim previous) {
  check_metadata_and_finalizers(c, claim.metadata(), Scope::Namespaced);
  if (previous.is_set()) c.immutable(claim.spec(), previous.spec());
  if (!previous.is_set() || !is_declarative(c)) ClaimCheck(c, claim.spec().devices(), previous.is_set()).run();
}

void check_claim_template(Checker& c, v1::ResourceClaimTemplate claim_template, v1::ResourceClaimTemplate previous) {
  const v1::ResourceClaimTemplateSpec spec = claim_template.spec();
  check_metadata_and_finalizers(c, claim_template.metadata(), Scope::Namespaced);
  if (previous.is_set()) c.immutable(spec, previous.spec());
  if (previous.is_set() && c.since(Change::ClaimTemplateOnlyImmutable)) return;
  check_claim_template_metadata(c, spec.metadata());
  ClaimCheck(c, spec.spec().devices(), false).run();
}

}  // namespace kubelith::resource
