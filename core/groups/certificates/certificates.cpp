// Signing requests and trust bundles. Their encoding is checked, and their signatures are not.
// Answers to pkg/apis/certificates/validation and pkg/registry/certificates.
#include <algorithm>

#include "core/base/base64.h"
#include "core/base/x509.h"
#include "core/gen/certificates_v1.h"
#include "core/gen/certificates_v1alpha1.h"
#include "core/gen/certificates_v1beta1.h"
#include "core/groups/storage/signers.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using namespace certificates;

constexpr Format kAnyName{[](std::string_view) { return true; }, kPathSegment.rule, ""};

void prepare_signing_request(Editor& e, v1::CertificateSigningRequest request, v1::CertificateSigningRequest previous) {
  if (previous.is_set()) {
    const auto spec = request.spec();
    if (!same_except(spec, previous.spec(), {spec.username(), spec.uid(), spec.groups(), spec.extra()})) {
      e.checker().warn(spec, "advice-ignored-change"_rule,
                       "the server keeps the previous spec without a word; make a new request");
    }
    e.copy(spec, previous.spec());
    return;
  }
  // The server fills these in from whoever asks.
  e.clear(request.spec().username());
  e.clear(request.spec().uid());
  e.clear(request.spec().groups());
  e.clear(request.spec().extra());
}

void check_signing_request(Checker& c, v1::CertificateSigningRequest request, v1::CertificateSigningRequest previous) {
  check_metadata_and_finalizers(c, request.metadata(), Scope::Cluster, kAnyName);
  if (previous.is_set()) return;
  const auto spec = request.spec();
  const std::string pem = base64_decode(spec.request().text()).value_or("");
  const std::vector<PemBlock> blocks = pem_blocks(pem);
  if (blocks.empty() || blocks[0].type != "CERTIFICATE REQUEST" || !is_signing_request(blocks[0].bytes)) {
    c.invalid(spec.request(), "csr-request"_rule,
              "this must be the base64 of a PEM block CERTIFICATE REQUEST, such as `openssl req -new` writes");
  }
  c.required(spec.usages());
  StringSet usages(c.arena());
  for (const String usage : spec.usages()) {
    c.one_of(usage, {"signing",
                     "digital signature",
                     "content commitment",
                     "key encipherment",
                     "key agreement",
                     "data encipherment",
                     "cert sign",
                     "crl sign",
                     "encipher only",
                     "decipher only",
                     "any",
                     "server auth",
                     "client auth",
                     "code signing",
                     "email protection",
                     "s/mime",
                     "ipsec end system",
                     "ipsec tunnel",
                     "ipsec user",
                     "timestamping",
                     "ocsp signing",
                     "microsoft sgc",
                     "netscape sgc"});
    if (!usages.insert(usage))
      c.duplicate(usage, "csr-usage-repeated"_rule, concat(quote(usage), " is listed already; remove it"));
  }
  if (spec.signer_name() == "kubernetes.io/legacy-unknown") {
    c.invalid(spec.signer_name(), "csr-legacy-signer"_rule, "this signer takes no new requests; name another");
  } else {
    check_signer_name(c, spec.signer_name());
  }
  c.at_least(spec.expiration_seconds(), 600);
}

void check_anchors(Checker& c, String bundle) {
  if (!c.max_bytes(bundle, size_t{1} << 20)) return;
  const std::vector<PemBlock> blocks = pem_blocks(bundle);
  if (blocks.empty())
    c.invalid(bundle, "trust-bundle"_rule, "this holds no PEM block; add at least one CA certificate");
  StringSet seen(c.arena());
  for (size_t i = 0; i < blocks.size(); ++i) {
    const std::optional<Certificate> certificate =
        blocks[i].type == "CERTIFICATE" ? parse_certificate(blocks[i].bytes) : std::nullopt;
    const char* fault = !certificate                    ? "is not a certificate"
                        : blocks[i].has_headers         ? "has PEM headers"
                        : !certificate->is_authority    ? "is not a CA's certificate"
                        : !seen.insert(blocks[i].bytes) ? "repeats an earlier one"
                                                        : nullptr;
    if (fault != nullptr) c.invalid(bundle, "trust-bundle"_rule, concat("block ", i + 1, ' ', fault, "; remove it"));
  }
}

void check_trust_bundle(Checker& c, v1::ClusterTrustBundle bundle, v1::ClusterTrustBundle previous) {
  const auto metadata = bundle.metadata();
  check_metadata_and_finalizers(c, metadata, Scope::Cluster, kAnyName);
  const String signer = bundle.spec().signer_name();
  std::string prefix = signer.is_set() ? concat(signer, ':') : "";
  std::replace(prefix.begin(), prefix.end(), '/', ':');
  for (const String name : {metadata.name(), metadata.generate_name()}) {
    if (!name.is_set()) continue;
    std::string rest(name.value().substr(std::min(prefix.size(), name.size())));
    if (name.slot() != metadata.name().slot() && rest.ends_with('-')) rest.back() = 'a';
    if (name.value().starts_with(prefix) && is_dns1123_subdomain(rest)) continue;
    c.invalid(name, "trust-bundle-name"_rule,
              prefix.empty() ? "a bundle with no signer needs a DNS name"
                             : concat("this must be ", quote(prefix), " and then a DNS name"));
  }
  if (signer.is_set()) check_signer_name(c, signer);
  if (!previous.is_set() || bundle.spec().trust_bundle() != previous.spec().trust_bundle())
    check_anchors(c, bundle.spec().trust_bundle());
  if (previous.is_set()) c.immutable(signer, previous.spec().signer_name());
}

// The beta version is the hub, since it alone has both ways to give a key.
void check_pod_request(Checker& c, v1beta1::PodCertificateRequest request, v1beta1::PodCertificateRequest previous) {
  constexpr int64_t kHour = 3600;
  check_metadata_and_finalizers(c, request.metadata(), Scope::Namespaced,
                                previous.is_set() ? kPathSegment : kDnsSubdomain);
  const auto spec = request.spec();
  if (previous.is_set()) {
    c.immutable(spec, previous.spec());
    return;
  }
  check_signer_name(c, spec.signer_name());
  for (const String name : {spec.pod_name(), spec.service_account_name(), spec.node_name()})
    c.format(name, kDnsSubdomain, Unset::IsChecked);
  for (const String uid : {spec.pod_uid(), spec.service_account_uid(), spec.node_uid()}) {
    if (uid.empty()) c.invalid(uid, "required"_rule, "this is required; give it a value");
    c.max_bytes(uid, 128);
  }
  c.in_range(spec.max_expiration_seconds(), kHour, (is_kubernetes_signer(spec.signer_name()) ? 1 : 91) * (24 * kHour));
  for (const auto [key, value] : spec.unverified_user_annotations()) {
    if (is_domain_prefixed_path(ascii_lower(key.value()))) continue;
    c.invalid(Path(key).up(), kDomainPrefixedPath.rule,
              concat(quote(key), " is not ", kDomainPrefixedPath.description));
  }
  const bool has_request = !spec.stub_pkcs10_request().text().empty();
  const bool has_key = !spec.pkix_public_key().text().empty();
  const bool has_proof = !spec.proof_of_possession().text().empty();
  if (c.since(Change::PodCertificateKeyOrRequest) && (has_key == has_request || has_proof == has_request)) {
    c.invalid(spec, "csr-request"_rule,
              "set stubPKCS10Request, or in v1beta1 both pkixPublicKey and proofOfPossession in its place");
    return;
  }
  if (has_request) {
    if (!is_signing_request(base64_decode(spec.stub_pkcs10_request().text()).value_or(""))) {
      c.invalid(spec.stub_pkcs10_request(), "csr-request"_rule, "this must be the base64 of a PKCS #10 request in DER");
    }
    return;
  }
  const std::string key = base64_decode(spec.pkix_public_key().text()).value_or("");
  if (!parse_public_key(key)) {
    c.invalid(spec.pkix_public_key(), "public-key"_rule, "this must be the base64 of a PKIX public key in DER");
  } else if (!spec.proof_of_possession().is_set()) {
    c.invalid(spec.proof_of_possession(), "required"_rule, "this is required; sign the pod's uid with the key");
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<v1::CertificateSigningRequest, check_signing_request, kStatusSubresource, prepare_signing_request>,
    kKindRules<v1::ClusterTrustBundle, check_trust_bundle>,
    kKindRules<v1beta1::PodCertificateRequest, check_pod_request, kStatusSubresource>,
};
constexpr Conversion kConversions[] = {
    {v1alpha1::ClusterTrustBundle::kType, v1::ClusterTrustBundle::kType},
    {v1beta1::ClusterTrustBundle::kType, v1::ClusterTrustBundle::kType},
    {v1alpha1::PodCertificateRequest::kType, v1beta1::PodCertificateRequest::kType},
    {v1::PodCertificateRequest::kType, v1beta1::PodCertificateRequest::kType},
};

}  // namespace

extern constexpr Group kCertificatesGroup{.kinds = kKinds, .conversions = kConversions};

}  // namespace kubelith
