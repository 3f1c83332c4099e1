// What RBAC lets a user do, by the roles and bindings of a store and those that every server starts with.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/admission/plugin.h"
#include "core/gen/rbac_v1.h"

namespace kubelith::admission {

class RoleIndex;

// About `path` if there is one, and else about a resource.
struct Access {
  std::string_view verb;
  std::string_view group;
  std::string_view resource;
  std::string_view subresource;
  std::string_view space;
  std::string_view name;
  std::string_view path;
};

// As a rule that would allow it: `{apiGroups: [apps], resources: [deployments], verbs: [create]}`.
std::string rule_text(const Access& access);

struct Decision {
  enum Answer : uint8_t { Allowed, Denied, Unknown } answer;
  // The binding that allows it, or what the store lacks to tell. Empty for a denial.
  std::string reason;
};

// The rules that a user holds in a namespace, or that a role has. They live as long as the Rights that gave them.
struct HeldRules {
  std::vector<rbac::v1::PolicyRule> rules;
  std::string unknown;  // if there may be more: what the store lacks to tell
};

// With the groups that the server adds when it impersonates, and for an administrator with a name.
User authenticated(const User& user);
User service_account(std::string_view space, std::string_view name);

class Rights {
 public:
  // The user has only the groups that it names: see authenticated().
  // Of a run's inputs, those count whose Item::input_number() is below `horizon`.
  Rights(const store::Store& store, Release release, const Settings& settings, User user, uint32_t horizon = UINT32_MAX,
         Effort* effort = nullptr);

  const User& user() const { return user_; }

  Decision decide(const Access& access) const;
  // With an empty `space`, only what holds everywhere.
  HeldRules rules_in(std::string_view space) const;
  // Of the role that a binding in `space` refers to, which may be any of the inputs. Nothing if it is absent.
  std::optional<HeldRules> rules_of(rbac::v1::RoleRef role, std::string_view space) const;

 private:
  const RoleIndex& index() const;
  std::optional<HeldRules> rules_of(rbac::v1::RoleRef role, std::string_view space, uint32_t horizon) const;
  std::string unknown_bindings(std::string_view space) const;

  const store::Store& store_;
  Release release_;
  bool aggregates_;
  User user_;
  uint32_t horizon_;
  Effort* effort_;     // null for no limit
  bool is_superuser_;  // in system:masters, whom the server never asks about
  mutable std::shared_ptr<const RoleIndex> index_;
};

// Those of the request's user. A role or binding is judged by what was sent before it, so that it cannot allow itself.
Rights rights_of(const Request& request);

}  // namespace kubelith::admission
