// Options and validators.
#include "capi/src/handles.h"
#include "core/document/detached.h"
#include "core/pipeline/schema_files.h"
#include "core/run/recreation.h"
#include "core/run/run.h"

using namespace kubelith;
using namespace kubelith::capi;

namespace {

Subject one_object(const kl_document& document, const char* name) {
  if (document.object == nullptr)
    throw std::invalid_argument(concat('`', name, "` is a list; pass one of its objects"));
  return {document.document.get(), document.object};
}

Report all_findings(const run::Run& run) {
  Report all;
  run.execute([&](run::Result& result, run::Progress /*progress*/) {
    std::move(result.report.errors.begin(), result.report.errors.end(), std::back_inserter(all.errors));
    std::move(result.report.warnings.begin(), result.report.warnings.end(), std::back_inserter(all.warnings));
  });
  return all;
}

}  // namespace

kl_status kl_options_new(kl_options** options, kl_error** error) {
  return guard(error, [&] {
    kl_options*& out = result(options, "options");
    out = new kl_options;
  });
}

kl_status kl_options_set_release(kl_options* self, const char* release, kl_error** error) {
  return guard(error, [&] { non_null(self, "self")->options.release = parse_release(non_null(release, "release")); });
}

kl_status kl_options_set_feature_gate(kl_options* self, const char* name, int enabled, kl_error** error) {
  return guard(
      error, [&] { non_null(self, "self")->options.feature_gates.emplace_back(non_null(name, "name"), enabled != 0); });
}

kl_status kl_options_add_schemas(kl_options* self, const char* name, const char* data, size_t size, kl_error** error) {
  return guard(error, [&] {
    add_schema_text(non_null(self, "self")->options, non_null(name, "name"), std::string(text_of(data, size)));
  });
}

kl_status kl_options_add_schema_path(kl_options* self, const char* path, kl_error** error) {
  return guard(error, [&] { add_schema_path(non_null(self, "self")->options, non_null(path, "path")); });
}

kl_status kl_options_add_input_schemas(kl_options* self, const char* name, const kl_document* document,
                                       kl_error** error) {
  return guard(error, [&] {
    non_null(document, "document");
    add_schemas(non_null(self, "self")->options, non_null(name, "name"), document->document, document->objects(), true);
  });
}

void kl_options_free(kl_options* self) { delete self; }

kl_status kl_validator_new(const kl_options* options, kl_validator** validator, kl_error** error) {
  return guard(error, [&] {
    kl_validator*& out = result(validator, "validator");
    out = new kl_validator{std::make_shared<Validator>(options != nullptr ? options->options : ValidatorOptions())};
  });
}

kl_status kl_validator_check(const kl_validator* self, const kl_document* document, const kl_document* previous,
                             kl_report** report, kl_error** error) {
  return guard(error, [&] {
    kl_report*& out = result(report, "report");
    non_null(self, "self");
    if (non_null(document, "document")->object != nullptr && (previous == nullptr || previous->object != nullptr)) {
      Arena scratch;
      const Request request{one_object(*document, "document"),
                            previous != nullptr ? one_object(*previous, "previous") : Subject()};
      out = new kl_report{run::judge_as_deployed(self->validator, scratch, request).report};
      return;
    }
    run::Run run(self->shared);
    run.add_document(run::Role::Input, "", document->document, document->objects());
    if (previous != nullptr) run.add_document(run::Role::Previous, "", previous->document, previous->objects());
    out = new kl_report{all_findings(run)};
  });
}

kl_status kl_validator_check_text(const kl_validator* self, const char* data, size_t size, const char* previous,
                                  size_t previous_size, unsigned flags, kl_report** report, kl_error** error) {
  return guard(error, [&] {
    kl_report*& out = result(report, "report");
    run::Run run(non_null(self, "self")->shared);
    run.set("pair-lone", "true");
    run.set("allow-empty-lists", "true");
    if ((flags & KL_READ_SERVER_MODE) != 0) run.set("input-mode", "server");
    run.add_text(run::Role::Input, "", text_of(data, size), nullptr);
    if (previous != nullptr) run.add_text(run::Role::Previous, "", {previous, previous_size}, nullptr);
    out = new kl_report{all_findings(run)};
  });
}

kl_status kl_validator_dry_run(const kl_validator* self, const kl_document* document, const kl_document* previous,
                               kl_report** report, kl_document** stored, kl_error** error) {
  return guard(error, [&] {
    if (stored != nullptr) *stored = nullptr;
    kl_report*& report_out = result(report, "report");
    kl_document*& stored_out = result(stored, "stored");
    const Subject subject = one_object(*non_null(document, "document"), "document");
    const Subject before = previous != nullptr ? one_object(*previous, "previous") : Subject();
    Arena scratch;
    const Request request{.subject = subject, .previous = before, .wants_stored = true};
    Outcome outcome = run::judge_as_deployed(non_null(self, "self")->validator, scratch, request);
    auto findings = std::make_unique<kl_report>(kl_report{std::move(outcome.report)});
    if (!outcome.stored.is_absent()) stored_out = kl_document::whole(detached_document(outcome.stored));
    report_out = findings.release();
  });
}

kl_status kl_validator_identity(const kl_validator* self, const kl_document* document, kl_buffer** identity,
                                kl_error** error) {
  return guard(error, [&] {
    kl_buffer*& out = result(identity, "identity");
    const Subject subject = one_object(*non_null(document, "document"), "document");
    out = new kl_buffer{non_null(self, "self")->validator.identity(*subject.object)};
  });
}

void kl_validator_free(kl_validator* self) { delete self; }
