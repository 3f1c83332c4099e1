#include "core/pipeline/admitting.h"

#include "core/admission/chain.h"
#include "core/admission/fields.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/definition.h"
#include "core/pipeline/discovery.h"
#include "core/pipeline/merging.h"
#include "core/pipeline/object_metadata.h"
#include "core/pipeline/served.h"
#include "core/pipeline/stages.h"
#include "core/pipeline/subresources.h"
#include "core/pipeline/validator.h"

namespace kubelith {
namespace {

std::string_view verb_of(const Request& request, bool exists) {
  switch (request.method) {
    case Method::CreateOrReplace:
    case Method::Create:
    case Method::Replace: return exists ? "update" : "create";
    case Method::Apply: return exists ? "patch" : "create";
    default: return "patch";
  }
}

// One passage, as the plugins of the chain see it.
class Hearing final : public admission::WireForms {
 public:
  // On a deletion, `passage` only takes the findings.
  Hearing(const Exchange& exchange, Passage& passage, const Passage* previous)
      : exchange_(exchange), passage_(passage), previous_(previous), request_(describe()) {}

  admission::Request& request() { return request_; }

  // Once the object is decoded.
  admission::Request& request_with_object() {
    request_.object = passage_.object();
    request_.name = passage_.metadata().name();
    return request_;
  }

  std::vector<std::string_view> equivalent_versions() const override {
    const ServedKind& own = passage_.kind();
    std::vector<std::string_view> versions;
    if (own.built_in == nullptr) {
      for (const auto version : own.definition->decoded(exchange_.catalog).spec.versions()) {
        const std::string_view name =
            exchange_.arena.copy(concat(group_of(own.api_version), '/', version.name().value()));
        if (version.served().value() && name != own.api_version && known(name)) versions.push_back(name);
      }
      return versions;
    }
    // Kinds are sorted by name, so the other versions stand next to this one.
    const schema::Kind* other = own.built_in;
    while (other != schema::kKinds.data() && other[-1].name == own.name) --other;
    for (; other != schema::kKinds.data() + schema::kKinds.size() && other->name == own.name; ++other) {
      if (other != own.built_in && is_served(*other, exchange_.catalog.release()) &&
          exchange_.catalog.hub_of(other->type) == exchange_.catalog.hub_of(own.built_in->type)) {
        versions.push_back(other->api_version);
      }
    }
    return versions;
  }

  std::optional<bool> is_namespaced(std::string_view api_version, std::string_view kind) const override {
    const std::optional<ServedKind> found = known_kind(exchange_.validator, api_version, kind);
    return found ? std::optional(found->scope == Scope::Namespaced) : std::nullopt;
  }

  Value object(std::string_view api_version) const override {
    return request_.object.is_set() ? wire_of(&passage_, api_version) : Value();
  }
  Value previous(std::string_view api_version) const override { return wire_of(previous_, api_version); }

  std::string replace_object(Value wire, std::string_view api_version) override {
    const std::optional<ServedKind> kind = known(api_version);
    if (!kind) return concat("the kind has no version ", quote(api_version));
    // A custom resource loses its unknown fields in silence.
    const Request trial{
        .subject = exchange_.request.subject,
        .field_validation = kind->built_in != nullptr ? FieldValidation::Strict : FieldValidation::Ignore};
    Outcome outcome;
    Passage& decoded = start_passage({exchange_.validator, exchange_.catalog, exchange_.arena, trial, &outcome}, *kind);
    decoded.decode(wire, false);
    if (!outcome.report.errors.empty())
      return concat(outcome.report.errors[0].field, ": ", outcome.report.errors[0].message);
    decoded.apply_defaults();
    passage_.decode(decoded.wire(passage_.kind()), true);
    passage_.apply_defaults();
    return {};
  }

  merge::Type merge_type(std::string_view api_version) const override {
    return kubelith::merge_type(known(api_version).value_or(passage_.kind()), exchange_.catalog.release());
  }

  Finding draft(const Path& at, Reason reason, Rule rule, std::string_view message) const override {
    const Subject subject = exchange_.request.subject;
    Report report;
    Checker checker(exchange_.catalog.release(), exchange_.catalog.gates(), exchange_.arena, *subject.document,
                    *subject.object, &report);
    checker.set_root(passage_.object().slot());
    checker.set_dotted_keys(passage_.kind().built_in == nullptr);
    checker.set_stage(passage_.checker().stage());
    checker.set_provenance(exchange_.request.admission->of_workload);
    checker.report(at, reason, rule, message);
    return std::move((reason == Reason::Warning ? report.warnings : report.errors).front());
  }

 private:
  std::optional<ServedKind> known(std::string_view api_version) const {
    if (api_version == passage_.kind().api_version) return passage_.kind();
    return known_kind(exchange_.validator, api_version, passage_.kind().name);
  }

  Value wire_of(const Passage* passage, std::string_view api_version) const {
    const std::optional<ServedKind> kind = passage != nullptr ? known(api_version) : std::nullopt;
    return kind ? passage->wire(*kind) : Value();
  }

  std::string_view space() const {
    if (passage_.kind().scope == Scope::Cluster) return {};
    const Request& sent = exchange_.request;
    for (const std::string_view space :
         {previous_ != nullptr ? previous_->metadata().namespace_().value() : "",
          sent.subject.object->value.get("metadata").get("namespace").as_string(), sent.default_namespace}) {
      if (!space.empty()) return space;
    }
    return kDefaultNamespace;
  }

  admission::Request describe() {
    const Request& sent = exchange_.request;
    const Admission& given = *sent.admission;
    const ServedKind& kind = passage_.kind();
    admission::Request request{.user = given.user,
                               .store = given.store,
                               .settings = given.settings,
                               .wire = *this,
                               .editor = passage_.editor(),
                               .outcome = exchange_.outcome->admission};
    request.operation = previous_ != nullptr ? admission::Operation::Update : admission::Operation::Create;
    request.verb = verb_of(sent, previous_ != nullptr);
    request.api_version = kind.api_version;
    request.kind = kind.name;
    request.resource = kind.plural;
    const bool is_of_another_kind = sent.subresource == Subresource::Scale && sent.previous;
    request.resource_api_version = is_of_another_kind ? sent.previous.object->api_version : kind.api_version;
    request.subresource = name_of(sent.subresource);
    request.space = space();
    request.name = sent.subject.object->value.get("metadata").get("name").as_string();
    request.field_manager = sent.field_manager;
    if (sent.choices != nullptr && !sent.choices->name_suffix.empty())
      request.generated_suffix = sent.choices->name_suffix;
    request.is_dry_run = given.is_dry_run;
    request.reads_first = sent.method == Method::Apply;
    request.defers_quotas = given.of_workload != nullptr;
    if (previous_ != nullptr) request.previous = previous_->object();
    return request;
  }

  const Exchange& exchange_;
  Passage& passage_;
  const Passage* previous_;
  admission::Request request_;
};

// A second create of one name fails. Any other method takes the second object for an update of the first.
void reserve_name(const Exchange& exchange, admission::Request& request) {
  const Method method = exchange.request.method;
  if (exchange.request.subject.object->value.get("metadata").get("name").as_string().empty()) return;
  const bool clashes = request.operation == admission::Operation::Create &&
                       (method == Method::Create || method == Method::CreateOrReplace);
  const Path name = admission::field_of(request.object, {"metadata", "name"});
  request.checker().set_stage(stage::kConflict);
  std::vector<admission::Reservation>& reservations = request.outcome.claims.reservations;
  reservations.insert(
      reservations.begin(),
      {concat(request.group(), '\n', request.kind, '\n', request.space, '\n', request.name),
       {},
       clashes
           ? request.draft(name, "name-taken"_rule,
                           "another object has this kind, namespace and name; rename or remove one", Reason::Duplicate)
           : request.draft(name, "advice-sent-twice"_rule,
                           "another object has this kind, namespace and name, and this one overwrites it",
                           Reason::Warning)});
}

}  // namespace

void authorize(const Exchange& exchange, Passage& passage, const Passage* previous) {
  const Admission& given = *exchange.request.admission;
  // A controller has the rights that it needs.
  if (given.user.name.empty() || given.is_authorized || given.of_workload != nullptr) return;
  admission::authorize(Hearing(exchange, passage, previous).request());
}

void mutate(const Exchange& exchange, Passage& passage, const Passage* previous) {
  passage.apply_defaults();
  Hearing hearing(exchange, passage, previous);
  if (exchange.request.admission->runs_plugins) admission::mutate(hearing.request_with_object());
  admission::authorize_grants(hearing.request_with_object());
}

void admit(const Exchange& exchange, Passage& passage, const Passage* previous) {
  const Admission& given = *exchange.request.admission;
  if (!given.runs_plugins) return;
  // It needs no cluster to find that a Service names a node port twice, but the server finds it by allocating.
  for (Finding& error : exchange.outcome->report.errors) {
    if (std::string_view(error.rule) == "service-node-port-taken") error.stage = stage::kAllocation;
  }
  Hearing hearing(exchange, passage, previous);
  admission::Request& request = hearing.request_with_object();
  admission::validate(request);
  if (given.of_workload == nullptr && passage.is_valid() && passage.is_ever_stored() && request.subresource.empty()) {
    reserve_name(exchange, request);
  }
}

Outcome judge_deletion(const Validator& validator, Arena& scratch, Subject stored, const Admission& admission,
                       std::string_view verb) {
  Outcome outcome;
  const std::optional<ServedKind> kind = known_kind(validator, stored.object->api_version, stored.object->kind);
  const Request sent{.subject = stored, .previous = stored, .admission = &admission};
  const Exchange exchange{validator, validator.catalog(), scratch, sent, &outcome};
  if (!kind) return outcome;
  const Passage* previous = stored_previous(exchange, *kind);
  if (previous == nullptr) return outcome;
  Passage& passage = start_passage(exchange, *kind);
  passage.checker().set_root(previous->object().slot());
  Hearing hearing(exchange, passage, previous);
  admission::Request& request = hearing.request();
  request.operation = admission::Operation::Delete;
  request.verb = verb;
  if (!admission.is_authorized) admission::authorize(request);
  if (admission.runs_plugins) {
    admission::mutate(request);
    admission::validate(request);
  }
  return outcome;
}

Outcome judge_action(const Validator& validator, Arena& scratch, const Request& sent, const ActionPath& path) {
  Outcome outcome;
  const Exchange exchange{validator, validator.catalog(), scratch, sent, &outcome};
  const Object& object = *sent.subject.object;
  ServedKind kind = served_kind(*schema::find_kind(object.api_version, object.kind));
  kind.scope = Scope::Namespaced;
  kind.plural = path.resource;
  Passage& passage = start_passage(exchange, kind);
  passage.checker().set_stage(stage::kDecoding);
  passage.decode(object.value, false);
  if (!passage.is_valid()) return outcome;
  prepare_namespace(passage.editor(), passage.metadata(), kind.scope, sent.default_namespace);
  passage.apply_defaults();
  if (sent.admission->runs_plugins) {
    Hearing hearing(exchange, passage, nullptr);
    admission::Request& request = hearing.request_with_object();
    request.resource_api_version = path.api_version;
    request.subresource = path.subresource;
    if (!path.name.empty()) request.name = path.name;
    admission::mutate(request);
    admission::validate(request);
  }
  outcome.stored = passage.wire(kind);
  return outcome;
}

std::optional<bool> StoreLoader::is_namespaced(const Object& object) const {
  return validator_.is_namespaced_if_known(object);
}

Value StoreLoader::load(Arena& arena, const Document& document, const Object& object) const {
  if (object.value.is(Value::Kind::Record)) return load_built_in(validator_.catalog(), arena, {&document, &object});
  return wire_form(arena, document, object, object.api_version);
}

Value StoreLoader::wire_form(Arena& arena, const Document& document, const Object& object,
                             std::string_view api_version) const {
  const Value read = validator_.read_as(arena, {&document, &object}, api_version);
  // Without its CRD, an object is still what was written.
  return read.is_absent() && api_version == object.api_version ? object.value : read;
}

}  // namespace kubelith
