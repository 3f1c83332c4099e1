// What a gate that is off takes out of a pod spec, where that is more than clearing one field.
// Answers to pkg/api/pod.
#include <vector>

#include "core/groups/pod/spec.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

template <class Item, class Test>
void drop_items(Editor& e, List<Item> list, Gate gate, Test&& is_gated) {
  std::vector<Value> kept;
  for (const Item item : list) {
    if (is_gated(item)) {
      e.drop(item, gate);
    } else {
      kept.push_back(item.raw());
    }
  }
  if (kept.size() < list.size()) e.put(list, kept.empty() ? Value() : Value::list(e.arena(), kept));
}

bool has_image_volume(PodSpec spec) {
  return any_item(spec.volumes(), [](Volume volume) { return volume.image().is_set(); });
}

void drop_image_volumes(Editor& e, PodSpec spec) {
  StringSet names(e.arena());
  drop_items(e, spec.volumes(), Gate::ImageVolume, [&](Volume volume) {
    if (volume.image().is_set()) names.insert(volume.name());
    return volume.image().is_set();
  });
  for_each_container(spec, [&](Container container) {
    drop_items(e, container.volume_mounts(), Gate::ImageVolume,
               [&](VolumeMount mount) { return names.contains(mount.name()); });
  });
}

void clear_if_empty(Editor& e, Lifecycle lifecycle) {
  if (!lifecycle.post_start().is_set() && !lifecycle.pre_stop().is_set() && !lifecycle.stop_signal().is_set())
    e.clear(lifecycle);
}

bool sleeps(Container container) {
  return container.lifecycle().post_start().sleep().is_set() || container.lifecycle().pre_stop().sleep().is_set();
}

void drop_sleep(Editor& e, Container container) {
  for (const LifecycleHandler hook : {container.lifecycle().post_start(), container.lifecycle().pre_stop()}) {
    if (!hook.sleep().is_set()) continue;
    e.drop(hook.sleep(), Gate::PodLifecycleSleepAction);
    if (!hook.exec().is_set() && !hook.http_get().is_set() && !hook.tcp_socket().is_set()) e.clear(hook);
  }
  clear_if_empty(e, container.lifecycle());
}

bool has_stop_signal(Container container) { return container.lifecycle().stop_signal().is_set(); }

void drop_stop_signal(Editor& e, Container container) {
  e.drop(container.lifecycle().stop_signal(), Gate::ContainerStopSignals);
  clear_if_empty(e, container.lifecycle());
}

bool has_proc_mount(Container container) {
  const String type = container.security_context().proc_mount();
  return type.is_set() && type != "Default";
}

void reset_proc_mount(Editor& e, Container container) {
  e.drop(container.security_context().proc_mount(), Gate::ProcMountType);
  e.set_text(container.security_context().proc_mount(), "Default");
}

struct ContainerFeature {
  Gate gate;
  bool (*is_used)(Container);
  void (*drop)(Editor&, Container);
};

constexpr ContainerFeature kContainerFeatures[] = {
    {Gate::PodLifecycleSleepAction, sleeps, drop_sleep},
    {Gate::ContainerStopSignals, has_stop_signal, drop_stop_signal},
    {Gate::ProcMountType, has_proc_mount, reset_proc_mount},
};

bool has_restart_policy(Container container) { return container.restart_policy().is_set(); }

void drop_restart_rules(Editor& e, PodSpec spec) {
  const auto drop = [&](View field) { e.drop(field, Gate::ContainerRestartRules); };
  for_each_container(spec, [&](Container container) { drop(container.restart_policy_rules()); });
  for (const Container container : spec.containers()) drop(container.restart_policy());
  for (const Container container : ephemeral_containers_of(spec)) drop(container.restart_policy());
  for (const Container container : spec.init_containers()) {
    if (!is_sidecar(container)) drop(container.restart_policy());
  }
}

// The fields that say who owns a volume's files. Of a volume with several sources, the server looks only at the first.
template <class Visit>
void for_each_file_owner(PodSpec spec, const Visit& visit) {
  const auto visit_items = [&](auto source) {
    for (const auto item : source.items()) visit(item.user());
  };
  const auto visit_source = [&](auto source) {
    visit(source.default_user());
    visit_items(source);
    return source.is_set();
  };
  for (const Volume volume : spec.volumes()) {
    if (visit_source(volume.secret()) || visit_source(volume.config_map()) || visit_source(volume.downward_api()))
      continue;
    visit(volume.projected().default_user());
    for (const VolumeProjection projection : volume.projected().sources()) {
      visit_items(projection.secret());
      visit_items(projection.config_map());
      visit_items(projection.downward_api());
      visit(projection.service_account_token().user());
      visit(projection.cluster_trust_bundle().user());
      visit(projection.pod_certificate().user());
    }
  }
}

void drop_file_owners(Editor& e, PodSpec spec, PodSpec previous) {
  bool were_used = false;
  for_each_file_owner(previous, [&](Int user) { were_used |= user.is_set(); });
  if (!were_used) for_each_file_owner(spec, [&](Int user) { e.drop(user, Gate::AtomicWriteVolumeUserFields); });
}

}  // namespace

void drop_gated_fields(Editor& e, PodSpec spec, PodSpec previous) {
  for (const ContainerFeature& feature : kContainerFeatures) {
    if (e.enabled(feature.gate) || any_container(previous, feature.is_used)) continue;
    for_each_container(spec, [&](Container container) {
      if (feature.is_used(container)) feature.drop(e, container);
    });
  }
  if (!e.enabled(Gate::SidecarContainers) && !any_item(previous.init_containers(), has_restart_policy)) {
    for (const Container container : spec.init_containers()) {
      e.drop(container.restart_policy(), Gate::SidecarContainers);
    }
  }
  if (e.since(Change::ContainerRestartRules) && !e.enabled(Gate::ContainerRestartRules) &&
      !uses_restart_rules(previous))
    drop_restart_rules(e, spec);
  if (e.since(Change::FileOwners) && !e.enabled(Gate::AtomicWriteVolumeUserFields)) drop_file_owners(e, spec, previous);
  if (!e.enabled(Gate::ImageVolume) && has_image_volume(spec) && !has_image_volume(previous))
    drop_image_volumes(e, spec);
}

}  // namespace kubelith::pod
