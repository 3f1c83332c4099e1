#include "core/decide/cluster.h"

#include <algorithm>

#include "core/decide/admitted_pods.h"
#include "core/gen/policy_v1.h"
#include "core/gen/policy_v1alpha1.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/served.h"

namespace kubelith {

Cluster::Cluster(const Validator& validator, Background background)
    : validator_(validator), background_(std::move(background)) {
  if (background_.store == nullptr) return;
  for (const store::Item& item : background_.store->items()) {
    const store::KindName kind = item.kind();
    keep({in_namespace(item.object().slot(), item.space()), kind.group, kind.kind, true},
         validator_.identity({.api_version = item.api_version(), .kind = kind.kind}, item.space(), item.name()));
  }
}

// Loading puts an object that names no namespace in "default".
const Value* Cluster::in_namespace(const Value* loaded, std::string_view space) {
  const auto metadata_in = [](const Value* object) { return object->get("metadata"); };
  const std::string_view given = metadata_in(loaded).get("namespace").as_string();
  if (space.empty() || given.empty() || given == space || metadata_in(loaded).type() != meta::v1::ObjectMeta::kType)
    return loaded;
  Value* copy = Value::list(arena_, 1).items().data();
  *copy = clone(arena_, *loaded);
  const Value metadata = metadata_in(copy);
  metadata.fields()[schema::type(metadata.type()).find_field("namespace")] = Value::string(arena_, space);
  return copy;
}

bool Cluster::keep(const Member& member, std::string identity) {
  const size_t place =
      identity.empty() ? members_.size() : by_identity_.try_emplace(std::move(identity), members_.size()).first->second;
  if (place == members_.size()) {
    members_.push_back(member);
    return true;
  }
  return std::exchange(members_[place], member).is_background;
}

std::vector<Cluster::Member> Cluster::admit_pods() const {
  const std::string_view space = background_.default_namespace;
  store::DocumentStore& store = background_.store != nullptr ? stores_.emplace_back(loader_, space, *background_.store)
                                                             : stores_.emplace_back(loader_, space);
  for (const Added& added : accepted_) store.add(added.document, {added.object, 1}, "");
  const admission::Settings settings = background_.admission.value_or(admission::Settings());
  const Admission admission{store, settings};
  std::vector<Member> admitted = members_;
  for (Member& member : admitted) {
    if (!member.is_background) member = with_admitted_pod(arena_, validator_, admission, member);
  }
  return admitted;
}

std::span<const Cluster::Member> Cluster::members() const {
  if (!has_admission()) return members_;
  const std::lock_guard lock(admitting_);
  if (admitted_) return *admitted_;
  return admitted_.emplace(admit_pods());
}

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
  admitted_.reset();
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
    const Value* loaded = is_built_in ? &load_built_in(validator_.catalog(), arena_, subject) : &object.value;
    if (object.value.get("metadata").get("namespace").as_string().empty())
      loaded = in_namespace(loaded, background_.default_namespace);
    if (has_admission()) accepted_.push_back({document, &object});
    const Member member{loaded, group_of(object.api_version), object.kind};
    if (keep(member, validator_.identity(object, background_.default_namespace))) continue;
    report.warnings.push_back({"metadata.name", Reason::Warning, "advice-object-repeated"_rule.id,
                               "an earlier object has the same kind, namespace and name; this one takes its place",
                               document->source.position(object.begin)});
  }
}

const Cluster::Member* Cluster::find(std::string_view api_version, std::string_view kind, std::string_view space,
                                     std::string_view name) const {
  const auto found = by_identity_.find(validator_.identity({.api_version = api_version, .kind = kind}, space, name));
  return found != by_identity_.end() ? &members()[found->second] : nullptr;
}

std::string full_name(meta::v1::ObjectMeta metadata) {
  const String name = metadata.name().is_set() ? metadata.name() : metadata.generate_name();
  return metadata.namespace_().is_set() ? concat(metadata.namespace_(), '/', name) : std::string(name.value());
}

}  // namespace kubelith
