// What an admission plugin is written against.
#pragma once

#include <any>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/admission/claims.h"
#include "core/admission/settings.h"
#include "core/merge/type.h"
#include "core/rules/editor.h"
#include "core/store/store.h"

namespace kubelith::admission {

inline constexpr store::KindName kNamespaceKind{"", "Namespace"};

enum class Operation : uint8_t { Create, Update, Delete };

struct User {
  std::string name;  // empty for an administrator, who may do anything
  std::vector<std::string> groups;
};

// The request's objects as JSON would have them. The pipeline supplies this; values live in the checker's arena.
class WireForms {
 public:
  virtual ~WireForms() = default;

  // The other apiVersions in which the release serves this resource.
  virtual std::vector<std::string_view> equivalent_versions() const = 0;
  // Of any kind, such as a policy's parameter. Nothing if it is not known to be served.
  virtual std::optional<bool> is_namespaced(std::string_view api_version, std::string_view kind) const = 0;
  // In the request's apiVersion or an equivalent one. Absent where the request has no such object.
  virtual Value object(std::string_view api_version) const = 0;
  virtual Value previous(std::string_view api_version) const = 0;
  // Makes `wire` the request's object, decoded and defaulted. Views into the old one go stale, but for the root.
  // Returns what is wrong with it, and then changes nothing, or else "".
  virtual std::string replace_object(Value wire, std::string_view api_version) = 0;
  // How an apply configuration in that version is merged.
  virtual merge::Type merge_type(std::string_view api_version) const = 0;
  // See Request::draft().
  virtual Finding draft(const Path& at, Reason reason, Rule rule, std::string_view message) const = 0;
};

struct Request {
  Operation operation = Operation::Create;
  std::string_view verb;         // as RBAC knows it: "create", "update", "patch" or "delete"
  std::string_view api_version;  // as it was sent
  std::string_view kind;
  std::string_view resource;              // "deployments"
  std::string_view resource_api_version;  // `api_version`, unless a Scale is sent: then that of what it scales
  std::string_view subresource;           // "status", or empty
  std::string_view space;                 // empty for a kind that has no namespace
  std::string_view name;                  // empty until validation, if the server generates it
  std::string_view field_manager;
  std::string_view generated_suffix = "xxxxx";  // stands for the five letters that the server draws
  bool is_dry_run = false;
  bool reads_first = false;    // as `kubectl apply` does, which then needs the right to get the object
  bool defers_quotas = false;  // it stands for many objects, so its charges are noted and not judged

  // Decoded and defaulted: a Record in its hub version, or a Map for a custom resource.
  // A delete has only `previous`, and a create only `object`.
  View object;
  View previous;

  const User& user;
  const store::Store& store;
  const Settings& settings;
  WireForms& wire;
  Editor& editor;  // only for mutating
  Outcome& outcome;

  // A mutating plugin sets this to have all of them run once more, as the server does after a policy has changed
  // the object. `kept` is for what it must remember until then.
  bool wants_reinvocation = false;
  bool is_reinvocation = false;
  std::any kept;

  Checker& checker() const { return editor.checker(); }
  store::KindName kind_name() const { return store::KindName::of(api_version, kind); }
  // Of the resource.
  std::string_view group() const { return store::KindName::of(resource_api_version, kind).group; }
  std::string_view version() const { return resource_api_version.substr(resource_api_version.find('/') + 1); }

  // The object or the previous one, if it is a T. Otherwise unset.
  template <class T>
  T object_as() const {
    return object.raw().type() == T::kType ? T(object.slot()) : T();
  }
  template <class T>
  T previous_as() const {
    return previous.raw().type() == T::kType ? T(previous.slot()) : T();
  }

  // An error that is reported to the checker instead counts as a refusal with 403.
  void refuse(const Path& at, Rule rule, std::string_view message, int code = 403, Reason reason = Reason::Forbidden);
  // The finding that refuse() would make, for a claim that only a Ledger can refuse.
  Finding draft(const Path& at, Rule rule, std::string_view message, Reason reason = Reason::Forbidden) const {
    return wire.draft(at, reason, rule, message);
  }
  // Notes a check that needs what the store does not know: "the ServiceAccount was not looked for, since ...".
  void skip(std::string what);
};

// Plugins have no state of their own: what they compile goes into Store::cached(). Either function may be null.
struct Plugin {
  const char* name;  // the server's, which is the stage of its findings
  void (*mutate)(Request&);
  void (*validate)(Request&);
};

}  // namespace kubelith::admission
