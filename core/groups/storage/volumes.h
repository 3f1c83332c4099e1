// The volumes of a pod.
#pragma once

#include <string_view>

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/string_set.h"

namespace kubelith {

struct VolumeContext {
  // Empty in a template.
  std::string_view pod_name;
  // On an update, those of the previous pod spec.
  List<core::v1::Volume> previous;
};

// The volumes that passed their checks. To the server, a mount or a device of any other names no volume.
class UsableVolumes {
 public:
  explicit UsableVolumes(Arena& arena) : arena_(arena), names_(arena) {}

  bool contains(std::string_view name) const { return names_.contains(name); }
  // Unset if there is none.
  core::v1::Volume find(std::string_view name) const {
    const size_t position = names_.position(name);
    return position == StringSet::kNotFound ? core::v1::Volume() : volumes_[position];
  }

  // For check_volumes: room for `count` volumes, and then each of them.
  void reserve(size_t count) {
    if (count > kInline) volumes_ = arena_.allocate<core::v1::Volume>(count);
  }
  void add(core::v1::Volume volume) {
    if (names_.insert(volume.name())) volumes_[names_.size() - 1] = volume;
  }

  UsableVolumes(const UsableVolumes&) = delete;
  UsableVolumes& operator=(const UsableVolumes&) = delete;

 private:
  static constexpr size_t kInline = 8;

  Arena& arena_;
  StringSet names_;
  core::v1::Volume inline_[kInline];
  core::v1::Volume* volumes_ = inline_;
};

// Fills `usable`, which must be empty.
void check_volumes(Checker& c, List<core::v1::Volume> volumes, const VolumeContext& context, UsableVolumes& usable);
void warn_of_volumes(Checker& c, List<core::v1::Volume> volumes);

// Invalid: a path that is absolute or has a ".." in it. This is also the rule of a mount's subPath.
void check_descending_path(Checker& c, String path);
// Invalid: a path that has a ".." in it.
void check_no_backsteps(Checker& c, String path);
bool has_backstep(std::string_view path);

}  // namespace kubelith
