// What a server serves: one Resource for each version of each kind.
#pragma once

#include <map>
#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>

#include "core/api/refusal.h"
#include "core/api/stored.h"
#include "core/pipeline/validator.h"

namespace kubelith::api {

// A CustomResourceDefinition that is established.
struct CustomKind {
  StoredPtr source;
  Value definition;  // of `source`
  std::string storage_api_version;
  bool converts_by_webhook = false;
};

// How the server's storage of a kind differs from the usual.
enum Habit : uint8_t {
  kCreatesOnUpdate = 1,
  kNeedsVersionToUpdate = 2,
  kReturnsDeleted = 4,  // the answer to a delete is the object, not a Status
  kOrphansByDefault = 8,
};

struct Resource {
  std::string api_version;
  std::string group;
  std::string version;
  std::string kind;
  std::string list_kind;
  std::string plural;
  std::string singular;
  bool is_namespaced = false;
  bool is_stored = true;
  uint8_t habits = 0;
  std::vector<std::string_view> short_names;
  std::vector<std::string_view> categories;
  std::vector<std::string_view> subresources;
  schema::TypeId type = schema::kAnyType;

  std::shared_ptr<const Validator> validator;
  std::shared_ptr<const store::Loader> loader;
  std::shared_ptr<const CustomKind> custom;  // null for a built-in kind
  Value custom_version;                      // its item of `spec.versions`

  bool has(Habit habit) const { return (habits & habit) != 0; }
  bool has_subresource(std::string_view name) const;
  bool is(std::string_view of_group, std::string_view of_kind) const { return group == of_group && kind == of_kind; }
  // The Events of events.k8s.io are those of the core group.
  store::KindName stored_kind() const { return {is("events.k8s.io", "Event") ? "" : std::string_view(group), kind}; }
  Key key(std::string_view space, std::string_view name) const;
  Topic topic(std::string_view name) const { return {group, plural, std::string(name)}; }
  Topic kind_topic(std::string_view name) const { return {group, kind, std::string(name)}; }
  // As discovery lists them, of the resource itself or of a subresource.
  std::vector<std::string_view> verbs(std::string_view subresource = {}) const;
};

using ResourcePtr = std::shared_ptr<const Resource>;

// The apiVersion and kind that a subresource takes and gives.
struct TypeName {
  std::string_view api_version;
  std::string_view kind;

  // kAnyType unless it is built in.
  schema::TypeId type() const;
};
TypeName type_name_of(const Resource& resource, std::string_view subresource);

// Whether discovery lists `a` before `b`: v2, v1, v1beta2, v1beta1, v1alpha1, and then any other name.
bool is_preferred_version(std::string_view a, std::string_view b);

// Threads share it.
class Resources {
 public:
  // The stable APIs of the validator's release, or all of them.
  Resources(const std::shared_ptr<const Validator>& validator, const std::shared_ptr<const store::Loader>& loader,
            bool serves_all);

  ResourcePtr find(std::string_view api_version, std::string_view plural) const;
  // The versions of a kind, the preferred one first.
  std::vector<ResourcePtr> versions_of(store::KindName kind) const;
  // By group, then by preference of the version, then by plural. Built-in groups come first.
  std::vector<ResourcePtr> all() const;

  // Replaces the served versions of a custom kind.
  void set_custom(store::KindName kind, const std::vector<ResourcePtr>& versions);

 private:
  void add(const ResourcePtr& resource);

  mutable std::shared_mutex mutex_;
  std::map<std::string, ResourcePtr, std::less<>> by_path_;
  std::map<std::string, std::vector<ResourcePtr>, std::less<>> by_kind_;
};

}  // namespace kubelith::api
