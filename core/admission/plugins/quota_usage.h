// What an object counts for in a ResourceQuota, and which quotas it falls under.
#pragma once

#include "core/admission/plugins/pod_resources.h"
#include "core/rules/checker.h"

namespace kubelith::admission {

// A kind, as quotas see it.
class QuotaMeter {
 public:
  // `type` is that of the kind's hub version, or kAnyType for a custom resource.
  QuotaMeter(const Checker& checker, schema::TypeId type, std::string_view group, std::string_view resource);

  // Whether objects of the kind can count for a resource of this name.
  bool measures(std::string_view name) const;
  Amounts usage_of(View object) const;
  bool is_in_scope(View object, core::v1::ResourceQuotaSpec quota) const;

 private:
  bool matches_scope(View object, std::string_view scope, std::string_view relation, List<String> values) const;

  const Checker& checker_;
  schema::TypeId type_;
  std::string count_name_;     // "count/deployments.apps"
  std::string_view old_name_;  // "secrets", for the few kinds that were counted before `count/` came
};

}  // namespace kubelith::admission
