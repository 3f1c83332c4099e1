#include "core/api/describing/columns.h"

#include "core/api/describing/ages.h"
#include "core/api/describing/cells.h"
#include "core/base/text.h"

namespace kubelith::api {
namespace {

using Cell = Json (*)(Value);

constexpr Column computed(std::string_view name, Cell cell, std::string_view type = "string") {
  return {name, "", "", cell, type};
}
constexpr Column count(std::string_view name, std::string_view path) { return {name, path, "", nullptr, "integer"}; }
constexpr Column flag(std::string_view name, std::string_view path) { return {name, path, "", nullptr, "boolean"}; }
constexpr Column wide(Column column) {
  column.is_wide = true;
  return column;
}

size_t size_at(Value object, std::string_view path) {
  return at(object, path).items().size() + at(object, path).entries().size();
}
Json pair_at(Value object, std::string_view first, std::string_view second) {
  return text_at(object, second).empty() ? "" : concat(text_at(object, first), '/', text_at(object, second));
}

Json number_or_none(Value level, std::string_view limit) {
  const Value number = at(at(level, "spec.limited"), limit);
  return number.is_absent() ? Json("<none>") : Json(number);
}

constexpr std::string_view kNone = "<none>";
constexpr std::string_view kUnset = "<unset>";
constexpr std::string_view kUnknown = "<unknown>";

constexpr Column kName{"Name", ".metadata.name"};
constexpr Column kAge = computed("Age", [](Value o) -> Json { return age_of(at(o, "metadata.creationTimestamp")); });
constexpr Column kCreatedAt{"Created At", ".metadata.creationTimestamp", "", nullptr, "date"};
constexpr Column kContainers = wide({"Containers", ".spec.template.spec.containers[*].name"});
constexpr Column kImages = wide({"Images", ".spec.template.spec.containers[*].image"});
constexpr Column kSelector =
    wide(computed("Selector", [](Value o) { return cells::selector(at(o, "spec.selector")); }));
constexpr Column kPlainSelector =
    wide(computed("Selector", [](Value o) { return cells::labels(at(o, "spec.selector")); }));
constexpr Column kReadyReplicas = computed("Ready", [](Value o) -> Json {
  return concat(at(o, "status.readyReplicas").as_int(), '/', at(o, "spec.replicas").as_int());
});
constexpr Column kVolumeMode = wide({"VolumeMode", ".spec.volumeMode", kUnset});
constexpr Column kAttributesClass{"VolumeAttributesClass", ".spec.volumeAttributesClassName", kUnset};

std::vector<Column> workload_columns(std::string_view kind) {
  if (kind == "Pod") {
    return {kName,
            computed("Ready", cells::pod_ready),
            computed("Status", cells::pod_status),
            computed("Restarts", cells::pod_restarts),
            kAge,
            wide({"IP", ".status.podIP", kNone}),
            wide({"Node", ".spec.nodeName", kNone}),
            wide({"Nominated Node", ".status.nominatedNodeName", kNone}),
            wide(computed("Readiness Gates", cells::pod_readiness_gates))};
  }
  if (kind == "Deployment") {
    return {kName,
            kReadyReplicas,
            count("Up-to-date", ".status.updatedReplicas"),
            count("Available", ".status.availableReplicas"),
            kAge,
            kContainers,
            kImages,
            kSelector};
  }
  if (kind == "ReplicaSet" || kind == "ReplicationController") {
    return {kName,
            count("Desired", ".spec.replicas"),
            count("Current", ".status.replicas"),
            count("Ready", ".status.readyReplicas"),
            kAge,
            kContainers,
            kImages,
            kind == "ReplicaSet" ? kSelector : kPlainSelector};
  }
  if (kind == "StatefulSet") return {kName, kReadyReplicas, kAge, kContainers, kImages};
  if (kind == "DaemonSet") {
    return {kName,
            count("Desired", ".status.desiredNumberScheduled"),
            count("Current", ".status.currentNumberScheduled"),
            count("Ready", ".status.numberReady"),
            count("Up-to-date", ".status.updatedNumberScheduled"),
            count("Available", ".status.numberAvailable"),
            computed("Node Selector", [](Value o) { return cells::labels(at(o, "spec.template.spec.nodeSelector")); }),
            kAge,
            kContainers,
            kImages,
            kSelector};
  }
  if (kind == "Job") {
    return {kName,
            computed("Status", cells::job_status),
            computed("Completions", cells::job_completions),
            computed("Duration", cells::job_duration),
            kAge,
            kContainers,
            kImages,
            kSelector};
  }
  if (kind == "CronJob") {
    const Cell last = [](Value o) -> Json {
      return text_at(o, "status.lastScheduleTime").empty() ? "<none>" : age_of(at(o, "status.lastScheduleTime"));
    };
    return {
        kName,
        {"Schedule", ".spec.schedule"},
        {"Timezone", ".spec.timeZone", kNone},
        computed(
            "Suspend", [](Value o) -> Json { return at(o, "spec.suspend").as_bool() ? "True" : "False"; }, "boolean"),
        computed(
            "Active", [](Value o) -> Json { return size_at(o, "status.active"); }, "integer"),
        computed("Last Schedule", last),
        kAge,
        wide({"Containers", ".spec.jobTemplate.spec.template.spec.containers[*].name"}),
        wide({"Images", ".spec.jobTemplate.spec.template.spec.containers[*].image"}),
        wide(computed("Selector", [](Value o) { return cells::selector(at(o, "spec.jobTemplate.spec.selector")); }))};
  }
  if (kind == "PodTemplate") {
    return {kName,
            {"Containers", ".template.spec.containers[*].name"},
            {"Images", ".template.spec.containers[*].image"},
            computed("Pod Labels", [](Value o) { return cells::labels(at(o, "template.metadata.labels")); })};
  }
  if (kind == "HorizontalPodAutoscaler") {
    return {kName,
            computed("Reference",
                     [](Value o) { return pair_at(o, "spec.scaleTargetRef.kind", "spec.scaleTargetRef.name"); }),
            computed("Targets", cells::autoscaler_targets),
            {"MinPods", ".spec.minReplicas", kUnset},
            count("MaxPods", ".spec.maxReplicas"),
            count("Replicas", ".status.currentReplicas"),
            kAge};
  }
  if (kind == "PodDisruptionBudget") {
    return {kName,
            {"Min Available", ".spec.minAvailable", "N/A"},
            {"Max Unavailable", ".spec.maxUnavailable", "N/A"},
            count("Allowed Disruptions", ".status.disruptionsAllowed"),
            kAge};
  }
  if (kind == "Scale") return {kName, count("Desired", ".spec.replicas"), count("Available", ".status.replicas"), kAge};
  return {};
}

std::vector<Column> network_columns(std::string_view kind) {
  if (kind == "Service") {
    return {kName,
            {"Type", ".spec.type"},
            {"Cluster-IP", ".spec.clusterIP", kNone},
            computed("External-IP", cells::service_external_ip),
            computed("Port(s)", cells::service_ports),
            kAge,
            kPlainSelector};
  }
  if (kind == "Endpoints") return {kName, computed("Endpoints", cells::endpoints_addresses), kAge};
  if (kind == "EndpointSlice") {
    return {kName,
            {"AddressType", ".addressType"},
            {"Ports", ".ports[*].port", kUnset},
            {"Endpoints", ".endpoints[*].addresses[*]", kUnset},
            kAge};
  }
  if (kind == "Ingress") {
    return {kName,
            {"Class", ".spec.ingressClassName", kNone},
            {"Hosts", ".spec.rules[*].host", "*"},
            computed("Address", cells::ingress_address),
            computed("Ports", [](Value o) -> Json { return size_at(o, "spec.tls") > 0 ? "80, 443" : "80"; }),
            kAge};
  }
  if (kind == "IngressClass")
    return {kName, {"Controller", ".spec.controller"}, computed("Parameters", cells::ingress_class_parameters), kAge};
  if (kind == "NetworkPolicy")
    return {kName, computed("Pod-Selector", [](Value o) { return cells::selector(at(o, "spec.podSelector")); }), kAge};
  if (kind == "ServiceCIDR") return {kName, {"CIDRs", ".spec.cidrs[*]"}, kAge};
  return {};
}

std::vector<Column> storage_columns(std::string_view kind) {
  if (kind == "PersistentVolumeClaim") {
    return {kName,
            computed("Status", cells::phase),
            {"Volume", ".spec.volumeName"},
            computed("Capacity", cells::claim_capacity),
            computed("Access Modes", [](Value o) { return cells::access_modes(at(o, "status.accessModes")); }),
            {"StorageClass", ".spec.storageClassName"},
            kAttributesClass,
            kAge,
            kVolumeMode};
  }
  if (kind == "PersistentVolume") {
    return {kName,
            {"Capacity", ".spec.capacity.storage"},
            computed("Access Modes", [](Value o) { return cells::access_modes(at(o, "spec.accessModes")); }),
            {"Reclaim Policy", ".spec.persistentVolumeReclaimPolicy"},
            computed("Status", cells::phase),
            computed("Claim", [](Value o) { return pair_at(o, "spec.claimRef.namespace", "spec.claimRef.name"); }),
            {"StorageClass", ".spec.storageClassName"},
            kAttributesClass,
            {"Reason", ".status.reason"},
            kAge,
            kVolumeMode};
  }
  if (kind == "StorageClass") {
    return {computed("Name", cells::storage_class_name),
            {"Provisioner", ".provisioner"},
            {"ReclaimPolicy", ".reclaimPolicy"},
            {"VolumeBindingMode", ".volumeBindingMode"},
            flag("AllowVolumeExpansion", ".allowVolumeExpansion"),
            kAge};
  }
  if (kind == "CSIDriver") {
    return {kName,
            flag("AttachRequired", ".spec.attachRequired"),
            flag("PodInfoOnMount", ".spec.podInfoOnMount"),
            flag("StorageCapacity", ".spec.storageCapacity"),
            {"TokenRequests", ".spec.tokenRequests[*].audience", kUnset},
            flag("RequiresRepublish", ".spec.requiresRepublish"),
            {"Modes", ".spec.volumeLifecycleModes[*]", kNone},
            kAge};
  }
  if (kind == "CSINode")
    return {kName,
            computed(
                "Drivers", [](Value o) -> Json { return size_at(o, "spec.drivers"); }, "integer"),
            kAge};
  if (kind == "VolumeAttachment") {
    return {kName,
            {"Attacher", ".spec.attacher"},
            {"PV", ".spec.source.persistentVolumeName"},
            {"Node", ".spec.nodeName"},
            flag("Attached", ".status.attached"),
            kAge};
  }
  if (kind == "VolumeAttributesClass") return {kName, {"DriverName", ".driverName"}, kAge};
  if (kind == "ResourceClaim") return {kName, computed("State", cells::resource_claim_state), kAge};
  if (kind == "ResourceSlice")
    return {kName, {"Node", ".spec.nodeName"}, {"Driver", ".spec.driver"}, {"Pool", ".spec.pool.name"}, kAge};
  return {};
}

std::vector<Column> access_columns(std::string_view kind) {
  if (kind == "RoleBinding" || kind == "ClusterRoleBinding") {
    return {kName,
            computed("Role", [](Value o) { return pair_at(o, "roleRef.kind", "roleRef.name"); }),
            kAge,
            wide(computed("Users", [](Value o) { return cells::subjects(o, "User"); })),
            wide(computed("Groups", [](Value o) { return cells::subjects(o, "Group"); })),
            wide(computed("ServiceAccounts", [](Value o) { return cells::subjects(o, "ServiceAccount"); }))};
  }
  if (kind == "CertificateSigningRequest") {
    const Cell duration = [](Value o) -> Json {
      const Value seconds = at(o, "spec.expirationSeconds");
      return seconds.is_absent() ? "<none>" : short_duration(seconds.as_int());
    };
    return {kName,
            kAge,
            {"SignerName", ".spec.signerName"},
            {"Requestor", ".spec.username"},
            computed("RequestedDuration", duration),
            computed("Condition", cells::signing_request_condition)};
  }
  if (kind.ends_with("WebhookConfiguration"))
    return {kName,
            computed(
                "Webhooks", [](Value o) -> Json { return size_at(o, "webhooks"); }, "integer"),
            kAge};
  if (kind == "ValidatingAdmissionPolicy") {
    const Cell parameter = [](Value o) -> Json {
      return at(o, "spec.paramKind").is_absent() ? kUnset
                                                 : pair_at(o, "spec.paramKind.apiVersion", "spec.paramKind.kind");
    };
    return {kName,
            computed(
                "Validations", [](Value o) -> Json { return size_at(o, "spec.validations"); }, "integer"),
            computed("ParamKind", parameter), kAge};
  }
  if (kind.ends_with("AdmissionPolicyBinding"))
    return {kName, {"PolicyName", ".spec.policyName"}, {"ParamRef", ".spec.paramRef.name", kUnset}, kAge};
  if (kind == "ServiceAccount")
    return {kName, computed("Secrets", [](Value o) -> Json { return size_at(o, "secrets"); }), kAge};
  return {};
}

std::vector<Column> other_columns(std::string_view kind) {
  constexpr Column kData =
      computed("Data", [](Value o) -> Json { return size_at(o, "data") + size_at(o, "binaryData"); });
  if (kind == "ConfigMap") return {kName, kData, kAge};
  if (kind == "Secret") return {kName, {"Type", ".type"}, kData, kAge};
  if (kind == "Namespace") return {kName, {"Status", ".status.phase"}, kAge};
  if (kind == "Node") {
    return {kName,
            computed("Status", cells::node_status),
            computed("Roles", cells::node_roles),
            kAge,
            {"Version", ".status.nodeInfo.kubeletVersion"},
            wide({"Internal-IP", ".status.addresses[?(@.type=='InternalIP')].address", kNone}),
            wide({"External-IP", ".status.addresses[?(@.type=='ExternalIP')].address", kNone}),
            wide({"OS-Image", ".status.nodeInfo.osImage", kUnknown}),
            wide({"Kernel-Version", ".status.nodeInfo.kernelVersion", kUnknown}),
            wide({"Container-Runtime", ".status.nodeInfo.containerRuntimeVersion", kUnknown})};
  }
  if (kind == "Event") {
    const Cell message = [](Value o) -> Json { return trim_space(concat(text_at(o, "message"), text_at(o, "note"))); };
    const Cell part = [](Value o) -> Json {
      return concat(text_at(o, "involvedObject.fieldPath"), text_at(o, "regarding.fieldPath"));
    };
    return {computed("Last Seen", cells::event_last_seen),
            {"Type", ".type"},
            {"Reason", ".reason"},
            computed("Object", cells::event_object),
            wide(computed("Subobject", part)),
            wide(computed("Source", cells::event_source)),
            computed("Message", message),
            wide(computed("First Seen", cells::event_first_seen)),
            wide(computed("Count", cells::event_count)),
            wide(kName)};
  }
  if (kind == "ResourceQuota") {
    return {kName, computed("Request", [](Value o) { return cells::quota_use(o, false); }),
            computed("Limit", [](Value o) { return cells::quota_use(o, true); }), kAge};
  }
  if (kind == "PriorityClass") {
    return {kName,
            count("Value", ".value"),
            flag("Global-Default", ".globalDefault"),
            kAge,
            {"PreemptionPolicy", ".preemptionPolicy"}};
  }
  if (kind == "PriorityLevelConfiguration") {
    return {kName,
            {"Type", ".spec.type"},
            computed("NominalConcurrencyShares", [](Value o) { return number_or_none(o, "nominalConcurrencyShares"); }),
            computed("Queues", [](Value o) { return number_or_none(o, "limitResponse.queuing.queues"); }),
            computed("HandSize", [](Value o) { return number_or_none(o, "limitResponse.queuing.handSize"); }),
            computed("QueueLengthLimit",
                     [](Value o) { return number_or_none(o, "limitResponse.queuing.queueLengthLimit"); }),
            kAge};
  }
  if (kind == "Lease") return {kName, {"Holder", ".spec.holderIdentity"}, kAge};
  if (kind == "RuntimeClass") return {kName, {"Handler", ".handler"}, kAge};
  if (kind == "ControllerRevision")
    return {kName,
            {"Controller", ".metadata.ownerReferences[?(@.controller==true)].name", kNone},
            count("Revision", ".revision"),
            kAge};
  for (const std::string_view plain :
       {"ClusterRole", "CSIStorageCapacity", "CustomResourceDefinition", "LimitRange", "Role"}) {
    if (kind == plain) return {kName, kCreatedAt};
  }
  return {};
}

}  // namespace

std::vector<Column> built_in_columns(std::string_view kind) {
  for (const auto columns_of : {workload_columns, network_columns, storage_columns, access_columns, other_columns}) {
    if (std::vector<Column> columns = columns_of(kind); !columns.empty()) return columns;
  }
  return {kName, kAge};
}

}  // namespace kubelith::api
