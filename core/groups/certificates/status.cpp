// Writes to the status of signing requests, and their approval.
#include "core/groups/status.h"

#include <algorithm>
#include <vector>

#include "core/base/base64.h"
#include "core/base/x509.h"
#include "core/gen/certificates_v1.h"
#include "core/gen/certificates_v1beta1.h"

namespace kubelith::subresources {
namespace {

using certificates::v1::CertificateSigningRequest;
using certificates::v1beta1::PodCertificateRequest;
using SigningCondition = certificates::v1::CertificateSigningRequestCondition;

constexpr std::string_view kDecisions[] = {"Approved", "Denied"};

std::vector<SigningCondition> conditions_of_type(CertificateSigningRequest request, std::string_view type) {
  std::vector<SigningCondition> found;
  for (const SigningCondition condition : request.status().conditions()) {
    if (condition.type() == type) found.push_back(condition);
  }
  return found;
}

// A condition whose status stays keeps its time.
void keep_transition_times(Editor& e, CertificateSigningRequest request, CertificateSigningRequest previous) {
  StringSet states(e.arena());
  std::vector<TimeText> times;
  const auto state_of = [&](SigningCondition condition) {
    return e.arena().copy(concat(condition.type().size(), ':', condition.type(), condition.status()));
  };
  for (const SigningCondition condition : previous.status().conditions()) {
    if (!is_missing(condition.last_transition_time()) && states.insert(state_of(condition)))
      times.push_back(condition.last_transition_time());
  }
  for (const SigningCondition condition : request.status().conditions()) {
    const size_t position = states.position(state_of(condition));
    if (is_missing(condition.last_transition_time()) && position != StringSet::kNotFound)
      e.copy(condition.last_transition_time(), times[position]);
  }
}

void date_signing_conditions(Editor& e, View request, std::string_view now) {
  for (const SigningCondition condition : CertificateSigningRequest(request.slot()).status().conditions()) {
    for (const TimeText time : {condition.last_update_time(), condition.last_transition_time()}) {
      if (is_missing(time)) e.set_text(time, now);
    }
  }
}

void presume_decision(Editor& e, View sent, View previous) {
  for (const std::string_view type : kDecisions) {
    const std::vector<SigningCondition> decided = conditions_of_type(CertificateSigningRequest(sent.slot()), type);
    if (!decided.empty()) e.append(CertificateSigningRequest(previous.slot()).status().conditions(), decided[0].raw());
  }
}

void prepare_signing_status(Editor& e, CertificateSigningRequest request, CertificateSigningRequest previous) {
  keep_spec(e, request, previous);
  // An edit of a decision is undone. To add or remove one is an error.
  for (const std::string_view type : kDecisions) {
    const std::vector<SigningCondition> now = conditions_of_type(request, type);
    const std::vector<SigningCondition> before = conditions_of_type(previous, type);
    if (now.size() != before.size()) continue;
    for (size_t i = 0; i < now.size(); ++i) e.copy(now[i], before[i]);
  }
  keep_transition_times(e, request, previous);
}

void prepare_approval(Editor& e, CertificateSigningRequest request, CertificateSigningRequest previous) {
  keep_spec(e, request, previous);
  e.copy(request.status().certificate(), previous.status().certificate());
  keep_transition_times(e, request, previous);
}

void check_signing_conditions(Checker& c, CertificateSigningRequest request, CertificateSigningRequest previous) {
  const auto conditions = request.status().conditions();
  check_finalizer_names(c, request.metadata());
  StringSet types(c.arena());
  for (const SigningCondition condition : conditions) {
    const String type = condition.type();
    const bool is_decision = type == "Approved" || type == "Denied";
    c.required(type);
    if (c.required(condition.status())) {
      if (is_decision || type == "Failed") {
        c.one_of(condition.status(), {"True"});
      } else {
        check_condition_status(c, condition.status());
      }
    }
    if (is_decision && types.contains(type == "Approved" ? "Denied" : "Approved"))
      c.invalid(Path(type).up(2), "csr-decision"_rule, "a request is Approved or Denied, not both");
    if (!types.insert(type))
      c.duplicate(type, "condition-repeated"_rule, concat("keep one condition of the type ", quote(type)));
  }
  for (const std::string_view type : {"Approved", "Denied", "Failed"}) {
    if (!types.contains(type) && !conditions_of_type(previous, type).empty())
      c.forbidden(conditions, "csr-decision"_rule, concat("the condition ", type, " is final; keep it"));
  }
}

bool is_certificate_chain(std::string_view pem) {
  const std::vector<PemBlock> blocks = pem_blocks(pem);
  return !blocks.empty() && std::all_of(blocks.begin(), blocks.end(), is_certificate);
}

void check_signing_status(Checker& c, CertificateSigningRequest request, CertificateSigningRequest previous) {
  check_signing_conditions(c, request, previous);
  for (const std::string_view type : kDecisions) {
    const size_t count = conditions_of_type(request, type).size();
    if (count == 0 || count == conditions_of_type(previous, type).size()) continue;
    c.forbidden(request.status().conditions(), "csr-decision"_rule,
                concat("only a write to the approval subresource can add the condition ", type));
  }
  const Bytes certificate = request.status().certificate();
  const Bytes before = previous.status().certificate();
  if (certificate.text() == before.text()) return;
  if (!before.text().empty()) c.forbidden(certificate, "csr-certificate"_rule, "a certificate is issued once; keep it");
  if (!certificate.text().empty() && !is_certificate_chain(base64_decode(certificate.text()).value_or("")))
    c.invalid(certificate, "csr-certificate"_rule,
              "this must be the base64 of PEM blocks CERTIFICATE, with no headers");
}

void check_issued_times(Checker& c, certificates::v1beta1::PodCertificateRequestStatus status) {
  for (const TimeText time : {status.not_before(), status.begin_refresh_at(), status.not_after()}) c.required(time);
  if (!status.begin_refresh_at().is_set() || !status.not_before().is_set() || !status.not_after().is_set()) return;
  if (is_earlier(status.begin_refresh_at(), status.not_before()) ||
      is_earlier(status.not_after(), status.begin_refresh_at()))
    c.invalid(status.begin_refresh_at(), "pod-certificate-status"_rule,
              "make this a time between notBefore and notAfter");
}

// Such a request is answered once: it is issued, denied or fails.
void check_pod_request_status(Checker& c, PodCertificateRequest request, PodCertificateRequest previous) {
  const auto status = request.status();
  if (!previous.status().conditions().empty()) {
    c.immutable(status, previous.status());
    return;
  }
  check_conditions(c, status.conditions());
  for (size_t i = 0; i < status.conditions().size(); ++i) {
    const auto condition = status.conditions()[i];
    if (!c.one_of(condition.type(), {"Denied", "Failed", "Issued"}, Unset::IsChecked)) continue;
    c.one_of(condition.status(), {"True"}, Unset::IsChecked);
    if (i > 0) c.invalid(condition.type(), "pod-certificate-status"_rule, "keep one of Issued, Denied and Failed");
  }
  if (has_condition(status.conditions(), "Issued")) {
    if (is_certificate_chain(status.certificate_chain())) return check_issued_times(c, status);
    c.invalid(status.certificate_chain(), "pod-certificate-status"_rule, "give the chain, as PEM blocks CERTIFICATE");
  } else if (!same_except(status, previous.status(), {status.conditions()})) {
    c.invalid(status, "pod-certificate-status"_rule, "without the condition Issued, set nothing but conditions");
  }
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<CertificateSigningRequest, check_signing_status, prepare_signing_status>.dating(date_signing_conditions).presuming(presume_decision),
    rules_for<CertificateSigningRequest, prepare_approval, check_signing_conditions>("approval").dating(date_signing_conditions),
    kStatusRules<PodCertificateRequest, check_pod_request_status, keep_spec_and_metadata<PodCertificateRequest>>,
};

}  // namespace

extern constexpr std::span<const SubresourceRules> kCertificates = kRules;

}  // namespace kubelith::subresources
