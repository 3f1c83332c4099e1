// Runs of calls to the C ABI, joined so that Go crosses once for a document.
#pragma once

#include <kubelith.h>
#include <stdlib.h>

#include "capi/private/flat.h"

typedef struct {
  kl_str api_version, kind, space, name;
} object_name;

typedef struct {
  kl_str field, reason, rule, message;
  uint32_t line, column;
  kl_str stage, first_release;
  object_name object;
  size_t step_count;
  const kl_finding* handle;
} finding;

typedef struct {
  kl_str key;
  int64_t index;
} step;

static inline step step_of(const kl_finding* one, size_t i) {
  return (step){kl_finding_step_key(one, i), kl_finding_step_index(one, i)};
}

static inline finding spell_finding(const kl_finding* one) {
  return (finding){
      .field = kl_finding_field(one),
      .reason = kl_finding_reason(one),
      .rule = kl_finding_rule(one),
      .message = kl_finding_message(one),
      .line = kl_finding_line(one),
      .column = kl_finding_column(one),
      .stage = kl_finding_stage(one),
      .first_release = kl_finding_release_at(one, 0),
      .object = {kl_finding_api_version(one), kl_finding_kind(one), kl_finding_namespace(one), kl_finding_name(one)},
      .step_count = kl_finding_step_count(one),
      .handle = one};
}

// What a call gave. If `is_held`, it is to be passed to free_outcome() once it has been copied.
typedef struct {
  int is_held;
  int at_end;  // of a stream
  kl_status status;
  int failed_in_previous;
  finding* findings;  // the errors, the warnings, and then those of pods
  size_t error_count, warning_count, pod_count;
  kl_str text;

  kl_error* error;
  kl_report* report;
  kl_buffer* buffer;
  const kl_result* result;  // borrowed, in place of a report
} outcome;

static inline void free_outcome(outcome self) {
  free(self.findings);
  kl_error_free(self.error);
  kl_report_free(self.report);
  kl_buffer_free(self.buffer);
}

// Spells out what the handles hold, and writes and frees `answer`, which may be NULL.
static inline outcome finish(outcome self, kl_document* answer) {
  if (answer != NULL) self.status = kl_document_write(answer, KL_FORMAT_JSON, &self.buffer, &self.error);
  kl_document_free(answer);
  self.text = kl_buffer_text(self.buffer);
  const kl_report* report = self.result != NULL ? kl_result_report(self.result) : self.report;
  self.error_count = kl_report_error_count(report);
  self.warning_count = kl_report_warning_count(report);
  self.pod_count = kl_result_pod_finding_count(self.result);
  const size_t count = self.error_count + self.warning_count + self.pod_count;
  if (count != 0 && (self.findings = calloc(count, sizeof(finding))) == NULL) self.status = KL_ERROR_MEMORY;
  if (self.findings != NULL) {
    finding* next = self.findings;
    for (size_t i = 0; i < self.error_count; ++i) *next++ = spell_finding(kl_report_error(report, i));
    for (size_t i = 0; i < self.warning_count; ++i) *next++ = spell_finding(kl_report_warning(report, i));
    for (size_t i = 0; i < self.pod_count; ++i) *next++ = spell_finding(kl_result_pod_finding(self.result, i));
  }
  self.is_held = self.status != KL_OK || count != 0 || self.buffer != NULL;
  if (!self.is_held) free_outcome(self);
  return self;
}

typedef struct {
  const kl_result* handle;
  kl_result_type sort;
  kl_str file, note, operation, first_skipped_check;
  uint32_t line;
  object_name object;
  outcome verdict;
} result;

static inline result result_at(const kl_results* results, size_t index) {
  const kl_result* one = kl_results_at(results, index);
  outcome verdict = {.result = one};
  kl_document* stored = NULL;
  verdict.status = kl_result_document(one, KL_FORM_STORED, &stored, &verdict.error);
  return (result){
      .handle = one,
      .sort = kl_result_type_of(one),
      .file = kl_result_file(one),
      .note = kl_result_note(one),
      .operation = kl_result_operation(one),
      .first_skipped_check = kl_result_skipped_check_at(one, 0),
      .line = kl_result_line(one),
      .object = {kl_result_api_version(one), kl_result_kind(one), kl_result_namespace(one), kl_result_name(one)},
      .verdict = finish(verdict, stored)};
}

static inline outcome check_text(const kl_validator* validator, const char* data, size_t size, const char* previous,
                                 size_t previous_size, unsigned flags) {
  outcome self = {0};
  self.status =
      kl_validator_check_text(validator, data, size, previous, previous_size, flags, &self.report, &self.error);
  self.failed_in_previous = self.status == KL_ERROR_INPUT;  // a fault in `data` is a finding
  return finish(self, NULL);
}

// A document or, if `item` is not negative, one of its objects.
typedef struct {
  const kl_document* document;
  ptrdiff_t item;
} subject;

static inline kl_status add_subject(kl_run* run, kl_role role, const char* name, subject object, kl_error** error) {
  if (object.item < 0) return kl_run_add_document(run, role, name, object.document, error);
  kl_document* item = NULL;
  kl_status status = kl_document_object(object.document, object.item, &item, error);
  if (status == KL_OK) status = kl_run_add_document(run, role, name, item, error);
  kl_document_free(item);
  return status;
}

static inline outcome check_subjects(const kl_validator* validator, subject object, subject previous) {
  outcome self = {0};
  subject* subjects[2] = {&object, &previous};
  kl_document* items[2] = {NULL, NULL};
  for (int i = 0; i < 2 && self.status == KL_OK; ++i) {
    if (subjects[i]->item < 0) continue;
    self.status = kl_document_object(subjects[i]->document, subjects[i]->item, &items[i], &self.error);
    subjects[i]->document = items[i];
  }
  if (self.status == KL_OK) {
    self.status = kl_validator_check(validator, object.document, previous.document, &self.report, &self.error);
  }
  kl_document_free(items[0]);
  kl_document_free(items[1]);
  return finish(self, NULL);
}

static inline outcome dry_run_text(const kl_validator* validator, const char* data, size_t size, const char* previous,
                                   size_t previous_size, unsigned flags) {
  outcome self = {0};
  kl_document *document = NULL, *before = NULL, *stored = NULL;
  flags |= KL_READ_BORROW | KL_READ_TO_JUDGE;
  self.status = kl_document_read(data, size, flags, NULL, &document, &self.error);
  if (self.status == KL_OK && previous != NULL) {
    self.status = kl_document_read(previous, previous_size, flags, NULL, &before, &self.error);
    self.failed_in_previous = self.status != KL_OK;
  }
  if (self.status == KL_OK) {
    self.status = kl_validator_dry_run(validator, document, before, &self.report, &stored, &self.error);
  }
  self = finish(self, stored);
  kl_document_free(document);
  kl_document_free(before);
  return self;
}

typedef struct {
  kl_status status;
  kl_error* error;
  kl_flat* flat;
  kl_flat_parts parts;
  size_t end;  // of the items that were read
} flattened;

static inline flattened flatten_kind(const char* data, size_t size, const char* api_version, const char* kind,
                                     kl_node* room, size_t room_size) {
  flattened self = {0};
  self.status = kl_flat_read_kind(data, size, api_version, kind, room, room_size, &self.flat, &self.error);
  self.parts = kl_flat_parts_of(self.flat);
  return self;
}

static inline flattened flatten_layout(const char* data, size_t size, const kl_layout* layout) {
  kl_flat* flat = kl_flat_read_layout(data, size, layout);
  return (flattened){.flat = flat, .parts = kl_flat_parts_of(flat)};
}

static inline flattened flatten_items(const char* data, size_t size, const kl_layout* layout, uint16_t item_type,
                                      size_t enough_bytes) {
  flattened self = {0};
  self.flat = kl_flat_read_items(data, size, layout, item_type, enough_bytes, &self.end);
  self.parts = kl_flat_parts_of(self.flat);
  return self;
}

static inline outcome add_next(kl_cluster* cluster, kl_reader* reader) {
  outcome self = {0};
  kl_document* document = NULL;
  self.status = kl_reader_next(reader, &document, &self.error);
  self.at_end = self.status == KL_OK && document == NULL;
  if (document != NULL) self.status = kl_cluster_add(cluster, document, &self.report, &self.error);
  kl_document_free(document);
  return finish(self, NULL);
}
