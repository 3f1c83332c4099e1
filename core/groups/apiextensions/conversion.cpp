// How a CRD's versions are converted.
// Answers to pkg/apis/apiextensions/validation in k8s.io/apiextensions-apiserver.
#include "core/groups/apiextensions/conversion.h"

#include <algorithm>

#include "core/base/base64.h"
#include "core/base/x509.h"
#include "core/rules/formats.h"
#include "core/rules/string_set.h"
#include "core/rules/webhook_client.h"

namespace kubelith::apiextensions {
namespace {

bool has_known_review_version(List<String> versions) {
  for (const String version : versions) {
    if (version == "v1" || version == "v1beta1") return true;
  }
  return false;
}

void check_review_versions(Checker& c, List<String> versions, List<String> previous) {
  if (!c.required(versions)) return;
  StringSet seen(c.arena());
  for (const String version : versions) {
    if (!seen.insert(version)) c.invalid(version, "crd-review-version"_rule, "this version is here twice; remove one");
    c.format(version, kDns1035Label, Unset::IsChecked);
  }
  if (!has_known_review_version(versions) && (previous.empty() || has_known_review_version(previous))) {
    c.invalid(versions, "crd-review-version"_rule, "include v1 or v1beta1, which are all that the server speaks");
  }
}

bool is_usable_bundle(Bytes bundle) {
  const std::string text = base64_decode(bundle.text()).value_or("");
  const std::vector<PemBlock> blocks = pem_blocks(text);
  return text.empty() || std::any_of(blocks.begin(), blocks.end(), is_certificate);
}

}  // namespace

void check_conversion(Checker& c, v1::CustomResourceConversion conversion, v1::CustomResourceConversion previous,
                      bool is_established) {
  if (c.required(conversion.strategy())) c.one_of(conversion.strategy(), {"None", "Webhook"});

  // The server's own form has these two directly under `conversion`. Without a `webhook` they have no slots to rename.
  const v1::WebhookClientConfig config = conversion.webhook().client_config();
  const List<String> review_versions = conversion.webhook().conversion_review_versions();
  const Path config_path = Path(conversion).child("webhookClientConfig");
  const Path versions_path = Path(conversion).child("conversionReviewVersions");
  const bool has_webhook = conversion.strategy() == "Webhook";
  if (!conversion.webhook().is_set()) {
    if (!has_webhook) return;
    c.missing(config_path, "crd-conversion-webhook"_rule, "the Webhook strategy needs webhook.clientConfig");
    return c.missing(versions_path, "crd-conversion-webhook"_rule,
                     "the Webhook strategy needs webhook.conversionReviewVersions");
  }
  const Rename config_name(c, config, config_path);
  const Rename versions_name(c, review_versions, versions_path);

  if (!has_webhook) {
    if (config.is_set()) c.forbidden(config, "crd-conversion-webhook"_rule, "remove this, or set strategy: Webhook");
    if (!review_versions.empty())
      c.forbidden(review_versions, "crd-conversion-webhook"_rule, "remove this, or set strategy: Webhook");
    return;
  }
  if (c.required(config)) check_webhook_client(c, config);
  if (is_established && !is_usable_bundle(config.ca_bundle()) &&
      is_usable_bundle(previous.webhook().client_config().ca_bundle())) {
    c.invalid(config.ca_bundle(), "crd-ca-bundle"_rule, "this holds no certificate; give PEM certificates, in base64");
  }
  check_review_versions(c, review_versions, previous.webhook().conversion_review_versions());
}

}  // namespace kubelith::apiextensions
