#include "core/pipeline/stages.h"

#include "core/crd/node.h"
#include "core/groups/storage/bound_claim.h"
#include "core/pipeline/admitting.h"
#include "core/pipeline/built_in.h"
#include "core/pipeline/custom.h"
#include "core/pipeline/discovery.h"
#include "core/pipeline/merging.h"
#include "core/pipeline/object_metadata.h"
#include "core/pipeline/pods.h"
#include "core/pipeline/scale.h"
#include "core/pipeline/served.h"
#include "core/pipeline/subresources.h"

namespace kubelith {
namespace {

std::string_view fallback_namespace(const Request& request, const Passage* previous) {
  if (!request.default_namespace.empty()) return request.default_namespace;
  return previous != nullptr ? previous->metadata().namespace_().value() : kDefaultNamespace;
}

bool decode_stage(const Exchange& exchange, Passage& passage, const Value& written, const Passage* previous) {
  Checker& checker = passage.checker();
  checker.set_stage(stage::kDecoding);
  const size_t earlier_errors = checker.error_count();
  passage.decode(written, false);
  if (earlier_errors == 0) checker.forget_ignored_errors();
  if (checker.error_count() > earlier_errors && !exchange.request.judges_past_decoding) return false;
  if (const meta::v1::ObjectMeta metadata = passage.metadata(); metadata.is_set()) {
    prepare_namespace(passage.editor(), metadata, passage.kind().scope, fallback_namespace(exchange.request, previous));
    if (previous == nullptr) clear_server_metadata(passage.editor(), metadata);
  }
  return true;
}

// False if the server could not even prepare the object, and so did not go on to check it.
bool validation_stage(const Exchange& exchange, Passage& passage, const Passage* previous) {
  passage.checker().set_stage(stage::kValidation);
  if (exchange.request.subresource != Subresource::None) return check_subresource(exchange, passage, previous);
  if (!passage.prepare(previous)) return false;
  passage.check(previous);
  return true;
}

schema::TypeId hub_of(const Catalog& catalog, const ServedKind& kind) {
  return kind.built_in != nullptr ? catalog.hub_of(kind.built_in->type) : schema::kAnyType;
}

// An older version may have no place for all that the hub holds. Null if `kind` is itself the one to keep.
const schema::Kind* other_kept_version(const Catalog& catalog, const ServedKind& kind) {
  const schema::TypeId hub = hub_of(catalog, kind);
  if (kind.built_in == nullptr || hub == kind.built_in->type) return nullptr;
  for (const schema::Kind& other : schema::kKinds) {
    if (other.type != hub || group_of(other.api_version) != group_of(kind.api_version)) continue;
    // What a server saves must be of a version that any server takes back.
    const bool is_stable = other.api_version.ends_with("/v1") || other.api_version.ends_with("/v2");
    return is_stable && is_served(other, catalog.release()) ? &other : nullptr;
  }
  return nullptr;
}

// How a manifest that stands for the previous object got to the server.
Request first_sending(const Request& request) {
  const bool is_applied = request.method == Method::Apply || request.method == Method::ServerSideApply;
  return {.subject = request.previous,
          .method = is_applied ? request.method : Method::Create,
          .default_namespace = request.default_namespace,
          .field_manager = request.field_manager,
          .keeps_ownership = request.keeps_ownership,
          .choices = request.choices};
}

void report_existing(Passage& passage) {
  passage.checker().set_stage(stage::kConflict);
  passage.checker().duplicate(Path(passage.metadata().name()).as("metadata.name"), "already-exists"_rule,
                              "an object with this name already exists; replace or apply it instead");
}

// Both have been stored, so that neither has an empty list where the other has none.
bool changes_nothing(const Passage& passage, const Passage& previous) {
  const meta::v1::ObjectMeta metadata = passage.metadata();
  if (!same_except(metadata, previous.metadata(), {metadata.resource_version(), metadata.managed_fields()}))
    return false;
  const bool is_built_in = passage.kind().built_in != nullptr;
  bool is_same = true;
  passage.object().raw().for_each_member([&](std::string_view name, Value member) {
    if (!is_same || crd::is_resource_member(name)) return;
    const Value before = previous.object().raw().get(name);
    is_same = is_built_in ? same(member, before) : equal(member, before);
  });
  previous.object().raw().for_each_member([&](std::string_view name, Value member) {
    const bool is_gone = !crd::is_resource_member(name) && passage.object().raw().get(name).is_absent();
    if (is_gone && !(is_built_in && same(member, Value()))) is_same = false;
  });
  return is_same;
}

}  // namespace

Checker Exchange::checker() const {
  Checker checker(catalog.release(), catalog.gates(), arena, *request.subject.document, *request.subject.object,
                  outcome != nullptr ? &outcome->report : nullptr);
  checker.set_root(&request.subject.object->value);
  checker.set_filter(request.filter);
  checker.set_field_validation(request.field_validation);
  return checker;
}

Passage& start_passage(const Exchange& exchange, const ServedKind& kind) {
  return kind.built_in != nullptr ? start_built_in(exchange, kind) : start_custom(exchange, kind);
}

bool run_stages(const Exchange& exchange, Passage& passage, const Passage* previous) {
  const bool has_admission = exchange.request.admission != nullptr;
  if (has_admission) authorize(exchange, passage, previous);
  const Value* written = merge_stage(exchange, passage, previous);
  if (written == nullptr || !decode_stage(exchange, passage, *written, previous)) return false;
  if (!track_ownership(exchange, passage, previous)) return false;
  if (has_admission) mutate(exchange, passage, previous);
  const bool was_checked = validation_stage(exchange, passage, previous);
  if (has_admission && (was_checked || exchange.request.subresource == Subresource::None))
    admit(exchange, passage, previous);
  return was_checked && passage.is_valid();
}

Passage* stored_previous(const Exchange& exchange, const ServedKind& kind) {
  const Request request = first_sending(exchange.request);
  const Object& object = *request.subject.object;
  const std::optional<ServedKind> its_kind = known_kind(exchange.validator, object.api_version, object.kind);
  const bool is_record = object.value.is(Value::Kind::Record);
  if (!its_kind || (its_kind->built_in != nullptr ? !is_record : !object.value.is(Value::Kind::Map)) ||
      hub_of(exchange.catalog, *its_kind) != hub_of(exchange.catalog, kind))
    return nullptr;

  const Exchange silent{exchange.validator, exchange.catalog, exchange.arena, make_in<Request>(exchange.arena, request),
                        nullptr};
  Passage& previous = start_passage(silent, *its_kind);
  if (request.subject.is_stored()) {
    previous.decode(object.value, true);
    if (previous.metadata().is_set())
      prepare_namespace(previous.editor(), previous.metadata(), kind.scope, fallback_namespace(request, nullptr));
    previous.assume_stored(kind);
    return &previous;
  }
  if (!run_stages(silent, previous, nullptr)) return nullptr;
  assume_bound_if_claim(previous.editor(), previous.object());
  previous.store(kind);
  return &previous;
}

void judge_request(const Exchange& exchange, const ServedKind& kind) {
  const Request& request = exchange.request;
  Outcome& outcome = *exchange.outcome;
  const bool is_to_subresource = request.subresource != Subresource::None;
  if (is_to_subresource && !check_has_subresource(exchange, kind)) return;
  if (request.subresource == Subresource::Scale) return judge_scale(exchange, kind);
  const Passage* existing = is_to_subresource  ? previous_for_subresource(exchange, kind)
                            : request.previous ? stored_previous(exchange, kind)
                                               : nullptr;
  if (is_to_subresource && existing == nullptr) return;
  const Passage* previous = request.method != Method::Create || is_to_subresource ? existing : nullptr;
  Passage& passage = start_passage(exchange, kind);
  if (request.previous && existing == nullptr) {
    passage.checker().warn(Path(View()).as(""), "advice-previous-invalid"_rule,
                           "the server would have refused the previous object, so this one is judged as a create");
  }
  if (previous != nullptr) outcome.operation = Operation::Update;
  if (previous != nullptr && request.wants_stored_before) outcome.stored_before = previous->response(kind);

  if (!run_stages(exchange, passage, previous)) return;
  if (existing != previous && passage.is_ever_stored()) report_existing(passage);
  if (!passage.is_valid()) return;
  Passage& last = previous != nullptr ? follow_up(exchange, passage) : passage;
  if (!is_to_subresource) judge_pods(exchange, last, previous);
  // Storing it only serves to learn whether it has changed, which a new generation says too.
  const bool is_known_to_differ =
      previous == nullptr || last.metadata().generation().value() != previous->metadata().generation().value();
  if (is_known_to_differ && !request.wants_stored) return;
  last.store(kind);
  if (previous != nullptr && changes_nothing(last, *previous) && keep_same_owners(exchange, last, *previous))
    outcome.operation = Operation::Unchanged;
  if (!request.wants_stored) return;
  outcome.stored = last.response(kind);
  if (const schema::Kind* kept = request.keeps_ownership ? other_kept_version(exchange.catalog, kind) : nullptr)
    outcome.kept = last.response(served_kind(*kept));
}

}  // namespace kubelith
