// Workload, PodGroup and CompositePodGroup. Releases 1.35, 1.36 and 1.37 each gave them a shape of its own.
// Answers to pkg/apis/scheduling/validation and pkg/registry/scheduling.
#include <type_traits>

#include "core/gen/gates.h"
#include "core/gen/scheduling_v1alpha1.h"
#include "core/gen/scheduling_v1alpha2.h"
#include "core/gen/scheduling_v1alpha3.h"
#include "core/gen/scheduling_v1beta1.h"
#include "core/groups/scheduling/priority_class.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using namespace scheduling;
using v1alpha3::CompositePodGroupTemplate;

constexpr size_t kMostTemplates = 8;
constexpr int64_t kHighestPriority = 1'000'000'000;

int most_levels(const Checker& c) { return c.since(Change::DeeperWorkloads) ? 5 : 4; }

void check_one_member(Checker& c, View parent, View first, View second, std::string_view names) {
  if (!parent.is_set() || first.is_set() != second.is_set()) return;
  c.invalid(parent, "scheduling-one-of"_rule, concat("set exactly one of ", names));
}

template <class Constraints>
void check_group_topology(Checker& c, Constraints constraints) {
  if (!c.max_items(constraints.topology(), 1)) return;
  for (const auto constraint : constraints.topology()) {
    if (c.required(constraint.key())) c.format(constraint.key(), kQualifiedName);
  }
}

template <class Claim>
void check_group_claims(Checker& c, List<Claim> claims) {
  constexpr size_t kMostClaims = 4;
  if (!c.max_items(claims, kMostClaims)) return;
  StringSet names(c.arena());
  for (const Claim claim : claims) {
    if (!names.insert(claim.name()))
      c.duplicate(claim, "group-claim-repeated"_rule, concat("another claim is named ", quote(claim.name())));
    if (c.required(claim.name())) c.format(claim.name(), kDnsLabel);
    c.format(claim.resource_claim_name(), kDnsSubdomain);
    c.format(claim.resource_claim_template_name(), kDnsSubdomain);
    check_one_member(c, claim, claim.resource_claim_name(), claim.resource_claim_template_name(),
                     "resourceClaimName and resourceClaimTemplateName");
  }
}

// A field that was changed and may not be gets no other finding.
bool is_kept(Checker& c, bool is_update, View now, View before) { return !is_update || c.immutable(now, before); }

void check_name(Checker& c, String name, const Format& format) {
  if (c.required(name)) c.format(name, format);
}

template <class Object>
void check_group_metadata(Checker& c, Object object, Object previous) {
  if (!previous.is_set()) check_metadata(c, object.metadata(), Scope::Namespaced);
  for (const String finalizer : object.metadata().finalizers()) check_finalizer_name(c, finalizer);
}

template <class Reference>
void check_controller(Checker& c, Reference controller) {
  if (!controller.is_set()) return;
  c.format(controller.api_group(), kDnsSubdomain);
  check_name(c, controller.kind(), kPathSegment);
  check_name(c, controller.name(), kPathSegment);
}

template <class Gang>
Int quorum_of(Gang gang) {
  if constexpr (requires { gang.min_count(); }) {
    return gang.min_count();
  } else {
    return gang.min_group_count();
  }
}

template <class Policy>
void check_policy(Checker& c, Policy policy, Policy previous) {
  check_one_member(c, policy, policy.basic(), policy.gang(), "basic and gang");
  if (previous.is_set()) {
    c.immutable(policy.basic(), previous.basic());
    if (policy.gang().is_set() != previous.gang().is_set()) {
      c.invalid(policy.gang(), "gang-fixed"_rule, "a gang can change its size, but cannot be added or removed");
      return;
    }
  }
  if (const Int quorum = quorum_of(policy.gang()); policy.gang().is_set() && c.required(quorum)) c.at_least(quorum, 1);
}

template <class Mode>
void check_disruption(Checker& c, Mode mode) {
  if constexpr (std::is_same_v<Mode, String>) {
    c.one_of(mode, {"Pod", "PodGroup"});
  } else {
    check_one_member(c, mode, mode.single(), mode.all(), "single and all");
  }
}

// The fields, other than the policy, that groups and their templates share.
template <class Settings>
void check_settings(Checker& c, Settings now, Settings before) {
  const bool is_update = before.is_set();
  if (is_kept(c, is_update, now.scheduling_constraints(), before.scheduling_constraints()))
    check_group_topology(c, now.scheduling_constraints());
  if (is_kept(c, is_update, now.disruption_mode(), before.disruption_mode()))
    check_disruption(c, now.disruption_mode());
  if (is_kept(c, is_update, now.priority_class_name(), before.priority_class_name()))
    c.format(now.priority_class_name(), kDnsSubdomain);
  if (is_kept(c, is_update, now.priority(), before.priority()) && c.before(Change::AnyGroupPriority))
    c.in_range(now.priority(), INT32_MIN, kHighestPriority);
  if constexpr (requires { now.resource_claims(); }) {
    if (is_kept(c, is_update, now.resource_claims(), before.resource_claims()))
      check_group_claims(c, now.resource_claims());
  }
  if constexpr (requires { now.preemption_policy(); }) {
    if (is_kept(c, is_update, now.preemption_policy(), before.preemption_policy()))
      c.one_of(now.preemption_policy(), {"PreemptLowerPriority", "Never"});
  }
}

template <class Template>
Template template_named(List<Template> templates, String name) {
  for (const Template candidate : templates) {
    if (candidate.name() == name) return candidate;
  }
  return {};
}

template <class Template>
bool check_same_members(Checker& c, List<Template> templates, List<Template> previous) {
  const size_t errors = c.error_count();
  for (const Template added : templates) {
    if (!template_named(previous, added.name()).is_set())
      c.forbidden(added, "templates-fixed"_rule, "templates cannot be added to a Workload; make a new one");
  }
  for (const Template removed : previous) {
    if (template_named(templates, removed.name()).is_set()) continue;
    c.forbidden(templates, "templates-fixed"_rule,
                concat("templates cannot be removed from a Workload; put ", quote(removed.name()), " back"));
  }
  return c.error_count() == errors;
}

void report_repeated_name(Checker& c, const Path& at, String name) {
  c.duplicate(at, "template-repeated"_rule, concat("another template is named ", quote(name), "; rename one"));
}

// `level` counts from 1. What lies too deep is refused as a whole by TemplateTree, and not looked into.
template <class Template>
void check_templates(Checker& c, List<Template> templates, List<Template> previous, bool is_update, int level = 1) {
  if (level > most_levels(c) || !c.max_items(templates, kMostTemplates)) return;
  if (is_update && !check_same_members(c, templates, previous)) return;
  StringSet names(c.arena());
  for (const Template now : templates) {
    const Template before = template_named(previous, now.name());
    if (!names.insert(now.name())) report_repeated_name(c, now, now.name());
    check_name(c, now.name(), kDnsLabel);
    check_policy(c, now.scheduling_policy(), before.scheduling_policy());
    check_settings(c, now, before);
    if constexpr (std::is_same_v<Template, CompositePodGroupTemplate>) {
      check_templates(c, now.pod_group_templates(), before.pod_group_templates(), is_update, level + 1);
      check_templates(c, now.composite_pod_group_templates(), before.composite_pod_group_templates(), is_update,
                      level + 1);
    }
  }
}

// The rules that span all the templates of a Workload.
class TemplateTree {
 public:
  TemplateTree(Checker& c, v1alpha3::WorkloadSpec spec) : c_(c), spec_(spec), names_(c.arena()) {}

  void check() {
    add(spec_.pod_group_templates());
    add(spec_.composite_pod_group_templates());
    for (const CompositePodGroupTemplate root : spec_.composite_pod_group_templates()) {
      if (descend(root, 1)) continue;
      c_.invalid(root, "templates-too-deep"_rule, concat("nest templates at most ", most_levels(c_), " levels deep"));
    }
  }

 private:
  // Whether it is shallow enough. A composite needs a level below it for its groups.
  bool descend(CompositePodGroupTemplate parent, int level) {
    if (level == most_levels(c_)) return false;
    if (parent.pod_group_templates().empty() && parent.composite_pod_group_templates().empty())
      c_.invalid(parent, "composite-empty"_rule, "give this podGroupTemplates or compositePodGroupTemplates");
    add(parent.pod_group_templates());
    add(parent.composite_pod_group_templates());
    bool fits = true;
    for (const CompositePodGroupTemplate child : parent.composite_pod_group_templates())
      fits &= descend(child, level + 1);
    return fits;
  }

  // A name that repeats within one list is check_templates' to report.
  template <class Template>
  void add(List<Template> siblings) {
    for (const Template sibling : siblings) {
      if (names_.contains(sibling.name())) report_repeated_name(c_, sibling.name(), sibling.name());
      if (is_first_) {
        class_name_ = sibling.priority_class_name();
        priority_ = sibling.priority();
        is_first_ = false;
      } else if (!same(sibling.priority_class_name(), class_name_) || !same(sibling.priority(), priority_)) {
        c_.invalid(Path(sibling).as("spec"), "workload-one-priority"_rule,
                   "give all the templates of a Workload the same priority and priorityClassName");
      }
    }
    for (const Template sibling : siblings) names_.insert(sibling.name());
  }

  Checker& c_;
  v1alpha3::WorkloadSpec spec_;
  StringSet names_;
  bool is_first_ = true;
  String class_name_;
  Int priority_;
};

void check_workload(Checker& c, v1alpha3::Workload workload, v1alpha3::Workload previous) {
  const auto spec = workload.spec();
  const auto before = previous.spec();
  check_group_metadata(c, workload, previous);
  if (is_kept(c, previous.is_set(), spec.controller_ref(), before.controller_ref()))
    check_controller(c, spec.controller_ref());
  if (spec.pod_group_templates().empty() == spec.composite_pod_group_templates().empty())
    c.invalid(spec, "scheduling-one-of"_rule, "set exactly one of podGroupTemplates and compositePodGroupTemplates");
  check_templates(c, spec.pod_group_templates(), before.pod_group_templates(), previous.is_set());
  check_templates(c, spec.composite_pod_group_templates(), before.composite_pod_group_templates(), previous.is_set());
  TemplateTree(c, spec).check();
}

template <class Spec>
void default_group_spec(Editor& e, Spec spec) {
  if (!spec.disruption_mode().is_set()) e.ensure(e.ensure(spec.disruption_mode()).single());
  if (e.enabled(Gate::PodGroupPreemptionPolicy)) e.default_text(spec.preemption_policy(), "PreemptLowerPriority");
}

template <class Spec>
void check_lineage(Checker& c, Spec spec, Spec before, bool needs_workload) {
  const String parent = spec.parent_composite_pod_group_name();
  if (is_kept(c, before.is_set(), parent, before.parent_composite_pod_group_name())) c.format(parent, kDnsSubdomain);
  const auto workload = spec.workload_ref();
  if (needs_workload) c.required(workload);
  if (!is_kept(c, before.is_set(), workload, before.workload_ref()) || !workload.is_set()) return;
  check_name(c, workload.workload_name(), kDnsSubdomain);
  check_name(c, workload.template_name(), kDnsLabel);
}

void check_pod_group(Checker& c, v1alpha3::PodGroup group, v1alpha3::PodGroup previous) {
  check_group_metadata(c, group, previous);
  const bool has_parent = group.spec().parent_composite_pod_group_name().is_set();
  check_lineage(c, group.spec(), previous.spec(), has_parent && !previous.is_set());
  check_policy(c, group.spec().scheduling_policy(), previous.spec().scheduling_policy());
  check_settings(c, group.spec(), previous.spec());
}

void check_composite(Checker& c, v1alpha3::CompositePodGroup group, v1alpha3::CompositePodGroup previous) {
  const auto spec = group.spec();
  check_group_metadata(c, group, previous);
  check_lineage(c, spec, previous.spec(), true);
  if (c.since(Change::CompositeGangResized)) {
    check_policy(c, spec.scheduling_policy(), previous.spec().scheduling_policy());
  } else if (is_kept(c, previous.is_set(), spec.scheduling_policy(), previous.spec().scheduling_policy())) {
    check_policy(c, spec.scheduling_policy(), {});
  }
  check_settings(c, spec, previous.spec());
}

void check_v1alpha2_workload(Checker& c, v1alpha2::Workload workload, v1alpha2::Workload previous) {
  const auto spec = workload.spec();
  check_group_metadata(c, workload, previous);
  if (is_kept(c, previous.is_set(), spec.controller_ref(), previous.spec().controller_ref()))
    check_controller(c, spec.controller_ref());
  c.required(spec.pod_group_templates());
  if (is_kept(c, previous.is_set(), spec.pod_group_templates(), previous.spec().pod_group_templates()))
    check_templates(c, spec.pod_group_templates(), {}, false);
}

void check_v1alpha2_pod_group(Checker& c, v1alpha2::PodGroup group, v1alpha2::PodGroup previous) {
  const auto spec = group.spec();
  check_group_metadata(c, group, previous);
  if (is_kept(c, previous.is_set(), spec.scheduling_policy(), previous.spec().scheduling_policy()))
    check_policy(c, spec.scheduling_policy(), {});
  check_settings(c, spec, previous.spec());
  const auto origin = spec.pod_group_template_ref();
  if (!is_kept(c, previous.is_set(), origin, previous.spec().pod_group_template_ref()) || !origin.is_set()) return;
  if (!origin.workload().is_set()) {
    c.invalid(origin, "scheduling-one-of"_rule, "set workload, or remove this");
    return;
  }
  check_name(c, origin.workload().workload_name(), kDnsSubdomain);
  check_name(c, origin.workload().pod_group_template_name(), kDnsLabel);
}

void check_v1alpha1_workload(Checker& c, v1alpha1::Workload workload, v1alpha1::Workload previous) {
  const auto spec = workload.spec();
  check_group_metadata(c, workload, previous);
  check_controller(c, spec.controller_ref());
  if (previous.spec().controller_ref().is_set()) c.immutable(spec.controller_ref(), previous.spec().controller_ref());
  if (previous.is_set()) c.immutable(spec.pod_groups(), previous.spec().pod_groups());
  if (!c.required(spec.pod_groups()) || !c.max_items(spec.pod_groups(), kMostTemplates)) return;
  StringSet names(c.arena());
  for (const v1alpha1::PodGroup group : spec.pod_groups()) {
    c.format(group.name(), kDnsLabel, Unset::IsChecked);
    if (!names.insert(group.name())) report_repeated_name(c, group.name(), group.name());
    const auto policy = group.policy();
    check_one_member(c, policy, policy.basic(), policy.gang(), "basic and gang");
    if (policy.gang().is_set() && !policy.basic().is_set()) c.at_least(policy.gang().min_count(), 1, Unset::IsChecked);
  }
}

constexpr KindRules kKinds[] = {
    kKindRules<v1::PriorityClass, check_priority_class, kNoTraits, prepare_priority_class>,
    kKindRules<v1alpha1::Workload, check_v1alpha1_workload>,
    kKindRules<v1alpha2::Workload, check_v1alpha2_workload>,
    kKindRules<v1alpha2::PodGroup, check_v1alpha2_pod_group, kStatusSubresource>,
    kKindRules<v1alpha3::Workload, check_workload>,
    kKindRules<v1alpha3::PodGroup, check_pod_group, kStatusSubresource>,
    kKindRules<v1alpha3::CompositePodGroup, check_composite, kStatusSubresource>,
};
constexpr Defaulter kDefaulters[] = {
    kDefaulter<v1::PriorityClass, default_priority_class>,
    kDefaulter<v1alpha3::PodGroupSpec, default_group_spec<v1alpha3::PodGroupSpec>>,
    kDefaulter<v1alpha3::CompositePodGroupSpec, default_group_spec<v1alpha3::CompositePodGroupSpec>>,
};
constexpr Conversion kConversions[] = {
    {.type = v1beta1::Workload::kType, .hub = v1alpha3::Workload::kType, .defaults_of_hub = true},
    {.type = v1beta1::PodGroup::kType, .hub = v1alpha3::PodGroup::kType, .defaults_of_hub = true},
    {.type = v1beta1::CompositePodGroup::kType, .hub = v1alpha3::CompositePodGroup::kType, .defaults_of_hub = true},
};

}  // namespace

extern constexpr Group kSchedulingGroup{.kinds = kKinds, .defaulters = kDefaulters, .conversions = kConversions};

}  // namespace kubelith
