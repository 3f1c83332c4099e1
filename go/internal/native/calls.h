// Runs of calls to the C ABI, joined so that Go crosses once for a document.
#pragma once

#include <kubelith.h>
#include <stdlib.h>

#include "capi/private/flat.h"

typedef struct {
  kl_str field, reason, rule, message;
  uint32_t line, column;
} finding;

// What a call gave. If `is_held`, it is to be passed to free_outcome() once it has been copied.
typedef struct {
  int is_held;
  int at_end;  // of a stream
  kl_status status;
  finding failure;
  int failed_in_previous;
  finding* findings;  // the errors, then the warnings
  size_t error_count, warning_count;
  kl_str text;

  kl_error* error;
  kl_report* report;
  kl_buffer* buffer;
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
  self.failure = (finding){.rule = kl_error_rule(self.error),
                           .message = kl_error_message(self.error),
                           .line = kl_error_line(self.error),
                           .column = kl_error_column(self.error)};
  self.error_count = kl_report_error_count(self.report);
  self.warning_count = kl_report_warning_count(self.report);
  const size_t count = self.error_count + self.warning_count;
  if (count != 0 && (self.findings = calloc(count, sizeof(finding))) == NULL) self.status = KL_ERROR_MEMORY;
  for (size_t i = 0; i < count && self.findings != NULL; ++i) {
    const kl_finding* one =
        i < self.error_count ? kl_report_error(self.report, i) : kl_report_warning(self.report, i - self.error_count);
    self.findings[i] = (finding){kl_finding_field(one),   kl_finding_reason(one), kl_finding_rule(one),
                                 kl_finding_message(one), kl_finding_line(one),   kl_finding_column(one)};
  }
  self.is_held = self.status != KL_OK || count != 0 || self.buffer != NULL;
  if (!self.is_held) free_outcome(self);
  return self;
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

static inline outcome add_next(kl_cluster* cluster, kl_reader* reader) {
  outcome self = {0};
  kl_document* document = NULL;
  self.status = kl_reader_next(reader, &document, &self.error);
  self.at_end = self.status == KL_OK && document == NULL;
  if (document != NULL) self.status = kl_cluster_add(cluster, document, &self.report, &self.error);
  kl_document_free(document);
  return finish(self, NULL);
}
