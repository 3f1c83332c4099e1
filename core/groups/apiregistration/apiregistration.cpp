// APIService.
// Answers to pkg/apis/apiregistration/validation in k8s.io/kube-aggregator.
#include "core/gen/apiregistration_v1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"

namespace kubelith {
namespace {

using apiregistration::v1::APIService;

void default_service_reference(Editor& e, apiregistration::v1::ServiceReference service) {
  e.default_number(service.port(), 443);
}

void prepare_api_service(Editor& e, APIService service, APIService previous) {
  if (previous.is_set() || service.spec().service().is_set()) return;
  const auto available = e.append_record(service.status().conditions());
  e.set_text(available.type(), "Available");
  e.set_text(available.status(), "True");
  e.set_text(available.reason(), "Local");
}

void check_api_service(Checker& c, APIService api, APIService /*previous*/) {
  const auto spec = api.spec();
  check_metadata(c, api.metadata(), Scope::Cluster, kPathSegment);
  for (const String name : {api.metadata().name(), api.metadata().generate_name()}) {
    const std::string wanted = concat(spec.version(), '.', spec.group());
    if (name.is_set() && name != wanted)
      c.invalid(name, "api-service-name"_rule, concat("the name is the version and the group: use ", quote(wanted)));
  }
  if (spec.version() != "v1") c.required(spec.group());
  c.format(spec.group(), kDnsSubdomain);
  c.format(spec.version(), kDns1035Label, Unset::IsChecked);
  c.in_range(spec.group_priority_minimum(), 1, 20000, Unset::IsChecked);
  c.in_range(spec.version_priority(), 1, 1000, Unset::IsChecked);
  if (!spec.service().is_set()) {
    for (const View tls : {View(spec.ca_bundle()), View(spec.insecure_skip_tls_verify())}) {
      if (tls.is_set())
        c.invalid(tls, "api-service-local"_rule,
                  "with no service there is no connection for this to apply to; remove it");
    }
    return;
  }
  c.required(spec.service().namespace_());
  c.required(spec.service().name());
  c.port_number(spec.service().port());
  if (spec.insecure_skip_tls_verify().value() && spec.ca_bundle().is_set()) {
    c.invalid(spec.insecure_skip_tls_verify(), "api-service-tls"_rule,
              "set caBundle or insecureSkipTLSVerify, not both");
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<APIService, check_api_service, kStatusSubresource, prepare_api_service>,
};
constexpr Defaulter kDefaulters[] = {
    kDefaulter<apiregistration::v1::ServiceReference, default_service_reference>,
};

}  // namespace

extern constexpr Group kApiRegistrationGroup{.kinds = kKinds, .defaulters = kDefaulters};

}  // namespace kubelith
