// Ingress and IngressClass.
// Answers to pkg/apis/networking/validation and pkg/registry/networking.
#include "core/groups/networking/ingress.h"

#include "core/gen/gates.h"
#include "core/groups/networking/cidr.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using networking::v1::Ingress;
using networking::v1::IngressBackend;
using networking::v1::IngressClass;

constexpr std::string_view kClassAnnotation = "kubernetes.io/ingress.class";
constexpr size_t kLongestController = 250;

constexpr Format kWildcardHost{is_wildcard_dns1123_subdomain, "wildcard-host"_rule,
                               "a wildcard host: write '*.' and then a lower-case DNS name"};

bool contains(String text, std::string_view part) { return text.value().find(part) != std::string_view::npos; }

void check_host(Checker& c, String host) {
  c.format(host, contains(host, "*") ? kWildcardHost : kDnsSubdomain, Unset::IsChecked);
}

template <class Reference>
void check_reference(Checker& c, Reference reference) {
  c.format(reference.api_group(), kDnsSubdomain);
  if (c.required(reference.kind())) c.format(reference.kind(), kPathSegment);
  if (c.required(reference.name())) c.format(reference.name(), kPathSegment);
}

void check_backend(Checker& c, IngressBackend backend, const Format& service_name) {
  const auto service = backend.service();
  if (service.is_set() == backend.resource().is_set()) {
    c.invalid(backend, "ingress-backend"_rule, "set exactly one of service and resource");
    return;
  }
  if (!service.is_set()) {
    check_reference(c, backend.resource());
    return;
  }
  if (c.required(service.name())) c.format(service.name(), service_name);
  const auto port = service.port();
  if (port.name().is_set() == port.number().is_set()) {
    c.report(Path(port).up(2), port.name().is_set() ? Reason::Invalid : Reason::Required, "ingress-backend-port"_rule,
             "set exactly one of service.port.name and service.port.number");
    return;
  }
  c.format(port.name(), kPortName);
  c.port_number(port.number());
}

void check_path(Checker& c, String path, bool is_literal) {
  const std::string_view text = path;
  if (!text.starts_with('/') && (is_literal || !text.empty())) {
    c.invalid(path, "ingress-path"_rule, "start the path with '/'");
  }
  if (!is_literal) return;
  bool is_clean = !text.ends_with("/.") && !text.ends_with("/..");
  for (const std::string_view part : {"//", "/./", "/../", "%2f", "%2F"}) is_clean &= !contains(path, part);
  if (!is_clean) {
    c.invalid(path, "ingress-path"_rule,
              concat(quote(path), " has an empty, '.' or '..' segment, or an escaped '/'; take that out"));
  }
}

void check_http(Checker& c, networking::v1::HTTPIngressRuleValue http, const Format& service_name) {
  if (!http.is_set()) return;
  c.required(http.paths());
  for (const auto path : http.paths()) {
    const String type = path.path_type();
    if (!type.is_set()) {
      c.missing(type, "ingress-path-type"_rule, "set this to Exact, Prefix or ImplementationSpecific");
      continue;
    }
    if (c.one_of(type, {"Exact", "ImplementationSpecific", "Prefix"})) {
      check_path(c, path.path(), type != "ImplementationSpecific");
    }
    check_backend(c, path.backend(), service_name);
  }
}

// What passes in an update because the stored Ingress has the same fault.
struct Leniency {
  bool secret_names = false;
  bool wildcard_rules = false;
  bool service_names_with_digit = false;
};

Leniency leniency_after(const Checker& c, networking::v1::IngressSpec previous) {
  Leniency leniency{.service_names_with_digit = c.enabled(Gate::RelaxedServiceNameValidation)};
  const auto note = [&](IngressBackend backend) {
    const String name = backend.service().name();
    leniency.service_names_with_digit |=
        c.since(Change::StoredServiceNamesForgiven) && is_dns1123_label(name) && !is_dns1035_label(name);
  };
  note(previous.default_backend());
  for (const auto rule : previous.rules()) {
    for (const auto path : rule.http().paths()) note(path.backend());
    if (!contains(rule.host(), "*")) continue;
    Checker silent = c.silent();
    check_http(silent, rule.http(), kDns1035Label);
    leniency.wildcard_rules |= silent.error_count() > 0;
  }
  for (const auto tls : previous.tls()) {
    leniency.secret_names |= tls.secret_name().is_set() && !is_dns1123_subdomain(tls.secret_name());
  }
  return leniency;
}

void check_class_annotation(Checker& c, String annotation, String class_name) {
  if (!annotation.is_set()) return;
  if (!class_name.is_set()) {
    c.warn(annotation, "ingress-class-annotation"_rule, "this annotation is deprecated; use spec.ingressClassName");
  } else if (annotation != class_name) {
    c.invalid(
        Path(annotation).as("annotations").child(kClassAnnotation), "ingress-class-conflict"_rule,
        concat("spec.ingressClassName is ", quote(class_name), "; remove this annotation, or make the two agree"));
  }
}

}  // namespace

void check_ingress(Checker& c, Ingress ingress, Ingress previous) {
  const auto spec = ingress.spec();
  const Leniency leniency = leniency_after(c, previous.spec());
  const Format& service_name = leniency.service_names_with_digit ? kDnsLabel : kDns1035Label;
  check_metadata_and_finalizers(c, ingress.metadata(), Scope::Namespaced);
  if (spec.default_backend().is_set()) {
    check_backend(c, spec.default_backend(), service_name);
  } else if (spec.rules().empty()) {
    c.invalid(spec, "ingress-no-route"_rule, "add rules or a defaultBackend");
  }
  for (const auto rule : spec.rules()) {
    const String host = rule.host();
    if (!family_name(host).empty()) {
      c.invalid(host, "ingress-host-address"_rule, "a host is a DNS name; to serve an IP address, leave it out");
    } else if (host.is_set()) {
      check_host(c, host);
    }
    if (!leniency.wildcard_rules || !contains(host, "*")) check_http(c, rule.http(), service_name);
  }
  for (const auto tls : spec.tls()) {
    for (const String host : tls.hosts()) check_host(c, host);
    if (!leniency.secret_names) c.format(tls.secret_name(), kDnsSubdomain);
  }
  c.format(spec.ingress_class_name(), kDnsSubdomain);
  if (!previous.is_set()) {
    check_class_annotation(c, ingress.metadata().annotations()[kClassAnnotation], spec.ingress_class_name());
  }
}

void default_ingress_class(Editor& e, IngressClass ingress_class) {
  const auto parameters = ingress_class.spec().parameters();
  if (parameters.is_set()) e.default_text(parameters.scope(), "Cluster");
}

void check_ingress_class(Checker& c, IngressClass ingress_class, IngressClass previous) {
  const String controller = ingress_class.spec().controller();
  check_metadata_and_finalizers(c, ingress_class.metadata(), Scope::Cluster);
  if (c.required(controller)) c.format(controller, kDomainPrefixedPath);
  c.max_bytes(controller, kLongestController);
  if (previous.is_set()) c.immutable(controller, previous.spec().controller());

  const auto parameters = ingress_class.spec().parameters();
  if (!parameters.is_set()) return;
  check_reference(c, parameters);
  c.one_of(parameters.scope(), {"Cluster", "Namespace"});
  const String where = parameters.namespace_();
  if (parameters.scope() == "Namespace") {
    if (!where.is_set()) c.missing(where, "ingress-class-scope"_rule, "name the namespace, or make the scope Cluster");
    c.format(where, kDnsLabel);
  } else if (parameters.scope() == "Cluster" && where.is_set()) {
    c.forbidden(where, "ingress-class-scope"_rule, "remove this, or make the scope Namespace");
  }
}

}  // namespace kubelith
