// Writes to a CRD's status.
#include "core/groups/status.h"

#include "core/crd/metadata.h"
#include "core/gen/apiextensions_v1.h"
#include "core/rules/formats.h"

namespace kubelith::subresources {
namespace {

using apiextensions::v1::CustomResourceDefinition;

void check_definition_status(Checker& c, CustomResourceDefinition crd, CustomResourceDefinition /*previous*/) {
  const auto accepted = crd.status().accepted_names();
  for (const String name : {accepted.plural(), accepted.singular()}) c.format(name, kDns1035Label);
  for (const String kind : {accepted.kind(), accepted.list_kind()}) c.format(kind, crd::kKindName);
  for (const List<String> names : {accepted.short_names(), accepted.categories()}) {
    for (const String name : names) c.format(name, kDns1035Label, Unset::IsChecked);
  }
  if (accepted.kind().is_set() && accepted.kind() == accepted.list_kind())
    c.invalid(accepted.list_kind(), "crd-list-kind"_rule, "a list's kind differs from that of its items");
}

constexpr SubresourceRules kRules[] = {kStatusRules<CustomResourceDefinition, check_definition_status>};

}  // namespace

extern constexpr std::span<const SubresourceRules> kApiExtensions = kRules;

}  // namespace kubelith::subresources
