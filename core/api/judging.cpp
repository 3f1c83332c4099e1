#include "core/api/judging.h"

#include <algorithm>

#include "core/api/chance.h"
#include "core/api/verdicts.h"
#include "core/api/versions.h"
#include "core/api/webhooks.h"
#include "core/pipeline/admitting.h"
#include "core/pipeline/scale.h"
#include "core/pipeline/subresources.h"

namespace kubelith::api {
namespace {

Subject subject_of(const Document& document) { return {&document, document.objects.data()}; }

Request request_of(const Call& call, const WriteOptions& options, Method method, const Document& subject,
                   const Document* previous) {
  return {.subject = subject_of(subject),
          .previous = previous != nullptr ? subject_of(*previous) : Subject(),
          .method = method,
          .subresource = subresource_named(call.route.subresource).value_or(Subresource::None),
          .field_validation = options.field_validation,
          .default_namespace = call.space(),
          .field_manager = options.field_manager,
          .forces_conflicts = options.forces_conflicts,
          .keeps_ownership = true,
          .wants_stored = true};
}

// The verdict of the stages that come before the object is checked.
void take_early_verdict(Call& call, const Request& request) {
  Arena arena;
  Outcome outcome = call.resource->validator->judge(arena, request);
  const auto is_later = [](const Finding& one) { return !is_of_decoding(one); };
  if (outcome.merge_status == 0) std::erase_if(outcome.report.errors, is_later);
  std::erase_if(outcome.report.warnings, is_later);
  take_verdict(call, outcome, call.route.name);
}

// What the chain is run with, for one request.
struct Gatekeeping {
  Gatekeeping(Call& call, Turn& turn, bool is_dry_run, std::function<Json()> options)
      : webhooks(call, turn, std::move(options)),
        settings(call.cluster().settings.admission),
        admission{.store = call.cluster().storage,
                  .settings = settings,
                  .user = call.sender.user,
                  .runs_plugins = call.cluster().settings.runs_admission,
                  .is_dry_run = is_dry_run,
                  .judges_pods = false,
                  .is_authorized = true} {
    settings.call_mutating_webhooks = [this](admission::Request& request) { webhooks.mutate(request); };
    settings.call_validating_webhooks = [this](admission::Request& request) { webhooks.validate(request); };
  }

  AdmissionWebhooks webhooks;
  admission::Settings settings;
  Admission admission;
};

}  // namespace

Outcome judge_write(Call& call, Turn& turn, Arena& arena, const WriteOptions& options, Method method,
                    const Document& subject, const Document* previous) {
  const Gatekeeping gate(call, turn, options.is_dry_run, [&] {
    // To admission, a patch is the create or the update that it leads to.
    WriteOptions told = options;
    told.kind = previous != nullptr ? "UpdateOptions" : "CreateOptions";
    return told.as_json();
  });
  const ServerChoices choices{arena.copy(new_uid()), arena.copy(new_name_suffix()), arena.copy(format_rfc3339(now()))};
  Request request = request_of(call, options, method, subject, previous);
  request.admission = &gate.admission;
  request.choices = &choices;
  Outcome outcome = call.resource->validator->judge(arena, request);
  const Value metadata = subject.root.get("metadata");
  std::string name(text_at(metadata, "name"));
  if (name.empty() && !text_at(metadata, "generateName").empty())
    name = concat(text_at(metadata, "generateName"), choices.name_suffix);
  take_verdict(call, outcome, name);
  return outcome;
}

void check_decodes(Call& call, const WriteOptions& options, const Document& subject) {
  take_early_verdict(call, {.subject = subject_of(subject), .field_validation = options.field_validation});
}

void check_merges(Call& call, const WriteOptions& options, const Document& subject, const Document& previous) {
  take_early_verdict(call, request_of(call, options, Method::ServerSideApply, subject, &previous));
}

Value prepare_unchecked(Call& call, Arena& arena, const WriteOptions& options, Method method, const Document& subject,
                        const Document* previous) {
  struct Blind final : FindingFilter {
    bool ignores_rule(std::string_view /*rule*/) const override { return true; }
    bool ignores_field(std::string_view /*field*/) const override { return false; }
  } const blind;
  Request request = request_of(call, options, method, subject, previous);
  request.filter = &blind;
  return call.resource->validator->judge(arena, request).stored;
}

std::string admit_action(Call& call, const WriteOptions& options, const Tree& sent) {
  const Resource& resource = *call.resource;
  const std::string json = sent.text();
  const auto document = document_of_json(json, type_name_of(resource, call.route.subresource));
  Turn turn(call.cluster());
  const Gatekeeping gate(call, turn, options.is_dry_run, [&] { return options.as_json(); });
  Request request = request_of(call, options, Method::Create, *document, nullptr);
  request.admission = &gate.admission;
  Arena arena;
  const Outcome outcome =
      judge_action(*resource.validator, arena, request,
                   {resource.api_version, resource.plural, call.route.subresource, call.route.name});
  take_verdict(call, outcome, call.route.name.empty() ? sent["metadata.name"].as_string() : call.route.name);
  return Json(outcome.stored).text();
}

void admit_deletion(Call& call, Turn& turn, const StoredPtr& object, bool is_dry_run, const Json& options) {
  if (!call.cluster().settings.runs_admission) return;
  const Gatekeeping gate(call, turn, is_dry_run, [&] { return options; });
  const std::string json = read_in_turn(call, turn, object);
  const auto document = document_of_json(json, type_name_of(*call.resource, ""));
  Arena arena;
  take_verdict(call, judge_deletion(*call.resource->validator, arena, subject_of(*document), gate.admission),
               object->key.name);
}

std::string read_in_turn(Call& call, Turn& turn, const StoredPtr& object) {
  const auto read = [&] { return read_as(call.cluster(), *call.resource, object); };
  return needs_webhook_to_read(*call.resource, *object) ? turn.step_aside(read) : read();
}

std::string scale_json(const Resource& resource, std::string_view json) {
  const auto document = document_of_json(json, type_name_of(resource, ""));
  Arena arena;
  const Value scale = read_scale(*resource.validator, arena, subject_of(*document));
  if (scale.is_absent()) throw internal_error("the object has no count at the specReplicasPath of its CRD");
  return Json(scale).text();
}

}  // namespace kubelith::api
