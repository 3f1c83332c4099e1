// A container's volumeMounts and volumeDevices.
// Answers to the rules of pods in pkg/apis/core/validation.
#include "core/groups/pod/spec.h"
#include "core/groups/storage/volumes.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

// For several fields of a mount, the server's path leaves out which mount it is.
Path without_index(View field, std::string_view name) { return Path(field).up(2).child(name); }

void check_names_volume(Checker& c, String name, const UsableVolumes& volumes) {
  c.required(name);
  if (volumes.contains(name)) return;
  c.not_found(name, "volume-unknown"_rule,
              concat("the pod has no valid volume ", quote(name), ": add it to volumes, or mend its errors there"));
}

void check_path_is_new(Checker& c, String path, bool is_new) {
  if (!is_new)
    c.invalid(path, "mount-path-repeated"_rule, concat(quote(path), " is in use already: choose another path"));
}

void check_sub_paths(Checker& c, VolumeMount mount, const UsableVolumes& volumes) {
  if (mount.sub_path().empty() && mount.sub_path_expr().empty()) return;
  if (!mount.sub_path().empty() && !mount.sub_path_expr().empty()) {
    c.invalid(mount.sub_path_expr(), "mount-one-sub-path"_rule, "set subPath or subPathExpr, not both");
  }
  const auto check = [&](String path, std::string_view name) {
    if (path.empty()) return;
    if (c.before(Change::ImageVolumeSubPaths) && volumes.find(mount.name()).image().is_set()) {
      c.invalid(path, "image-volume-sub-path"_rule, "before 1.33 an image volume is mounted whole: remove this");
    }
    const Rename rename(c, path, without_index(path, name));
    check_descending_path(c, path);
  };
  check(mount.sub_path(), "subPath");
  check(mount.sub_path_expr(), "subPathExpr");
}

void check_propagation(Checker& c, String mode, Container container) {
  const Rename rename(c, mode, without_index(mode, "mountPropagation"));
  c.one_of(mode, {"None", "HostToContainer", "Bidirectional"});
  if (mode == "Bidirectional" && !container.security_context().privileged().value()) {
    c.forbidden(mode, "mount-bidirectional"_rule, "use HostToContainer, or make the container privileged");
  }
}

void check_recursive_read_only(Checker& c, VolumeMount mount) {
  const String mode = mount.recursive_read_only();
  const Rename rename(c, mode, without_index(mode, "recursiveReadOnly"));
  if (!c.one_of(mode, {"Disabled", "IfPossible", "Enabled"}) || mode == "Disabled") return;
  if (!mount.read_only().value()) {
    c.forbidden(mode, "mount-recursive-read-only"_rule, "remove this, or set readOnly to true");
  } else if (mount.mount_propagation().is_set() && mount.mount_propagation() != "None") {
    c.forbidden(mode, "mount-recursive-read-only"_rule, "remove this, or set mountPropagation to None");
  }
}

void check_bind_options(Checker& c, List<String> options, Volume volume) {
  StringSet seen(c.arena());
  for (const String option : options) {
    c.one_of(option, {"noexec", "nodev", "nosuid"}, Unset::IsChecked);
    if (!seen.insert(option))
      c.duplicate(option, "mount-option-repeated"_rule, concat("list ", quote(option), " only once"));
  }
  if (volume.image().is_set())
    c.invalid(options, "image-volume-options"_rule, "an image volume takes none: remove them");
}

void check_devices(Checker& c, List<VolumeDevice> devices, const UsableVolumes& volumes) {
  StringSet names(c.arena());
  StringSet paths(c.arena());
  for (const VolumeDevice device : devices) {
    const String name = device.name();
    check_names_volume(c, name, volumes);
    if (!name.empty() && !names.insert(name)) {
      c.invalid(name, "device-repeated"_rule, concat("volume ", quote(name), " is a device already: remove one use"));
    }
    const Volume volume = volumes.find(name);
    if (volume.is_set() && !volume.persistent_volume_claim().is_set() && !volume.ephemeral().is_set()) {
      c.invalid(name, "device-needs-claim"_rule,
                "only a persistentVolumeClaim or ephemeral volume can be a block device");
    }
    c.required(device.device_path());
    check_no_backsteps(c, device.device_path());
    check_path_is_new(c, device.device_path(), paths.insert(device.device_path()));
  }
}

String path_of(VolumeMount mount) { return mount.mount_path(); }
String path_of(VolumeDevice device) { return device.device_path(); }

// No mount may share a volume or a path with a device. Of the others' paths, the server sees the last for each volume.
template <class Use, class Other>
void check_apart(Checker& c, List<Use> uses, List<Other> others) {
  StringSet names(c.arena());
  StringSet paths(c.arena());
  for (size_t i = others.size(); i-- > 0;) {
    if (names.insert(others[i].name())) paths.insert(path_of(others[i]));
  }
  for (const Use use : uses) {
    if (names.contains(use.name())) {
      c.invalid(use.name(), "mount-and-device"_rule,
                concat("volume ", quote(use.name()), " is in both volumeMounts and volumeDevices: remove it from one"));
    }
    check_path_is_new(c, path_of(use), !paths.contains(path_of(use)));
  }
}

}  // namespace

void check_mounts_and_devices(Checker& c, Container container, const UsableVolumes& volumes) {
  StringSet paths(c.arena());
  for (const VolumeMount mount : container.volume_mounts()) {
    check_names_volume(c, mount.name(), volumes);
    c.required(mount.mount_path());
    check_path_is_new(c, mount.mount_path(), paths.insert(mount.mount_path()));
    check_sub_paths(c, mount, volumes);
    if (mount.mount_propagation().is_set()) check_propagation(c, mount.mount_propagation(), container);
    if (mount.recursive_read_only().is_set()) check_recursive_read_only(c, mount);
    if (!mount.bind_mount_options().empty())
      check_bind_options(c, mount.bind_mount_options(), volumes.find(mount.name()));
  }
  if (container.volume_devices().empty()) return;
  check_devices(c, container.volume_devices(), volumes);
  check_apart(c, container.volume_mounts(), container.volume_devices());
  check_apart(c, container.volume_devices(), container.volume_mounts());
}

}  // namespace kubelith::pod
