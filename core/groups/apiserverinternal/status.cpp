// Writes to a StorageVersion's status.
#include "core/groups/status.h"

#include <algorithm>

#include "core/gen/apiserverinternal_v1alpha1.h"
#include "core/rules/formats.h"

namespace kubelith::subresources {
namespace {

using apiserverinternal::v1alpha1::ServerStorageVersion;
using apiserverinternal::v1alpha1::StorageVersion;

bool is_api_version(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos) return is_dns1035_label(text);
  return is_dns1123_subdomain(text.substr(0, slash)) && is_dns1035_label(text.substr(slash + 1));
}
constexpr Format kApiVersion{is_api_version, "storage-version-status"_rule, "an apiVersion, such as v1 or apps/v1"};

void check_server_versions(Checker& c, ServerStorageVersion server) {
  c.format(server.api_server_id(), kDnsSubdomain, Unset::IsChecked);
  c.format(server.encoding_version(), kApiVersion, Unset::IsChecked);
  StringSet decodable(c.arena());
  for (const String version : server.decodable_versions()) {
    c.format(version, kApiVersion, Unset::IsChecked);
    decodable.insert(version);
  }
  if (!decodable.contains(server.encoding_version()))
    c.invalid(server.decodable_versions(), kApiVersion.rule, "a server decodes what it encodes; add encodingVersion");
  for (const String version : server.served_versions()) {
    if (c.format(version, kApiVersion, Unset::IsChecked) && !decodable.contains(version))
      c.invalid(version, kApiVersion.rule, "a server decodes what it serves; add this to decodableVersions");
  }
}

void check_storage_version_status(Checker& c, StorageVersion version, StorageVersion /*previous*/) {
  const auto status = version.status();
  const String first = status.storage_versions()[0].encoding_version();
  bool is_common = !status.storage_versions().empty();
  StringSet servers(c.arena());
  for (const ServerStorageVersion server : status.storage_versions()) {
    check_listed_once(c, servers, server.api_server_id(), server.api_server_id());
    check_server_versions(c, server);
    is_common &= server.encoding_version() == first;
  }
  const String common = status.common_encoding_version();
  if (common.is_set() != is_common || (is_common && common != first)) {
    c.invalid(common, kApiVersion.rule,
              is_common ? concat("every server encodes in ", quote(first), "; set this to that")
                        : "the servers have no encodingVersion in common; remove this");
  }
  StringSet types(c.arena());
  for (const auto condition : status.conditions()) {
    if (!types.insert(condition.type()))
      c.invalid(condition.type(), "condition-repeated"_rule,
                concat("keep one condition of the type ", quote(condition.type())));
    c.format(condition.type(), kQualifiedName, Unset::IsChecked);
    c.format(condition.status(), kQualifiedName, Unset::IsChecked);
    c.required(condition.reason());
    c.required(condition.message());
  }
}

constexpr SubresourceRules kRules[] = {
    kStatusRules<StorageVersion, check_storage_version_status, keep_spec_and_metadata<StorageVersion>>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kApiServerInternal = kRules;

}  // namespace kubelith::subresources
