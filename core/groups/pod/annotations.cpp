// The annotations that mean something on a pod. Most are older forms of what are now fields.
// Answers to the rules of pods in pkg/apis/core/validation.
#include <optional>
#include <vector>

#include "core/codec/json_reader.h"
#include "core/groups/common/scheduling.h"
#include "core/groups/pod/spec.h"
#include "core/groups/storage/volumes.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

constexpr std::string_view kTolerations = "scheduler.alpha.kubernetes.io/tolerations";
constexpr std::string_view kDeletionCost = "controller.kubernetes.io/pod-deletion-cost";
constexpr std::string_view kPodSeccomp = "seccomp.security.alpha.kubernetes.io/pod";
constexpr std::string_view kSeccompPrefix = "container.seccomp.security.alpha.kubernetes.io/";
constexpr std::string_view kAppArmorPrefix = "container.apparmor.security.beta.kubernetes.io/";
constexpr std::string_view kLocalPrefix = "localhost/";

// Calls `visit(container, value)` for each container that has an annotation of `prefix` and its name.
template <class Visit>
void for_each_annotated(Map<String> annotations, PodSpec spec, std::string_view prefix, Visit&& visit) {
  for (const auto entry : annotations) {
    if (!entry.key.value().starts_with(prefix)) continue;
    for_each_container(spec, [&](Container container) {
      if (const String value = annotations[concat(prefix, container.name())]; value.is_set()) visit(container, value);
    });
    return;
  }
}

// A seccomp or AppArmor profile as an annotation names it. The type is empty if it names none.
struct NamedProfile {
  std::string_view type;
  std::string_view local_name;
};

NamedProfile app_armor_of(std::string_view text) {
  if (text.starts_with(kLocalPrefix)) return {"Localhost", text.substr(kLocalPrefix.size())};
  return {text == "unconfined" ? "Unconfined" : text == "runtime/default" ? "RuntimeDefault" : "", {}};
}

NamedProfile seccomp_of(std::string_view text) {
  return app_armor_of(text == "docker/default" ? "runtime/default" : text);
}

bool is_same_profile(const NamedProfile& named, AppArmorProfile profile) {
  return !named.type.empty() && profile.type() == named.type && profile.localhost_profile() == named.local_name;
}

// Empty for a profile that no annotation can name.
std::string annotation_for(AppArmorProfile profile) {
  if (profile.type() == "Localhost" && profile.localhost_profile().is_set())
    return concat(kLocalPrefix, profile.localhost_profile());
  return profile.type() == "Unconfined" ? "unconfined" : profile.type() == "RuntimeDefault" ? "runtime/default" : "";
}

// For kubelets that know only the annotations.
void annotate_app_armor_profiles(Editor& e, Map<String> annotations, PodSpec spec) {
  std::vector<Entry> entries;
  StringSet keys(e.arena());
  for_each_container(spec, [&](Container container) {
    const AppArmorProfile own = container.security_context().app_armor_profile();
    const std::string text = annotation_for(own.is_set() ? own : spec.security_context().app_armor_profile());
    if (text.empty()) return;
    if (keys.empty()) {
      for (const auto entry : annotations) keys.insert(entry.key);
    }
    const std::string_view key = e.arena().copy(concat(kAppArmorPrefix, container.name()));
    if (keys.insert(key))
      entries.push_back({Value::string(e.arena(), key), Value::string(e.arena(), e.arena().copy(text))});
  });
  if (entries.empty()) return;
  entries.insert(entries.begin(), annotations.raw().entries().begin(), annotations.raw().entries().end());
  e.put(annotations, Value::map(e.arena(), entries));
}

void report_bad_profile(Checker& c, const Path& at, std::string_view text) {
  c.invalid(at, "profile-annotation"_rule,
            concat(quote(text), " is not a profile: use runtime/default, unconfined or localhost/NAME"));
}

void check_seccomp_annotation(Checker& c, std::string_view key, String value) {
  const NamedProfile profile = seccomp_of(value);
  const Path at = Path(value).up().child(key);
  if (profile.type.empty()) return report_bad_profile(c, at, value);
  if (profile.local_name.starts_with('/') || has_backstep(profile.local_name)) {
    c.invalid(at, "profile-annotation"_rule, "after localhost/, give a relative path without '..'");
  }
}

// `at` is where the container's own profile is, or would be.
template <class Profile>
void check_profile_matches(Checker& c, const NamedProfile& named, Profile profile, const Path& at) {
  const String type = profile.type();
  if (type != "Localhost" && type != "RuntimeDefault" && type != "Unconfined") return;
  const String name = profile.localhost_profile();
  if (type == named.type && (type != "Localhost" || (name.is_set() && name == named.local_name))) return;
  c.forbidden(at.child(type == named.type ? "localhostProfile" : "type"), "profile-differs"_rule,
              "an annotation names another profile for this: remove the annotation");
}

bool is_deletion_cost(std::string_view text) {
  const auto cost = parse_int64(text);
  return cost && *cost >= INT32_MIN && *cost <= INT32_MAX && text[0] != '+' && (text[0] != '0' || text == "0");
}

// As Go reads JSON into a struct: keys in any case, unknown ones passed over. False if a value has the wrong type.
bool read_toleration(Editor& e, Value json, Toleration toleration) {
  if (!json.is(Value::Kind::Map)) return json.is(Value::Kind::Null);
  for (const Entry& entry : json.entries()) {
    const std::string key = ascii_lower(entry.key.as_string());
    const bool is_seconds = key == "tolerationseconds";
    const int position = schema::type(Toleration::kType).find_field(is_seconds ? "tolerationSeconds" : key);
    if (position < 0 || entry.value.is(Value::Kind::Null)) continue;
    if (!entry.value.is(is_seconds ? Value::Kind::Int : Value::Kind::String)) return false;
    e.put(View(toleration.raw().first_field() + position), entry.value);
  }
  return true;
}

std::optional<List<Toleration>> read_tolerations(Checker& c, std::string_view text) {
  Value json;
  try {
    json = read_json(c.arena(), text);
  } catch (const ReadError&) {
    return std::nullopt;
  }
  if (!json.is(Value::Kind::List) && !json.is(Value::Kind::Null)) return std::nullopt;
  Editor e(c);
  const auto tolerations = e.scratch<List<Toleration>>(Value::list(c.arena(), json.items().size()));
  for (size_t i = 0; i < tolerations.size(); ++i) {
    e.reset(tolerations[i]);
    if (!read_toleration(e, json.items()[i], tolerations[i])) return std::nullopt;
  }
  return tolerations;
}

void check_tolerations_annotation(Checker& c, String value, const Leniency& leniency) {
  const auto tolerations = read_tolerations(c, value);
  if (!tolerations) {
    c.invalid(Path(value).up(), "tolerations-annotation"_rule,
              concat(kTolerations, " is not a JSON list of tolerations: use the spec's tolerations instead"));
    return;
  }
  for (size_t i = 0; i < tolerations->size(); ++i) {
    const Path origin = Path(value).up().child(kTolerations).index(i);
    check_toleration(c, (*tolerations)[i], leniency.toleration_comparisons, &origin);
  }
}

bool is_fixed_at_creation(std::string_view key) { return key == kMirrorAnnotation || key.starts_with(kAppArmorPrefix); }

void warn_of_app_armor(Checker& c, String value) {
  c.warn(value, "deprecated-annotation"_rule, "this annotation is deprecated: use securityContext.appArmorProfile");
}

void warn_of_dead_annotation(Checker& c, String value, std::string_view successor) {
  if (value.is_set())
    c.warn(value, "deprecated-annotation"_rule, concat("this annotation does nothing any more: use ", successor));
}

}  // namespace

void check_pod_annotations(Checker& c, Map<String> annotations, PodSpec spec, Map<String> previous,
                           const Leniency& leniency) {
  StringSet containers(c.arena());
  for (const auto entry : annotations) {
    const std::string_view key = entry.key;
    const String value = entry.value;
    if (key == kMirrorAnnotation) {
      if (spec.node_name().empty())
        c.invalid(value, "mirror-needs-node"_rule, "a mirror pod needs spec.nodeName: set it, or remove this");
    } else if (key == kTolerations) {
      if (!value.empty()) check_tolerations_annotation(c, value, leniency);
    } else if (key == kDeletionCost) {
      const bool is_forgiven =
          !c.enabled(Gate::PodDeletionCost) || (previous.contains(key) && !is_deletion_cost(previous[key]));
      if (is_forgiven || is_deletion_cost(value)) continue;
      c.invalid(value, "deletion-cost"_rule,
                concat(quote(value), " is not a cost: use a 32-bit whole number with no '+' or leading zero"));
    } else if (key == kPodSeccomp || key.starts_with(kSeccompPrefix)) {
      check_seccomp_annotation(c, key, value);
    } else if (key.starts_with(kAppArmorPrefix)) {
      if (containers.empty())
        for_each_container(spec, [&](Container container) { containers.insert(container.name()); });
      if (const std::string_view name = key.substr(kAppArmorPrefix.size()); !containers.contains(name)) {
        c.invalid(entry.key, "profile-container-unknown"_rule,
                  concat("the pod has no container ", quote(name), ": end the key with the name of one"));
      }
      if (!value.empty() && app_armor_of(value).type.empty()) report_bad_profile(c, value, value);
    }
  }
}

void check_annotations_match_fields(Checker& c, Map<String> annotations, PodSpec spec) {
  if (annotations.empty()) return;
  const PodSecurityContext whole = spec.security_context();
  if (const String value = annotations[kPodSeccomp]; value.is_set()) {
    check_profile_matches(c, seccomp_of(value), whole.seccomp_profile(), whole.seccomp_profile());
  }
  for_each_annotated(annotations, spec, kSeccompPrefix, [&](Container container, String value) {
    const SeccompProfile own = container.security_context().seccomp_profile();
    check_profile_matches(c, seccomp_of(value), own, own);
  });
  if (is_windows(spec)) return;
  for_each_annotated(annotations, spec, kAppArmorPrefix, [&](Container container, String value) {
    const AppArmorProfile own = container.security_context().app_armor_profile();
    check_profile_matches(c, app_armor_of(value), own.is_set() ? own : whole.app_armor_profile(),
                          Path(container.security_context()).child("appArmorProfile"));
  });
}

void check_annotation_changes(Checker& c, Map<String> annotations, Map<String> previous) {
  const auto refuse = [&](const Path& at) {
    c.forbidden(at, "annotation-immutable"_rule,
                "this annotation cannot be added, changed or removed once the pod exists");
  };
  for (const auto entry : annotations) {
    if (is_fixed_at_creation(entry.key) && (!previous.contains(entry.key) || previous[entry.key] != entry.value))
      refuse(entry.value);
  }
  for (const auto entry : previous) {
    if (is_fixed_at_creation(entry.key) && !annotations.contains(entry.key)) refuse(Path(annotations).key(entry.key));
  }
}

void reconcile_app_armor(Editor& e, Map<String> annotations, PodSpec spec) {
  if (is_windows(spec)) return;
  for_each_annotated(annotations, spec, kAppArmorPrefix, [&](Container container, String value) {
    if (container.security_context().app_armor_profile().is_set()) return;
    const NamedProfile named = app_armor_of(value);
    const bool is_local = named.type == "Localhost";
    const bool is_usable = is_local ? !named.local_name.empty() && trim_space(named.local_name) == named.local_name &&
                                          named.local_name.size() <= kLongestAppArmorProfile
                                    : !named.type.empty();
    if (is_usable && is_same_profile(named, spec.security_context().app_armor_profile())) return;
    warn_of_app_armor(e.checker(), value);
    if (!is_usable) return;
    const AppArmorProfile profile = e.ensure(e.ensure(container.security_context()).app_armor_profile());
    e.set_text(profile.type(), named.type);
    if (is_local) e.set_text(profile.localhost_profile(), named.local_name);
  });
  if (e.before(Change::AppArmorFieldsNotAnnotated)) annotate_app_armor_profiles(e, annotations, spec);
}

void warn_of_annotations(Checker& c, Map<String> annotations, PodSpec spec, Holder holder) {
  if (annotations.empty()) return;
  warn_of_dead_annotation(c, annotations["scheduler.alpha.kubernetes.io/critical-pod"], "priorityClassName");
  warn_of_dead_annotation(c, annotations["security.alpha.kubernetes.io/sysctls"], "securityContext.sysctls");
  warn_of_dead_annotation(c, annotations["security.alpha.kubernetes.io/unsafe-sysctls"], "securityContext.sysctls");
  const auto warn_of_seccomp = [&](auto context, String value) {
    if (!context.seccomp_profile().is_set()) warn_of_dead_annotation(c, value, "securityContext.seccompProfile");
  };
  warn_of_seccomp(spec.security_context(), annotations[kPodSeccomp]);
  for_each_annotated(annotations, spec, kSeccompPrefix,
                     [&](Container container, String value) { warn_of_seccomp(container.security_context(), value); });
  // A pod was warned when its annotations were copied into fields.
  if (holder == Holder::Pod) return;
  for_each_annotated(annotations, spec, kAppArmorPrefix, [&](Container container, String value) {
    if (container.security_context().app_armor_profile().is_set()) return;
    if (!is_same_profile(app_armor_of(value), spec.security_context().app_armor_profile())) warn_of_app_armor(c, value);
  });
}

}  // namespace kubelith::pod
