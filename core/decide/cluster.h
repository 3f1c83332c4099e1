// The objects that decisions are made from, as the server would hold them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/gen/meta_v1.h"
#include "core/pipeline/validator.h"

namespace kubelith {

class Cluster {
 public:
  struct Member {
    // Of a built-in kind: decoded, defaulted, in its hub version, with its status. Else as written.
    const Value* value;
    std::string_view group;
    std::string_view kind;
  };

  // `validator` must outlive the cluster.
  explicit Cluster(const Validator& validator) : validator_(validator) {}

  // Judges each object, and keeps those that the server would have. One with a uid may be stored, so that what
  // only a create forbids is no fault in it. A later object takes the place of an earlier one with its identity.
  void add(const std::shared_ptr<const Document>& document, std::span<const Object> objects, Report& report);

  const Validator& validator() const { return validator_; }
  const FeatureGates& gates() const { return validator_.catalog().gates(); }
  // In the order added.
  std::span<const Member> members() const { return members_; }
  template <class T>
  std::vector<T> all() const {
    std::vector<T> found;
    for (const Member& member : members_) {
      if (member.value->type() == T::kType) found.emplace_back(member.value);
    }
    return found;
  }
  // Null if there is none. `api_version` may be any of its group's.
  const Member* find(std::string_view api_version, std::string_view kind, std::string_view space,
                     std::string_view name) const;

 private:
  const Object& current_form(const Document& document, const Object& object, Report& report);

  const Validator& validator_;
  Arena arena_;
  Arena scratch_;
  std::vector<std::shared_ptr<const Document>> documents_;
  std::vector<Member> members_;
  std::unordered_map<std::string, size_t> by_identity_;
};

// "NAMESPACE/NAME", or the name alone outside a namespace.
std::string full_name(meta::v1::ObjectMeta metadata);

}  // namespace kubelith
