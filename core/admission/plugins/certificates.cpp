// CertificateApproval, CertificateSigning, ClusterTrustBundleAttest and CertificateSubjectRestriction: who may act
// for a signer, and what nobody may ask of the server's own.
#include "core/admission/authorization/rights.h"
#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/base/base64.h"
#include "core/base/der.h"
#include "core/gen/certificates_v1.h"
#include "core/gen/gates.h"

namespace kubelith::admission {
namespace {

using certificates::v1::CertificateSigningRequest;

constexpr std::string_view kCertificatesGroup = "certificates.k8s.io";

// A right over a signer is given by its name, or for all in its domain.
void require_signer_right(Request& request, std::string_view verb, std::string_view signer) {
  const Rights rights = rights_of(request);
  const std::string whole_domain = concat(signer.substr(0, signer.find('/')), "/*");
  Access access{.verb = verb, .group = kCertificatesGroup, .resource = "signers"};
  for (const std::string_view name : {std::string_view(whole_domain), signer}) {
    access.name = name;
    const Decision decision = rights.decide(access);
    if (decision.answer == Decision::Unknown) {
      request.skip(
          concat("whether the user may ", verb, " for the signer ", quote(signer), ", since ", decision.reason));
    }
    if (decision.answer != Decision::Denied) return;
  }
  request.refuse(field_of(request.object, {"spec", "signerName"}), "signer-not-allowed"_rule,
                 concat("the user may not ", verb, " for this signer; bind it to a ClusterRole with the rule ",
                        rule_text(access)));
}

bool names_organization(std::string_view request_der, std::string_view organization) {
  constexpr uint8_t kSet = 0x31;
  constexpr std::string_view kOrganizationId = "\x55\x04\x0a";
  constexpr uint8_t kStringTags[] = {0x0c, 0x13, 0x14, 0x16};  // UTF8, Printable, T61 and IA5
  DerReader body = DerReader(request_der).enter(kDerSequence).enter(kDerSequence);
  body.take(kDerInteger);
  DerReader subject = body.enter(kDerSequence);
  while (const auto part = subject.take(kSet)) {
    DerReader attributes(*part);
    while (const auto content = attributes.take(kDerSequence)) {
      DerReader attribute(*content);
      if (attribute.take(kDerObjectId) != kOrganizationId) continue;
      for (const uint8_t tag : kStringTags) {
        if (attribute.take(tag) == organization) return true;
      }
    }
  }
  return false;
}

// The garbage collector must be able to do its work on any object.
bool changes_only_ownership(View object, View previous) {
  const meta::v1::ObjectMeta metadata(member_of(object, "metadata").slot());
  return same(member_of(object, "spec"), member_of(previous, "spec")) &&
         same_except(
             metadata, member_of(previous, "metadata"),
             {metadata.owner_references(), metadata.finalizers(), metadata.managed_fields(), metadata.self_link()});
}

}  // namespace

void check_certificate_approval(Request& request) {
  const auto previous = request.previous_as<CertificateSigningRequest>();
  if (previous.is_set() && request.subresource == "approval") {
    require_signer_right(request, "approve", previous.spec().signer_name());
  }
}

void check_certificate_signing(Request& request) {
  const auto previous = request.previous_as<CertificateSigningRequest>();
  if (!previous.is_set() || request.subresource != "status") return;
  if (same(request.object_as<CertificateSigningRequest>().status(), previous.status())) return;
  require_signer_right(request, "sign", previous.spec().signer_name());
}

void check_bundle_attestation(Request& request) {
  if (request.kind_name() != store::KindName{kCertificatesGroup, "ClusterTrustBundle"}) return;
  const std::string_view signer = request.object.raw().get("spec").get("signerName").as_string();
  if (signer.empty() || !request.editor.enabled(Gate::ClusterTrustBundle)) return;
  if (request.previous.is_set() && changes_only_ownership(request.object, request.previous)) return;
  require_signer_right(request, "attest", signer);
}

void check_certificate_subject(Request& request) {
  const auto spec = created<CertificateSigningRequest>(request).spec();
  if (spec.signer_name() != "kubernetes.io/kube-apiserver-client") return;
  const std::string pem = base64_decode(spec.request().text()).value_or("");
  const std::vector<PemBlock> blocks = pem_blocks(pem);
  if (blocks.empty() || !names_organization(blocks[0].bytes, "system:masters")) return;
  request.refuse(
      spec.request(), "certificate-for-masters"_rule,
      "this signer gives no certificate to the group system:masters; name another organization in the request");
}

}  // namespace kubelith::admission
