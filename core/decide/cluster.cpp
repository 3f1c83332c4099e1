#include "core/decide/cluster.h"

#include <algorithm>

#include "core/gen/policy_v1.h"
#include "core/gen/policy_v1alpha1.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/served.h"

namespace kubelith {

// No release serves policy/v1alpha1, but its budgets mean what today's do, except that an empty selector matches no
// pod.
const Object& Cluster::current_form(const Document& document, const Object& object, Report& report) {
  const Subject subject{&document, &object};
  Checker reporting(validator_.catalog().release(), gates(), arena_, document, object, &report);
  check_structure(validator_.catalog(), reporting, subject);
  Checker checker = reporting.silent();
  Editor editor(checker);
  auto* current = new (arena_.allocate<Object>()) Object(object);
  current->api_version = "policy/v1";
  current->value =
      convert(editor, load_built_in(validator_.catalog(), arena_, subject), policy::v1::PodDisruptionBudget::kType);
  const auto selector = policy::v1::PodDisruptionBudget(&current->value).spec().selector();
  if (selector.match_labels().empty() && selector.match_expressions().empty()) editor.clear(selector);
  return *current;
}

void Cluster::add(const std::shared_ptr<const Document>& document, std::span<const Object> objects, Report& report) {
  if (documents_.empty() || documents_.back() != document) documents_.push_back(document);
  for (const Object& written : objects) {
    const size_t earlier_errors = report.errors.size();
    const bool is_old_budget = written.value.type() == policy::v1alpha1::PodDisruptionBudget::kType;
    const Object& object = is_old_budget ? current_form(*document, written, report) : written;
    const Subject subject{document.get(), &object};
    scratch_.reset();
    const bool is_stored = !object.value.get("metadata").get("uid").as_string().empty();
    Report verdict = validator_.check(scratch_, subject);
    if (is_stored && !verdict.errors.empty()) verdict = validator_.check(scratch_, subject, subject);
    for (Finding& error : verdict.errors) {
      // A kind with no CRD here is not wrong, and it matters to a decision at most as an owner of pods.
      const bool lacks_crd = std::string_view(error.rule) == "no-schema";
      if (lacks_crd) error.reason = Reason::Warning;
      (lacks_crd ? report.warnings : report.errors).push_back(std::move(error));
    }
    if (report.errors.size() != earlier_errors) continue;

    const bool is_built_in = object.value.is(Value::Kind::Record);
    const Member member{is_built_in ? &load_built_in(validator_.catalog(), arena_, subject) : &object.value,
                        group_of(object.api_version), object.kind};
    std::string identity = validator_.identity(object);
    const size_t place = identity.empty()
                             ? members_.size()
                             : by_identity_.try_emplace(std::move(identity), members_.size()).first->second;
    if (place == members_.size()) {
      members_.push_back(member);
      continue;
    }
    members_[place] = member;
    report.warnings.push_back({"metadata.name", Reason::Warning, "advice-object-repeated"_rule.id,
                               "an earlier object has the same kind, namespace and name; this one takes its place",
                               document->source.position(object.begin)});
  }
}

const Cluster::Member* Cluster::find(std::string_view api_version, std::string_view kind, std::string_view space,
                                     std::string_view name) const {
  const auto found = by_identity_.find(validator_.identity({.api_version = api_version, .kind = kind}, space, name));
  return found != by_identity_.end() ? &members_[found->second] : nullptr;
}

std::string full_name(meta::v1::ObjectMeta metadata) {
  const String name = metadata.name().is_set() ? metadata.name() : metadata.generate_name();
  return metadata.namespace_().is_set() ? concat(metadata.namespace_(), '/', name) : std::string(name.value());
}

}  // namespace kubelith
