// Declarative validation: what the server finds through the `+k8s:` tags of its types, beside its handwritten rules.
// Answers to k8s.io/apimachinery/pkg/api/validate, and to how pkg/registry/rest in k8s.io/apiserver joins the two.
#pragma once

#include <string>
#include <vector>

#include "core/groups/declared/failure.h"

namespace kubelith {

// Make one before the handwritten rules run, and call report_the_rest() after them. Most tags repeat such a rule, and
// the rule has the better message, so a tag reports only what no rule has found.
class DeclaredErrors final : private ErrorObserver {
 public:
  // `previous` is unset on a create.
  DeclaredErrors(Checker& c, View object, View previous);
  DeclaredErrors(const DeclaredErrors&) = delete;
  DeclaredErrors& operator=(const DeclaredErrors&) = delete;
  ~DeclaredErrors() { checker_.set_error_observer(nullptr); }

  void report_the_rest();

 private:
  struct Pending {
    declared::Failure failure;
    std::string hub_field;  // as the handwritten rules name it
    bool is_reported = false;
  };

  Path observe(const Path& at, Reason reason) override;
  bool has_other_paths() const { return checker_.api_version() == "resource.k8s.io/v1beta1"; }
  Path in_own_version(const Pending& pending) const;

  Checker& checker_;
  std::vector<Pending> pending_;
};

}  // namespace kubelith
