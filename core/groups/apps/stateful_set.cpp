// StatefulSet.
// Answers to pkg/apis/apps/validation and pkg/registry/apps/statefulset.
#include "core/groups/apps/stateful_set.h"

#include <memory>
#include <new>

#include "core/gen/gates.h"
#include "core/groups/apps/controllers.h"
#include "core/groups/pod/pod.h"
#include "core/groups/storage/claims.h"
#include "core/rules/generation.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using apps::v1::StatefulSet;
using apps::v1::StatefulSetSpec;

// While it lives, the template is that of the pods which the controller would make: it names them itself, and gives
// them a volume for each claim. The server numbers those volumes first. Here the user's own keep their places in the
// list, so that findings keep their lines, and are only renumbered.
class ControllersTemplate {
 public:
  ControllersTemplate(Checker& c, StatefulSetSpec spec)
      : editor_(c),
        pod_(spec.template_().spec()),
        hostname_(pod_.hostname().raw()),
        subdomain_(pod_.subdomain().raw()),
        volumes_(pod_.volumes().raw()) {
    editor_.clear(pod_.hostname());
    editor_.clear(pod_.subdomain());
    if (!spec.volume_claim_templates().empty()) add_claim_volumes(c, spec.volume_claim_templates());
  }
  ControllersTemplate(const ControllersTemplate&) = delete;
  ControllersTemplate& operator=(const ControllersTemplate&) = delete;
  ~ControllersTemplate() {
    while (rename_count_ > 0) std::destroy_at(&renames_[--rename_count_]);
    editor_.put(pod_.hostname(), hostname_);
    editor_.put(pod_.subdomain(), subdomain_);
    editor_.put(pod_.volumes(), volumes_);
  }

 private:
  Value claim_volume(String name) {
    const auto volume = editor_.scratch<core::v1::Volume>(editor_.zero_record(core::v1::Volume::kType));
    editor_.put(volume.name(), name.raw());
    editor_.put(editor_.ensure(volume.persistent_volume_claim()).claim_name(), name.raw());
    return volume.raw();
  }

  void add_claim_volumes(Checker& c, List<core::v1::PersistentVolumeClaim> claims) {
    StringSet claimed(c.arena());
    for (const auto claim : claims) claimed.insert(claim.metadata().name());

    Value* const merged = c.arena().allocate<Value>(pod_.volumes().size() + claims.size());
    size_t count = 0;
    StringSet added(c.arena());
    for (const auto volume : pod_.volumes()) {
      if (!claimed.contains(volume.name())) {
        merged[count++] = volume.raw();
      } else if (added.insert(volume.name())) {
        merged[count++] = claim_volume(volume.name());
      }
    }
    for (const auto claim : claims) {
      if (added.insert(claim.metadata().name())) merged[count++] = claim_volume(claim.metadata().name());
    }
    editor_.put(pod_.volumes(), Value::list(c.arena(), {merged, count}));

    renames_ = c.arena().allocate<Rename>(count);
    size_t next_own = claimed.size();
    for (const auto volume : pod_.volumes()) {
      const size_t rank = claimed.position(volume.name());
      const size_t index = rank == StringSet::kNotFound ? next_own++ : rank;
      new (&renames_[rename_count_++]) Rename(c, volume, Path(pod_.volumes()).index(index));
    }
  }

  Editor editor_;
  core::v1::PodSpec pod_;
  Value hostname_;
  Value subdomain_;
  Value volumes_;
  Rename* renames_ = nullptr;
  size_t rename_count_ = 0;
};

void check_update_strategy(Checker& c, apps::v1::StatefulSetUpdateStrategy strategy,
                           apps::v1::StatefulSetUpdateStrategy previous) {
  const auto rolling = strategy.rolling_update();
  const bool can_recreate = c.enabled(Gate::StatefulSetRecreateStrategy) || previous.type() == "Recreate";
  if (strategy.type() == "RollingUpdate") {
    c.non_negative(rolling.partition());
    const IntOrString unavailable = rolling.max_unavailable();
    if (c.count_or_percent(unavailable) && unavailable.is_set() && amount_of(unavailable) == 0) {
      c.invalid(unavailable, "rollout-cannot-start"_rule, "no pod could be replaced; make this 1 or more");
    }
  } else if (strategy.type() != "OnDelete" && (strategy.type() != "Recreate" || !can_recreate)) {
    c.invalid(Path(strategy.type()).up(), "update-strategy-type"_rule,
              concat(quote(strategy.type()), " is not a type of strategy; use RollingUpdate",
                     can_recreate ? ", Recreate" : "", " or OnDelete"));
  } else if (rolling.is_set()) {
    c.invalid(rolling, "rolling-update-unused"_rule, "remove this, or make the type RollingUpdate");
  }
}

struct TemplateChecks {
  bool pod_spec;
  bool warnings;
};

// What is checked alike on a create and an update.
void check_spec(Checker& c, StatefulSetSpec spec, StatefulSetSpec previous, TemplateChecks checks) {
  const String policy = spec.pod_management_policy();
  if (policy != "OrderedReady" && policy != "Parallel") {
    c.invalid(policy, "pod-management-policy"_rule,
              concat(quote(policy), " is not a policy; use OrderedReady or Parallel"));
  }
  check_update_strategy(c, spec.update_strategy(), previous.update_strategy());
  c.one_of(spec.persistent_volume_claim_retention_policy().when_deleted(), {"Delete", "Retain"});
  c.one_of(spec.persistent_volume_claim_retention_policy().when_scaled(), {"Delete", "Retain"});
  c.non_negative(spec.replicas());
  c.non_negative(spec.min_ready_seconds());
  c.non_negative(spec.ordinals().start());
  if (check_pod_selector(c, spec.selector())) {
    check_selects_template(c, spec.selector(), spec.template_());
    if (checks.pod_spec) {
      const ControllersTemplate as_made(c, spec);
      check_pod_template(c, spec.template_(), previous.template_(), checks.warnings);
    } else {
      check_pod_template_metadata(c, spec.template_(), previous.template_(), checks.warnings);
    }
  }
  check_runs_for_ever(c, spec.template_().spec());
}

// Pod specs went unchecked before 1.34, and still do in a set that was stored with errors.
bool checks_pod_spec(const Checker& c, StatefulSetSpec previous) {
  if (c.before(Change::StatefulSetTemplatesChecked)) return false;
  if (!previous.is_set()) return true;
  Checker silent = c.silent();
  check_spec(silent, previous, previous, {.pod_spec = true, .warnings = false});
  return silent.error_count() == 0;
}

void check_spec_update(Checker& c, StatefulSetSpec spec, StatefulSetSpec previous) {
  const auto keeps = [&](View now, View before, std::string_view name) {
    if (c.since(Change::StatefulSetFieldsImmutable)) {
      c.immutable(now, before);
    } else if (!same(now, before)) {
      c.forbidden(Path(now).up(), "stateful-set-immutable"_rule,
                  concat(name, " cannot change; undo that, or delete the StatefulSet and create it again"));
    }
  };
  keeps(spec.selector(), previous.selector(), "selector");
  keeps(spec.volume_claim_templates(), previous.volume_claim_templates(), "volumeClaimTemplates");
  keeps(spec.service_name(), previous.service_name(), "serviceName");
  keeps(spec.pod_management_policy(), previous.pod_management_policy(), "podManagementPolicy");
}

}  // namespace

void default_stateful_set(Editor& e, StatefulSet set) {
  const auto spec = set.spec();
  e.default_number(spec.replicas(), 1);
  e.default_number(spec.revision_history_limit(), 10);
  e.default_text(spec.pod_management_policy(), "OrderedReady");

  const auto strategy = spec.update_strategy();
  if (!strategy.type().is_set()) {
    e.set_text(strategy.type(), "RollingUpdate");
    e.ensure(strategy.rolling_update());
  }
  if (const auto rolling = strategy.rolling_update(); rolling.is_set() && strategy.type() == "RollingUpdate") {
    e.default_number(rolling.partition(), 0);
    if (e.enabled(Gate::MaxUnavailableStatefulSet)) e.default_number(rolling.max_unavailable(), 1);
  }

  const auto retention = e.ensure(spec.persistent_volume_claim_retention_policy());
  e.default_text(retention.when_deleted(), "Retain");
  e.default_text(retention.when_scaled(), "Retain");

  // The server writes these, whatever was sent.
  for (const auto claim : spec.volume_claim_templates()) {
    e.set_text(claim.api_version(), "v1");
    e.set_text(claim.kind(), "PersistentVolumeClaim");
  }
}

void prepare_stateful_set(Editor& e, StatefulSet set, StatefulSet previous) {
  prepare_pod_template(e, set.spec().template_(), previous.spec().template_());
}

void check_stateful_set(Checker& c, StatefulSet set, StatefulSet previous) {
  const auto spec = set.spec();
  check_metadata_named_once(c, set.metadata(), previous.metadata(), kDnsLabel);
  check_spec(c, spec, previous.spec(),
             {.pod_spec = checks_pod_spec(c, previous.spec()),
              .warnings = is_new_generation(set.metadata(), previous.metadata())});
  if (previous.is_set()) {
    check_spec_update(c, spec, previous.spec());
  } else if (c.since(Change::StatefulSetServiceNameChecked)) {
    c.format(spec.service_name(), kDnsLabel);
  }
  for (const auto claim : spec.volume_claim_templates()) {
    if (!previous.is_set() && c.since(Change::StatefulSetTemplatesChecked)) check_claim_spec(c, claim.spec());
    warn_of_claim_spec(c, claim.spec());
  }
  if (spec.revision_history_limit().value() < 0) {
    c.warn(spec.revision_history_limit(), "revision-history-unlimited"_rule,
           "a negative limit keeps every revision for ever; use 0 or more");
  }
}

}  // namespace kubelith
