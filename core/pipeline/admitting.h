// The stages that depend on who asks and on what the cluster holds. They run only for a request with an Admission.
#pragma once

#include "core/admission/plugin.h"
#include "core/pipeline/passage.h"

namespace kubelith {

// Threads share it. The store and the settings are borrowed.
struct Admission {
  const store::Store& store;
  const admission::Settings& settings;
  admission::User user;
  bool runs_plugins = true;  // without them, there is only authorization
  bool is_dry_run = false;   // what a policy or webhook is told
  bool judges_pods = true;
  bool is_authorized = false;  // the caller has seen to that; what a role or binding grants is still checked
  // For an object that a workload's controller sends: how its findings are placed in the workload's text.
  const Provenance* of_workload = nullptr;
};

// Before the object is decoded. A refusal is reported, and the request goes on.
void authorize(const Exchange& exchange, Passage& passage, const Passage* previous);
// After decoding.
void mutate(const Exchange& exchange, Passage& passage, const Passage* previous);
// After the checks, whatever they found.
void admit(const Exchange& exchange, Passage& passage, const Passage* previous);

// Authorizes and admits the deletion of a stored object, as the verb "delete" or "deletecollection".
Outcome judge_deletion(const Validator& validator, Arena& scratch, Subject stored, const Admission& admission,
                       std::string_view verb = "delete");

// Where a binding, an eviction or a request for a token is sent. Such an object is not stored, but acts on another.
struct ActionPath {
  std::string_view api_version;
  std::string_view resource;
  std::string_view subresource;
  std::string_view name;
};

// Decodes and admits the request's subject, a built-in kind. `stored` is then what the plugins have made of it.
Outcome judge_action(const Validator& validator, Arena& scratch, const Request& sent, const ActionPath& path);

// Decodes a store's objects as this validator would, which is borrowed.
class StoreLoader final : public store::Loader {
 public:
  explicit StoreLoader(const Validator& validator) : validator_(validator) {}

  std::optional<bool> is_namespaced(const Object& object) const override;
  Value load(Arena& arena, const Document& document, const Object& object) const override;
  Value wire_form(Arena& arena, const Document& document, const Object& object,
                  std::string_view api_version) const override;

 private:
  const Validator& validator_;
};

}  // namespace kubelith
