#include "core/api/describing/cells.h"

#include <algorithm>
#include <set>

#include "core/api/chance.h"
#include "core/api/describing/ages.h"
#include "core/base/text.h"

namespace kubelith::api::cells {
namespace {

using Texts = std::vector<std::string>;

std::string joined(const Texts& texts, std::string_view if_none = "<none>", std::string_view separator = ",") {
  return texts.empty() ? std::string(if_none)
                       : join(std::vector<std::string_view>(texts.begin(), texts.end()), separator);
}

bool is_deleting(Value object) { return is_there(at(object, "metadata.deletionTimestamp")); }

// The first of the paths that leads to something.
Value first_of(Value object, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (is_there(at(object, path))) return at(object, path);
  }
  return {};
}

std::set<std::string_view> sidecars_of(Value pod) {
  std::set<std::string_view> names;
  for (const Value container : at(pod, "spec.initContainers").items()) {
    if (text_at(container, "restartPolicy") == "Always") names.insert(text_at(container, "name"));
  }
  return names;
}

// Why a container does not run, or empty.
std::string trouble_of(Value status) {
  const Value ended = at(status, "state.terminated");
  if (!is_there(ended)) return std::string(text_at(status, "state.waiting.reason"));
  if (!text_at(ended, "reason").empty()) return std::string(text_at(ended, "reason"));
  const int64_t signal = ended.get("signal").as_int();
  return signal != 0 ? concat("Signal:", signal) : concat("ExitCode:", ended.get("exitCode").as_int());
}

// Such as "Init:1/2", or empty once the init containers are done.
std::string initialization_of(Value pod) {
  const std::set<std::string_view> sidecars = sidecars_of(pod);
  size_t done = 0;
  for (const Value status : at(pod, "status.initContainerStatuses").items()) {
    const bool has_succeeded =
        is_there(at(status, "state.terminated")) && at(status, "state.terminated.exitCode").as_int() == 0;
    if (has_succeeded || (sidecars.contains(text_at(status, "name")) && status.get("started").as_bool())) {
      ++done;
      continue;
    }
    const std::string trouble = trouble_of(status);
    if (!trouble.empty() && trouble != "PodInitializing") return "Init:" + trouble;
    return concat("Init:", done, '/', at(pod, "spec.initContainers").items().size());
  }
  return "";
}

bool runs_and_is_ready(Value status) { return status.get("ready").as_bool() && is_there(at(status, "state.running")); }

Texts balancer_addresses(Value object) {
  std::set<std::string> addresses;
  for (const Value entry : at(object, "status.loadBalancer.ingress").items())
    addresses.emplace(first_of(entry, {"ip", "hostname"}).as_string());
  return {addresses.begin(), addresses.end()};
}

std::string metric_amount(Value amounts) {
  if (is_there(amounts.get("averageUtilization"))) return concat(amounts.get("averageUtilization").as_int(), '%');
  const Value amount = first_of(amounts, {"averageValue", "value"});
  return amount.is_absent() ? "<unknown>" : std::string(amount.as_string());
}

// At most `most` of them, and how many more there are.
std::string abridged(Texts texts, size_t most, std::string_view separator) {
  const size_t count = texts.size();
  texts.resize(std::min(count, most));
  return joined(texts, "<none>", separator) + (count > most ? concat(" + ", count - most, " more...") : "");
}

}  // namespace

Json pod_ready(Value pod) {
  const std::set<std::string_view> sidecars = sidecars_of(pod);
  const std::span<Value> statuses = at(pod, "status.containerStatuses").items();
  auto ready = std::count_if(statuses.begin(), statuses.end(), runs_and_is_ready);
  for (const Value status : at(pod, "status.initContainerStatuses").items())
    ready += sidecars.contains(text_at(status, "name")) && status.get("ready").as_bool() ? 1 : 0;
  return concat(ready, '/', at(pod, "spec.containers").items().size() + sidecars.size());
}

Json pod_status(Value pod) {
  const std::string_view phase = text_at(pod, "status.phase");
  if (is_deleting(pod) && text_at(pod, "status.reason") == "NodeLost") return "Unknown";
  if (is_deleting(pod) && phase != "Succeeded" && phase != "Failed") return "Terminating";
  const std::string initialization = initialization_of(pod);
  if (!initialization.empty() && !has_condition(pod, "Initialized")) return initialization;
  const std::span<Value> statuses = at(pod, "status.containerStatuses").items();
  for (const Value status : statuses) {
    const std::string trouble = trouble_of(status);
    if (trouble == "Completed" && std::any_of(statuses.begin(), statuses.end(), runs_and_is_ready))
      return has_condition(pod, "Ready") ? "Running" : "NotReady";
    if (!trouble.empty()) return trouble;
  }
  if (!initialization.empty()) return initialization;
  if (text_at(condition_of(pod, "PodScheduled"), "reason") == "SchedulingGated") return "SchedulingGated";
  return first_of(pod, {"status.reason", "status.phase"}).as_string();
}

Json pod_restarts(Value pod) {
  const bool is_initializing = !initialization_of(pod).empty() && !has_condition(pod, "Initialized");
  int64_t count = 0;
  Value last;
  const auto add = [&](Value status) {
    count += status.get("restartCount").as_int();
    const Value finished = at(status, "lastState.terminated.finishedAt");
    if (finished.as_string() > last.as_string()) last = finished;
  };
  const std::set<std::string_view> sidecars = sidecars_of(pod);
  for (const Value status : at(pod, "status.initContainerStatuses").items()) {
    if (is_initializing || sidecars.contains(text_at(status, "name"))) add(status);
  }
  for (const Value status : at(pod, "status.containerStatuses").items()) {
    if (!is_initializing) add(status);
  }
  return concat(count, count > 0 && !last.is_absent() ? concat(" (", age_of(last), " ago)") : "");
}

Json pod_readiness_gates(Value pod) {
  const std::span<Value> gates = at(pod, "spec.readinessGates").items();
  const auto is_open = [&](Value gate) { return has_condition(pod, text_at(gate, "conditionType")); };
  return gates.empty() ? "<none>" : concat(std::count_if(gates.begin(), gates.end(), is_open), '/', gates.size());
}

Json node_status(Value node) {
  const std::string_view state = condition_of(node, "Ready").is_absent() ? "Unknown"
                                 : has_condition(node, "Ready")          ? "Ready"
                                                                         : "NotReady";
  return concat(state, at(node, "spec.unschedulable").as_bool() ? ",SchedulingDisabled" : "");
}

Json node_roles(Value node) {
  constexpr std::string_view kPrefix = "node-role.kubernetes.io/";
  std::set<std::string> roles;
  for (const Entry& label : at(node, "metadata.labels").entries()) {
    const std::string_view key = label.key.as_string();
    if (key.starts_with(kPrefix)) roles.emplace(key.substr(kPrefix.size()));
    if (key == "kubernetes.io/role" && !label.value.as_string().empty()) roles.emplace(label.value.as_string());
  }
  return joined({roles.begin(), roles.end()});
}

Json service_external_ip(Value service) {
  const std::string_view type = text_at(service, "spec.type");
  if (type == "ExternalName") return text_at(service, "spec.externalName");
  Texts addresses = balancer_addresses(service);
  for (const std::string_view address : texts_at(service, "spec.externalIPs")) addresses.emplace_back(address);
  return joined(addresses, type == "LoadBalancer" ? "<pending>" : "<none>");
}

Json service_ports(Value service) {
  Texts ports;
  for (const Value port : at(service, "spec.ports").items()) {
    const int64_t node_port = port.get("nodePort").as_int();
    ports.push_back(concat(port.get("port").as_int(), node_port != 0 ? concat(':', node_port) : "", '/',
                           text_at(port, "protocol")));
  }
  return joined(ports);
}

Json endpoints_addresses(Value endpoints) {
  constexpr size_t kShown = 3;
  Texts targets;
  size_t count = 0;
  for (const Value subset : endpoints.get("subsets").items()) {
    const std::span<Value> ports = subset.get("ports").items();
    const std::span<Value> addresses = subset.get("addresses").items();
    const size_t total = std::max<size_t>(ports.size(), 1) * addresses.size();
    for (size_t i = 0; i < total && targets.size() < kShown; ++i) {
      const std::string_view ip = text_at(addresses[i % addresses.size()], "ip");
      const std::string host = ip.find(':') != std::string_view::npos ? concat('[', ip, ']') : std::string(ip);
      targets.push_back(ports.empty() ? std::string(ip)
                                      : concat(host, ':', ports[i / addresses.size()].get("port").as_int()));
    }
    count += total;
  }
  if (endpoints.get("subsets").items().empty()) return "<none>";
  return joined(targets, "") + (count > kShown ? concat(" + ", count - kShown, " more...") : "");
}

Json ingress_address(Value ingress) { return joined(balancer_addresses(ingress), ""); }

Json ingress_class_parameters(Value ingress_class) {
  const Value reference = at(ingress_class, "spec.parameters");
  const std::string_view group = text_at(reference, "apiGroup");
  if (reference.is_absent()) return "<none>";
  return concat(text_at(reference, "kind"), group.empty() ? "" : ".", group, '/', text_at(reference, "name"));
}

Json claim_capacity(Value claim) {
  const std::string_view capacity = text_at(claim, "status.capacity.storage");
  return text_at(claim, "spec.volumeName").empty() ? "" : capacity.empty() ? "0" : capacity;
}

Json job_status(Value job) {
  for (const char* outcome : {"Complete", "Failed"}) {
    if (has_condition(job, outcome)) return outcome;
  }
  if (is_deleting(job)) return "Terminating";
  for (const char* state : {"Suspended", "FailureTarget", "SuccessCriteriaMet"}) {
    if (has_condition(job, state)) return state;
  }
  return "Running";
}

Json job_completions(Value job) {
  const int64_t succeeded = at(job, "status.succeeded").as_int();
  const int64_t parallelism = at(job, "spec.parallelism").as_int();
  if (is_there(at(job, "spec.completions"))) return concat(succeeded, '/', at(job, "spec.completions").as_int());
  return concat(succeeded, "/1", parallelism > 1 ? concat(" of ", parallelism) : "");
}

Json job_duration(Value job) {
  const std::optional<Timestamp> start = parse_rfc3339(text_at(job, "status.startTime"));
  const Timestamp end = parse_rfc3339(text_at(job, "status.completionTime")).value_or(now());
  return start ? short_duration(end.seconds - start->seconds) : "";
}

Json autoscaler_targets(Value autoscaler) {
  if (const Value target = at(autoscaler, "spec.targetCPUUtilizationPercentage"); is_there(target)) {
    const Value current = at(autoscaler, "status.currentCPUUtilizationPercentage");
    return concat("cpu: ", is_there(current) ? concat(current.as_int(), '%') : "<unknown>", '/', target.as_int(), '%');
  }
  const std::span<Value> currents = at(autoscaler, "status.currentMetrics").items();
  const auto source_of = [](Value metric) {
    return first_of(metric, {"resource", "containerResource", "pods", "object", "external"});
  };
  Texts targets;
  for (const Value metric : at(autoscaler, "spec.metrics").items()) {
    const Value current =
        targets.size() < currents.size() ? source_of(currents[targets.size()]).get("current") : Value();
    const Value target = source_of(metric).get("target");
    const std::string_view name = text_at(source_of(metric), "name");
    const bool is_average = is_there(target.get("averageValue")) && is_there(first_of(metric, {"object", "external"}));
    targets.push_back(concat(name, name.empty() ? "" : ": ", metric_amount(current), '/', metric_amount(target),
                             is_average ? " (avg)" : ""));
  }
  return abridged(targets, 2, ", ");
}

Json event_first_seen(Value event) {
  return age_of(first_of(event, {"firstTimestamp", "deprecatedFirstTimestamp", "eventTime"}));
}

Json event_last_seen(Value event) {
  const Value last = first_of(event, {"series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp"});
  return last.is_absent() ? event_first_seen(event) : age_of(last);
}

Json event_object(Value event) {
  const Value object = first_of(event, {"involvedObject", "regarding"});
  return concat(ascii_lower(text_at(object, "kind")), text_at(object, "name").empty() ? "" : "/",
                text_at(object, "name"));
}

Json event_source(Value event) {
  const Value component =
      first_of(event, {"source.component", "deprecatedSource.component", "reportingComponent", "reportingController"});
  const std::string_view host =
      first_of(event, {"source.host", "deprecatedSource.host", "reportingInstance"}).as_string();
  return concat(component.as_string(), host.empty() ? "" : ", ", host);
}

Json event_count(Value event) {
  return std::max<int64_t>(first_of(event, {"series.count", "count", "deprecatedCount"}).as_int(), 1);
}

Json signing_request_condition(Value request) {
  const auto has = [&](std::string_view type) { return !condition_of(request, type).is_absent(); };
  return concat(has("Denied")     ? "Denied"
                : has("Approved") ? "Approved"
                                  : "Pending",
                has("Failed") ? ",Failed" : "", is_there(at(request, "status.certificate")) ? ",Issued" : "");
}

Json resource_claim_state(Value claim) {
  Texts states;
  if (is_deleting(claim)) states.emplace_back("deleted");
  if (is_there(at(claim, "status.allocation"))) states.emplace_back("allocated");
  if (!at(claim, "status.reservedFor").items().empty()) states.emplace_back("reserved");
  return joined(states, "pending");
}

Json storage_class_name(Value storage_class) {
  const Value mark = at(storage_class, "metadata.annotations").get("storageclass.kubernetes.io/is-default-class");
  return concat(text_at(storage_class, "metadata.name"), mark.as_string() == "true" ? " (default)" : "");
}

Json labels(Value map) {
  Texts terms;
  for (const Entry& entry : map.entries()) terms.push_back(concat(entry.key.as_string(), '=', entry.value.as_string()));
  return joined(terms);
}

Json selector(Value selector) {
  std::multiset<std::pair<std::string_view, std::string>> terms;
  for (const Entry& entry : selector.get("matchLabels").entries())
    terms.emplace(entry.key.as_string(), concat(entry.key.as_string(), '=', entry.value.as_string()));
  for (const Value term : selector.get("matchExpressions").items()) {
    const std::string_view key = text_at(term, "key");
    const std::string test = ascii_lower(text_at(term, "operator"));
    std::vector<std::string_view> values = texts_at(term, "values");
    std::sort(values.begin(), values.end());
    terms.emplace(key, values.empty() ? concat(test == "exists" ? "" : "!", key)
                                      : concat(key, ' ', test, " (", join(values, ","), ')'));
  }
  Texts texts;
  for (const auto& [key, text] : terms) texts.push_back(text);
  return joined(texts);
}

Json access_modes(Value modes) {
  constexpr std::pair<std::string_view, const char*> kModes[] = {
      {"ReadWriteOnce", "RWO"}, {"ReadOnlyMany", "ROX"}, {"ReadWriteMany", "RWX"}, {"ReadWriteOncePod", "RWOP"}};
  Texts texts;
  for (const auto& mode : kModes) {
    const auto is_it = [&](Value one) { return one.as_string() == mode.first; };
    if (std::any_of(modes.items().begin(), modes.items().end(), is_it)) texts.emplace_back(mode.second);
  }
  return joined(texts, "");
}

Json phase(Value object) { return is_deleting(object) ? "Terminating" : text_at(object, "status.phase"); }

Json subjects(Value binding, std::string_view kind) {
  Texts names;
  for (const Value subject : binding.get("subjects").items()) {
    if (text_at(subject, "kind") != kind) continue;
    names.push_back(
        concat(kind == "ServiceAccount" ? concat(text_at(subject, "namespace"), '/') : "", text_at(subject, "name")));
  }
  return joined(names, "", ", ");
}

Json quota_use(Value quota, bool of_limits) {
  Texts uses;
  for (const Entry& hard : at(quota, "status.hard").entries()) {
    const std::string_view name = hard.key.as_string();
    const std::string_view used = at(quota, "status.used").get(name).as_string();
    if (name.starts_with("limits.") == of_limits)
      uses.push_back(concat(name, ": ", used.empty() ? "0" : used, '/', hard.value.as_string()));
  }
  return joined(uses, "", ", ");
}

}  // namespace kubelith::api::cells
