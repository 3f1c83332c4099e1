// The objects that decisions are made from, as the server would hold them.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/gen/meta_v1.h"
#include "core/pipeline/admitting.h"
#include "core/pipeline/validator.h"
#include "core/store/document_store.h"

namespace kubelith {

class Cluster {
 public:
  struct Member {
    // Of a built-in kind: decoded, defaulted, in its hub version, with its status. Else as written.
    const Value* value;
    std::string_view group;
    std::string_view kind;
    bool is_background = false;  // the cluster held it before, so it takes up room and is not asked about
    std::string_view refusal;    // why admission would refuse its pod, if it would
  };

  struct Background {
    const store::DocumentStore* store = nullptr;   // what the cluster holds before anything is added; it is not judged
    std::optional<admission::Settings> admission;  // with these, members have their pods as they would be admitted
    std::string default_namespace;
  };

  // `validator` and the store must outlive the cluster.
  explicit Cluster(const Validator& validator) : Cluster(validator, {}) {}
  Cluster(const Validator& validator, Background background);

  // Judges each object, and keeps those that the server would have. One with a uid may be stored, so that what
  // only a create forbids is no fault in it. A later object takes the place of an earlier one with its identity.
  void add(const std::shared_ptr<const Document>& document, std::span<const Object> objects, Report& report);

  const Validator& validator() const { return validator_; }
  const FeatureGates& gates() const { return validator_.catalog().gates(); }
  bool has_admission() const { return background_.admission.has_value(); }
  // In the order added. Threads may ask at the same time, but not while objects are added.
  std::span<const Member> members() const;
  template <class T>
  std::vector<T> all() const {
    std::vector<T> found;
    for (const Member& member : members()) {
      if (member.value->type() == T::kType) found.emplace_back(member.value);
    }
    return found;
  }
  // Null if there is none. `api_version` may be any of its group's.
  const Member* find(std::string_view api_version, std::string_view kind, std::string_view space,
                     std::string_view name) const;

 private:
  const Object& current_form(const Document& document, const Object& object, Report& report);
  // Returns false if it takes the place of one that was added before.
  bool keep(const Member& member, std::string identity);
  const Value* in_namespace(const Value* loaded, std::string_view space);
  std::vector<Member> admit_pods() const;

  struct Added {
    std::shared_ptr<const Document> document;
    const Object* object;
  };

  const Validator& validator_;
  Background background_;
  StoreLoader loader_{validator_};
  mutable Arena arena_;
  Arena scratch_;
  std::vector<std::shared_ptr<const Document>> documents_;
  std::vector<Member> members_;
  std::unordered_map<std::string, size_t> by_identity_;

  // With admission. A policy or LimitRange counts wherever it stands, so pods are admitted when a question comes.
  std::vector<Added> accepted_;
  mutable std::mutex admitting_;
  mutable std::optional<std::vector<Member>> admitted_;
  mutable std::deque<store::DocumentStore> stores_;  // which admitted pods borrow from, those of earlier answers too
};

// "NAMESPACE/NAME", or the name alone outside a namespace.
std::string full_name(meta::v1::ObjectMeta metadata);

}  // namespace kubelith
