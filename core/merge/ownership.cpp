#include "core/merge/ownership.h"

#include <algorithm>

#include "core/merge/abandoned.h"
#include "core/merge/structure.h"
#include "core/merge/values.h"

namespace kubelith::merge {
namespace {

constexpr Branch leaf(std::string_view name) { return {{FieldStep::Field, name}, kOnlySelf}; }

// What names an object, or is the server's own, belongs to nobody.
constexpr Branch kUnownedMetadata[] = {
    leaf("clusterName"), leaf("creationTimestamp"), leaf("generation"),      leaf("managedFields"),
    leaf("name"),        leaf("namespace"),         leaf("resourceVersion"), leaf("selfLink"),
    leaf("uid")};
constexpr Branch kUnownedBranches[] = {
    leaf("apiVersion"),
    leaf("kind"),
    {{FieldStep::Field, "metadata"}, {kUnownedMetadata, std::size(kUnownedMetadata), true}}};
constexpr FieldSet kUnowned{kUnownedBranches, std::size(kUnownedBranches)};

class Bookkeeper {
 public:
  Bookkeeper(const Write& write, Managers& managers)
      : write_(write),
        arena_(write.arena),
        versions_(write.versions),
        managers_(managers),
        type_(type_of(write.writer.api_version)) {}

  void update(Value before, Value after) {
    fit_managers_to_types();
    take_changed_fields(before, after, nullptr);
    const FieldSet gained = without(arena_, comparison_in(version(), before, after).changed, kUnowned);
    if (!gained.empty()) {
      Manager& self = own_entry();
      self.fields = united(arena_, self.fields, gained);
      stamp(self);
    }
    drop_idle_managers();
    cap_updaters(arena_, managers_);
  }

  Applied apply(Value live, Value applied) {
    const FieldSet claimed = versions_.writable(fields_of(arena_, applied, type_), version());
    Manager& self = own_entry();
    Manager last = self;
    // Most applies name all the fields that the last one did, and so have nothing to remove.
    if (last.api_version == version()) self.fields = without(arena_, self.fields, claimed);
    fit_managers_to_types();
    last.fields = last.api_version == version() ? without(arena_, self.fields, claimed) : self.fields;
    self.fields = claimed;
    self.api_version = version();
    Value merged = merge_structures(arena_, live, applied, type_);
    if (!last.fields.empty()) merged = without_abandoned(write_, managers_, merged, last, claimed);

    Applied result{merged, take_changed_fields(live, merged, &self)};
    self.fields = without(arena_, claimed, kUnowned);
    if (!same_json(arena_, live, merged)) stamp(self);
    drop_idle_managers();
    return result;
  }

 private:
  std::string_view version() const { return write_.writer.api_version; }
  Type type_of(std::string_view api_version) const { return versions_.type(api_version).value_or(Type()); }

  Value converted(Value object, std::string_view from, std::string_view to) const {
    return from == to ? object : versions_.convert(object, from, to);
  }

  Manager& own_entry() {
    Manager* found = find_manager(managers_, write_.writer);
    return found != nullptr ? *found : managers_.emplace_back(Manager{write_.writer});
  }

  void stamp(Manager& manager) const {
    manager.time = write_.now;
    manager.is_latest = true;
  }

  void drop_idle_managers() {
    std::erase_if(managers_, [](const Manager& manager) { return manager.fields.empty(); });
  }

  // A manager of a version that is gone loses its fields.
  void fit_managers_to_types() {
    for (Manager& manager : managers_) {
      const std::optional<Type> type = manager.api_version == version() ? type_ : versions_.type(manager.api_version);
      manager.fields = type ? fitted_to_type(arena_, manager.fields, *type) : FieldSet();
    }
  }

  Comparison comparison_in(std::string_view api_version, Value before, Value after) {
    for (const auto& [known, comparison] : comparisons_) {
      if (known == api_version) return comparison;
    }
    const Comparison whole = compare(arena_, converted(before, version(), api_version),
                                     converted(after, version(), api_version), type_of(api_version));
    comparisons_.emplace_back(api_version, Comparison{versions_.writable(whole.changed, api_version),
                                                      versions_.writable(whole.removed, api_version)});
    return comparisons_.back().second;
  }

  std::vector<Conflict> take_changed_fields(Value before, Value after, const Manager* spared) {
    std::vector<Conflict> conflicts;
    for (Manager& manager : managers_) {
      if (&manager == spared || manager.fields.empty()) continue;
      const Comparison comparison = comparison_in(manager.api_version, before, after);
      const FieldSet contested = common(arena_, manager.fields, comparison.changed);
      if (!contested.empty()) conflicts.push_back({manager, contested});
      manager.fields = without(arena_, without(arena_, manager.fields, contested), comparison.removed);
    }
    return conflicts;
  }

  const Write& write_;
  Arena& arena_;
  const Versions& versions_;
  Managers& managers_;
  Type type_;
  std::vector<std::pair<std::string_view, Comparison>> comparisons_;  // by version
};

}  // namespace

void record_update(const Write& write, Managers& managers, Value before, Value after) {
  Bookkeeper(write, managers).update(before, after);
}

Applied record_apply(const Write& write, Managers& managers, Value live, Value applied) {
  return Bookkeeper(write, managers).apply(live, applied);
}

}  // namespace kubelith::merge
