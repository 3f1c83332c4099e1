// The questions of authentication.k8s.io and authorization.k8s.io, which the server answers and does not store.
// Answers to pkg/apis/authorization/validation and pkg/registry/authentication.
#include "core/gen/authentication_v1.h"
#include "core/gen/authentication_v1beta1.h"
#include "core/gen/authorization_v1.h"
#include "core/gen/authorization_v1alpha1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

namespace kubelith {
namespace {

using namespace authorization::v1;
using authentication::v1::SelfSubjectReview;
using authentication::v1::TokenReview;
using authorization::v1alpha1::AuthorizationConditionsReview;

void check_field_requirement(Checker& c, meta::v1::FieldSelectorRequirement requirement) {
  c.required(requirement.key());
  const String operation = requirement.operator_();
  if (operation == "In" || operation == "NotIn") {
    c.required(requirement.values());
  } else if ((operation == "Exists" || operation == "DoesNotExist") && !requirement.values().empty()) {
    c.forbidden(requirement.values(), "selector-values"_rule, "Exists and DoesNotExist take no values; remove them");
  }
}

template <class Selector>
void check_one_form(Checker& c, Selector selector) {
  if (!selector.is_set() || selector.raw_selector().is_set() == selector.requirements().empty()) return;
  if (selector.raw_selector().is_set()) {
    c.invalid(selector.raw_selector(), "review-selector"_rule, "set rawSelector or requirements, not both");
  } else {
    c.missing(selector.requirements(), "review-selector"_rule, "set rawSelector or requirements");
  }
}

void check_attributes(Checker& c, ResourceAttributes resource, NonResourceAttributes url) {
  if (resource.is_set() == url.is_set()) {
    const Path field = resource.is_set() ? View(url) : View(resource);
    c.invalid(c.since(Change::ReviewAttributesAtSpec) ? field.up() : field, "review-attributes"_rule,
              "set exactly one of resourceAttributes and nonResourceAttributes");
  }
  check_one_form(c, resource.field_selector());
  for (const auto requirement : resource.field_selector().requirements()) check_field_requirement(c, requirement);
  check_one_form(c, resource.label_selector());
  for (const auto requirement : resource.label_selector().requirements())
    check_requirement(c, requirement, {.unknown_operators = true});
}

// By now the pipeline has cleared what the server clears, and a namespace is there only if the kind has one.
void check_no_metadata(Checker& c, meta::v1::ObjectMeta metadata) {
  const Value empty = Value::record(c.arena(), meta::v1::ObjectMeta::kType);
  if (same_except(metadata, View(&empty), {metadata.namespace_()})) return;
  c.invalid(metadata, "review-metadata"_rule,
            "a review is not stored, so it takes no name, labels or the like; remove them");
}

template <class Review>
void check_access_review(Checker& c, Review review, Review /*previous*/) {
  check_no_metadata(c, review.metadata());
  const auto spec = review.spec();
  check_attributes(c, spec.resource_attributes(), spec.non_resource_attributes());
  if constexpr (!std::is_same_v<Review, SelfSubjectAccessReview>) {
    if (spec.user().empty() && spec.groups().empty())
      c.invalid(spec.user(), "review-subject"_rule, "say whom the review is about: set user or groups");
  }
}

void check_local_review(Checker& c, LocalSubjectAccessReview review, LocalSubjectAccessReview previous) {
  check_access_review(c, review, previous);
  const auto spec = review.spec();
  if (const auto resource = spec.resource_attributes();
      resource.is_set() && resource.namespace_() != review.metadata().namespace_()) {
    c.invalid(resource.namespace_(), "review-namespace"_rule,
              concat("this must be the review's own namespace, ", quote(review.metadata().namespace_())));
  }
  if (spec.non_resource_attributes().is_set()) {
    c.invalid(spec.non_resource_attributes(), "review-attributes"_rule,
              "URLs are in no namespace; use a SubjectAccessReview");
  }
}

void check_token_review(Checker& c, TokenReview review, TokenReview /*previous*/) { c.required(review.spec().token()); }

void prepare_self_review(Editor& e, SelfSubjectReview review, SelfSubjectReview /*previous*/) {
  e.reset(review.metadata());
}

// A valid review is answered with a new object, which repeats nothing of the question.
void prepare_rules_review(Editor& e, SelfSubjectRulesReview review, SelfSubjectRulesReview /*previous*/) {
  if (e.checker().required(review.spec().namespace_())) e.reset(review);
}

template <class Review>
void check_nothing(Checker& /*checker*/, Review /*review*/, Review /*previous*/) {}

constexpr KindRules kKinds[] = {
    kKindRules<SubjectAccessReview, check_access_review<SubjectAccessReview>, kNeverStored>,
    kKindRules<SelfSubjectAccessReview, check_access_review<SelfSubjectAccessReview>, kNeverStored>,
    kKindRules<LocalSubjectAccessReview, check_local_review, kNeverStored>,
    kKindRules<SelfSubjectRulesReview, check_nothing<SelfSubjectRulesReview>, kNeverStored, prepare_rules_review>,
    kKindRules<AuthorizationConditionsReview, check_nothing<AuthorizationConditionsReview>, kNeverStored>,
    kKindRules<TokenReview, check_token_review, kNeverStored>,
    kKindRules<SelfSubjectReview, check_nothing<SelfSubjectReview>, kNeverStored, prepare_self_review>,
};
constexpr Conversion kConversions[] = {{authentication::v1beta1::SelfSubjectReview::kType, SelfSubjectReview::kType}};

}  // namespace

extern constexpr Group kReviewsGroup{.kinds = kKinds, .conversions = kConversions};

}  // namespace kubelith
