// PodSecurity: the labels of a namespace choose the standard that its pods are held to, and the one that is warned of.
#include <algorithm>
#include <set>

#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/admission/plugins/security_standards.h"
#include "core/admission/workloads.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

struct ModeLabels {
  std::string_view level;
  std::string_view version;
};
constexpr ModeLabels kEnforceLabels{"pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/enforce-version"};
constexpr ModeLabels kAuditLabels{"pod-security.kubernetes.io/audit", "pod-security.kubernetes.io/audit-version"};
constexpr ModeLabels kWarnLabels{"pod-security.kubernetes.io/warn", "pod-security.kubernetes.io/warn-version"};

// The server looks at no more when a namespace's level is raised.
constexpr size_t kMostPodsInspected = 3000;

std::optional<int64_t> parse_standard_version(std::string_view text) {
  if (text == "latest") return Standard::kLatest;
  if (!text.starts_with("v1.")) return std::nullopt;
  text.remove_prefix(3);
  const bool is_plain =
      std::all_of(text.begin(), text.end(), is_ascii_digit) && (text == "0" || !text.starts_with('0'));
  return is_plain ? parse_int64(text) : std::nullopt;
}

Standard standard_of(Map<String> labels, ModeLabels mode, SecurityLevel if_unset, SecurityLevel if_malformed) {
  const String level = labels[mode.level];
  return {level.is_set() ? security_level_named(level).value_or(if_malformed) : if_unset,
          parse_standard_version(labels[mode.version]).value_or(Standard::kLatest)};
}

Standard enforced_by(const Request& request, Map<String> labels) {
  return standard_of(labels, kEnforceLabels, request.settings.pod_security, SecurityLevel::Restricted);
}

// A namespace that enforces a level also warns of it, unless it says otherwise.
Standard warned_by(const Request& request, Map<String> labels) {
  Standard warned = standard_of(labels, kWarnLabels, SecurityLevel::Privileged, SecurityLevel::Privileged);
  if (labels.contains(kWarnLabels.level) || !security_level_named(labels[kEnforceLabels.level])) return warned;
  const Standard enforced = enforced_by(request, labels);
  return {enforced.level, labels.contains(kWarnLabels.version) ? warned.version : enforced.version};
}

std::string title_of(Standard standard) {
  return concat("the Pod Security level ", name_of(standard.level),
                standard.version == Standard::kLatest ? "" : concat(" of v1.", standard.version));
}

// The keys and values of the labels that the plugin cannot read.
using BadLabels = std::vector<std::pair<std::string_view, std::string_view>>;

BadLabels bad_labels(Map<String> labels) {
  BadLabels bad;
  for (const ModeLabels mode : {kEnforceLabels, kAuditLabels, kWarnLabels}) {
    const String level = labels[mode.level];
    const String version = labels[mode.version];
    if (level.is_set() && !security_level_named(level)) bad.emplace_back(mode.level, level);
    if (version.is_set() && !parse_standard_version(version)) bad.emplace_back(mode.version, version);
  }
  return bad;
}

void warn_of_running_pods(Request& request, Map<String> labels, Standard enforced) {
  std::vector<const store::Item*> pods = request.store.list(kPodKind, request.name);
  pods.resize(std::min(pods.size(), kMostPodsInspected));
  size_t count = 0;
  std::string first;
  for (const store::Item* item : pods) {
    if (item->in_cluster() == nullptr) continue;
    const auto pod = item->in_cluster()->as<core::v1::Pod>();
    const std::vector<Violation> violations = violations_of(request.checker(), enforced, pod.metadata(), pod.spec());
    if (!violations.empty() && count++ == 0) first = quote(item->name());
  }
  if (count == 0) return;
  const String level = labels[kEnforceLabels.level];
  request.checker().warn(
      level.is_set() ? Path(level) : Path(labels), "pod-security-running-pods"_rule,
      concat(title_of(enforced), " would refuse ", first, count > 1 ? concat(" and ", count - 1, " more") : "",
             " of the pods in this namespace; they keep running, but could not be made again"));
}

void check_namespace_labels(Request& request, core::v1::Namespace space) {
  const Map<String> labels = space.metadata().labels();
  const Map<String> before = request.previous_as<core::v1::Namespace>().metadata().labels();
  // Mistakes that were there before may stay, if all of them do.
  if (const BadLabels bad = bad_labels(labels); !bad.empty() && bad != bad_labels(before)) {
    for (const auto& [key, value] : bad) {
      request.refuse(labels[key], "pod-security-label"_rule,
                     concat(quote(value), key.ends_with("-version")
                                              ? " is no version of the standards; use latest, or one such as v1.34"
                                              : " is no level; use privileged, baseline or restricted"),
                     422, Reason::Invalid);
    }
    return;
  }
  if (request.operation != Operation::Update) return;
  const Standard now = enforced_by(request, labels);
  const Standard earlier = enforced_by(request, before);
  if (now.level == SecurityLevel::Privileged || (now.version == earlier.version && now.level <= earlier.level)) return;
  warn_of_running_pods(request, labels, now);
}

// A pod that breaks the standard may be changed, as long as it gets nothing new to run or to mount.
bool runs_something_new(core::v1::PodSpec spec, core::v1::PodSpec before) {
  std::set<std::string_view> mounted;
  for (const auto volume : before.volumes()) mounted.insert(volume.name().value());
  if (pod::any_item(spec.volumes(), [&](auto volume) { return !mounted.contains(volume.name().value()); })) return true;
  std::set<std::pair<std::string_view, std::string_view>> running;
  pod::for_each_container(before, [&](auto container) { running.emplace(container.name(), container.image()); });
  return pod::any_container(spec, [&](auto container) {
    return !running.contains({container.name().value(), container.image().value()});
  });
}

Map<String> namespace_labels(Request& request) {
  const auto space = stored<core::v1::Namespace>(request, kNamespaceKind, {}, request.space);
  if (!space.is_set() && request.settings.pod_security == SecurityLevel::Privileged) {
    request.skip(concat("Pod Security, since the labels of the namespace ", quote(request.space), " are not known"));
  }
  return space.metadata().labels();
}

void warn_of_violations(Request& request, Standard standard, meta::v1::ObjectMeta metadata, core::v1::PodSpec spec) {
  for (const Violation& violation : violations_of(request.checker(), standard, metadata, spec)) {
    request.checker().warn(violation.at, violation.rule, concat(title_of(standard), ' ', violation.problem));
  }
}

void check_pod_standard(Request& request, core::v1::Pod pod) {
  if (request.subresource == "status") return;
  if (request.previous.is_set() && !runs_something_new(pod.spec(), request.previous_as<core::v1::Pod>().spec())) return;
  const Map<String> labels = namespace_labels(request);
  const Standard enforced = enforced_by(request, labels);
  const std::vector<Violation> violations = violations_of(request.checker(), enforced, pod.metadata(), pod.spec());
  for (const Violation& violation : violations) {
    request.refuse(violation.at, violation.rule, concat(title_of(enforced), ' ', violation.problem));
  }
  const Standard warned = warned_by(request, labels);
  if (violations.empty() && warned != enforced) warn_of_violations(request, warned, pod.metadata(), pod.spec());
}

}  // namespace

void check_pod_security_standards(Request& request) {
  if (const auto pod = request.object_as<core::v1::Pod>(); pod.is_set()) return check_pod_standard(request, pod);
  if (!request.subresource.empty()) return;
  if (const auto space = request.object_as<core::v1::Namespace>(); space.is_set()) {
    return check_namespace_labels(request, space);
  }
  const core::v1::PodTemplateSpec pod_template = pod_template_of(request.object);
  if (!pod_template.is_set()) return;
  warn_of_violations(request, warned_by(request, namespace_labels(request)), pod_template.metadata(),
                     pod_template.spec());
}

}  // namespace kubelith::admission
