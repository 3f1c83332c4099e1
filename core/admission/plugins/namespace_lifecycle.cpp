// NamespaceLifecycle: new objects need a namespace that exists and is not on its way out.
#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"

namespace kubelith::admission {
namespace {

bool is_permanent_namespace(std::string_view name) {
  return name == "default" || name == "kube-system" || name == "kube-public";
}

Path namespace_field(const Request& request) { return field_of(request.object, {"metadata", "namespace"}); }

}  // namespace

void check_namespace_lifecycle(Request& request) {
  if (request.kind_name() == kNamespaceKind) {
    if (request.operation != Operation::Delete || !is_permanent_namespace(request.name)) return;
    return request.refuse(request.previous, "namespace-permanent"_rule,
                          concat("the namespace ", quote(request.name), " can never be deleted"));
  }
  if (request.space.empty() || request.operation != Operation::Create) return;
  // A review would otherwise give away which namespaces there are.
  if (request.kind == "LocalSubjectAccessReview") return;

  const store::Item* item = request.store.find(kNamespaceKind, {}, request.space);
  if (item == nullptr) {
    // The server makes these itself.
    if (is_permanent_namespace(request.space) || request.space == "kube-node-lease") return;
    if (!is_known_absent(request, kNamespaceKind, {}, request.space)) return;
    return request.refuse(namespace_field(request), "namespace-missing"_rule,
                          concat("the cluster has no namespace ", quote(request.space), ", so create it first",
                                 similar_name(request, kNamespaceKind, {}, request.space)),
                          404, Reason::NotFound);
  }
  const store::Item* live = item->in_cluster();
  if (live == nullptr || live->as<core::v1::Namespace>().status().phase() != "Terminating") return;
  request.refuse(namespace_field(request), "namespace-terminating"_rule,
                 concat("the namespace ", quote(request.space),
                        " is being deleted and takes nothing new; wait until it is gone, and create it again"));
}

}  // namespace kubelith::admission
