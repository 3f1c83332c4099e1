// Options, validators and their reports.
#include "capi/src/handles.h"
#include "core/pipeline/batch.h"
#include "core/pipeline/schema_files.h"

using namespace kubelith;
using namespace kubelith::capi;

namespace {

Subject one_object(const kl_document& document, const char* name) {
  if (document.object == nullptr)
    throw std::invalid_argument(concat('`', name, "` is a list; pass one of its objects"));
  return {document.document.get(), document.object};
}

// The server writes a number from its value, so 1.0 comes back as 1, and digits past a double's are lost.
void forget_number_literals(Arena& arena, Value& value) {
  if (value.is(Value::Kind::Double)) value = Value::number(arena, value.as_double());
  for (Value& item : value.items()) forget_number_literals(arena, item);
  for (Entry& entry : value.entries()) forget_number_literals(arena, entry.value);
  for (Value& field : value.fields()) forget_number_literals(arena, field);
}

const kl_finding* finding_at(const std::vector<Finding>& findings, size_t index) {
  return index < findings.size() ? reinterpret_cast<const kl_finding*>(&findings[index]) : nullptr;
}

const Finding& finding_of(const kl_finding* finding) { return *reinterpret_cast<const Finding*>(finding); }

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
    add_schema_text(non_null(self, "self")->options, non_null(name, "name"),
                    {size == 0 ? "" : non_null(data, "data"), size});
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
    const Validator& validator = non_null(self, "self")->validator;
    if (non_null(document, "document")->object != nullptr && (previous == nullptr || previous->object != nullptr)) {
      Arena scratch;
      out = new kl_report{validator.check(scratch, one_object(*document, "document"),
                                          previous != nullptr ? one_object(*previous, "previous") : Subject())};
      return;
    }
    Batch batch(validator);
    if (previous != nullptr) batch.add_previous(previous->document, previous->objects());
    batch.check(*document->document, document->objects(), false);
    out = new kl_report{batch.take_report()};
  });
}

kl_status kl_validator_check_text(const kl_validator* self, const char* data, size_t size, const char* previous,
                                  size_t previous_size, unsigned flags, kl_report** report, kl_error** error) {
  return guard(error, [&] {
    kl_report*& out = result(report, "report");
    Batch batch(non_null(self, "self")->validator);
    flags |= KL_READ_BORROW | KL_READ_TO_JUDGE;
    if (previous != nullptr) batch.add_previous(open_reader(previous, previous_size, flags, nullptr));
    batch.check(open_reader(data, size, flags, nullptr));
    out = new kl_report{batch.take_report()};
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
    Value value;
    auto findings = std::make_unique<kl_report>();
    findings->report = non_null(self, "self")->validator.dry_run(scratch, subject, before, value);
    if (!value.is_absent()) {
      value = clone(scratch, value);
      forget_number_literals(scratch, value);
      stored_out = document_of(value);
    }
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

size_t kl_report_error_count(const kl_report* self) { return self != nullptr ? self->report.errors.size() : 0; }
size_t kl_report_warning_count(const kl_report* self) { return self != nullptr ? self->report.warnings.size() : 0; }

const kl_finding* kl_report_error(const kl_report* self, size_t index) {
  return self != nullptr ? finding_at(self->report.errors, index) : nullptr;
}

const kl_finding* kl_report_warning(const kl_report* self, size_t index) {
  return self != nullptr ? finding_at(self->report.warnings, index) : nullptr;
}

void kl_report_free(kl_report* self) { delete self; }

kl_str kl_finding_field(const kl_finding* self) {
  return self != nullptr ? borrow(finding_of(self).field) : borrow("");
}
kl_str kl_finding_reason(const kl_finding* self) {
  return borrow(self != nullptr ? name_of(finding_of(self).reason) : "");
}
kl_str kl_finding_rule(const kl_finding* self) { return borrow(self != nullptr ? finding_of(self).rule : ""); }
kl_str kl_finding_message(const kl_finding* self) {
  return self != nullptr ? borrow(finding_of(self).message) : borrow("");
}
uint32_t kl_finding_line(const kl_finding* self) { return self != nullptr ? finding_of(self).position.line : 0; }
uint32_t kl_finding_column(const kl_finding* self) { return self != nullptr ? finding_of(self).position.column : 0; }
