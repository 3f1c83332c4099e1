/* Fails each allocation of a job in turn, and then each with all that follow it. Every time, the C ABI must either
 * return KL_ERROR_MEMORY or give the usual result, and leave nothing allocated.
 *
 *   failing_allocations JOB FILE [CRD-FILE]
 *
 * It replaces malloc and not operator new, so that the allocations of libyaml fail too. */
#include <errno.h>
#include <kubelith.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
void __libc_free(void* block);

static long attempts, live_blocks, first_to_fail = -1;
static bool keeps_failing;

static bool fails(void) {
  const long attempt = attempts++;
  if (first_to_fail < 0 || attempt < first_to_fail || (attempt > first_to_fail && !keeps_failing)) return false;
  errno = ENOMEM;
  return true;
}

static void* counted(void* block) {
  live_blocks += block != NULL;
  return block;
}

void* malloc(size_t size) { return fails() ? NULL : counted(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return fails() ? NULL : counted(__libc_calloc(count, size)); }
void* aligned_alloc(size_t alignment, size_t size) {
  return fails() ? NULL : counted(__libc_memalign(alignment, size));
}

void* realloc(void* block, size_t size) {
  if (block == NULL) return malloc(size);
  return fails() ? NULL : __libc_realloc(block, size);
}

void free(void* block) {
  live_blocks -= block != NULL;
  __libc_free(block);
}

static char text[1 << 16];
static size_t text_size;
static const char* crd_path;

/* All that one run owns, and a hash of all that it was told. */
typedef struct {
  kl_status status;
  uint64_t hash;
  kl_error* error;
  kl_options* options;
  kl_validator* validator;
  kl_reader* reader;
  kl_cluster* cluster;
  kl_document *document, *object, *answer;
  kl_report* report;
  kl_buffer* buffer;
} Run;

#define STEP(function, ...) (run->status == KL_OK && (run->status = function(__VA_ARGS__, &run->error)) == KL_OK)
#define DROP(type, handle) (kl_##type##_free(run->handle), run->handle = NULL)

static void note(Run* run, kl_str told) {
  for (size_t i = 0; i < told.size; ++i) run->hash = run->hash * 1099511628211U + (unsigned char)told.data[i];
}

static void note_report(Run* run) {
  for (size_t i = 0; i < kl_report_error_count(run->report); ++i) {
    note(run, kl_finding_message(kl_report_error(run->report, i)));
    run->hash += kl_finding_line(kl_report_error(run->report, i));
  }
  run->hash += kl_report_warning_count(run->report);
  DROP(report, report);
}

static void note_written(Run* run, const kl_document* document, kl_format format) {
  if (document != NULL && STEP(kl_document_write, document, format, &run->buffer)) {
    note(run, kl_buffer_text(run->buffer));
  }
  DROP(buffer, buffer);
}

static void note_answer(Run* run) {
  note_written(run, run->answer, KL_FORMAT_JSON);
  DROP(document, answer);
}

static bool make_validator(Run* run) {
  return STEP(kl_options_new, &run->options) && STEP(kl_options_set_release, run->options, "1.34") &&
         STEP(kl_options_set_feature_gate, run->options, "ImageVolume", 1) &&
         (crd_path == NULL || STEP(kl_options_add_schema_path, run->options, crd_path)) &&
         STEP(kl_validator_new, run->options, &run->validator);
}

static bool next_document(Run* run) {
  DROP(document, document);
  return (run->reader != NULL || STEP(kl_reader_new, text, text_size, 0, NULL, &run->reader)) &&
         STEP(kl_reader_next, run->reader, &run->document) && run->document != NULL;
}

static void rewrite(Run* run) {
  while (next_document(run) && STEP(kl_document_object, run->document, 0, &run->object)) {
    note_written(run, run->object, KL_FORMAT_YAML);
    note_written(run, run->document, KL_FORMAT_JSON_INDENTED);
    DROP(document, object);
  }
}

static bool check_text(Run* run) {
  return STEP(kl_validator_check_text, run->validator, text, text_size, NULL, 0, 0, &run->report);
}

/* A validator compiles a CRD when it is first needed, and must not be the worse for a failure in that. */
static void validate(Run* run) {
  if (!make_validator(run)) return;
  if (!check_text(run) && run->status == KL_ERROR_MEMORY) {
    first_to_fail = -1;
    run->status = KL_OK;
    DROP(error, error);
    check_text(run);
  }
  note_report(run);
}

static void update(Run* run) {
  make_validator(run);
  while (next_document(run) &&
         STEP(kl_validator_dry_run, run->validator, run->document, run->document, &run->report, &run->answer)) {
    note_report(run);
    note_answer(run);
    if (STEP(kl_validator_identity, run->validator, run->document, &run->buffer)) DROP(buffer, buffer);
  }
}

static void decide(Run* run) {
  if (!make_validator(run) || !STEP(kl_cluster_new, run->validator, &run->cluster)) return;
  while (next_document(run) && STEP(kl_cluster_add, run->cluster, run->document, &run->report)) note_report(run);
  if (STEP(kl_cluster_place, run->cluster, &run->answer)) note_answer(run);
  if (STEP(kl_cluster_drain, run->cluster, NULL, &run->answer)) note_answer(run);
}

static Run perform(void (*job)(Run*)) {
  Run run = {0};
  attempts = 0;
  job(&run);
  note(&run, kl_error_message(run.error));
  kl_error_free(run.error);
  kl_options_free(run.options);
  kl_validator_free(run.validator);
  kl_reader_free(run.reader);
  kl_cluster_free(run.cluster);
  kl_document_free(run.document);
  kl_document_free(run.object);
  kl_document_free(run.answer);
  kl_report_free(run.report);
  kl_buffer_free(run.buffer);
  return run;
}

/* Prints a line for each fault, and last how many allocations there are and the status when none fails. */
static void fail_each_allocation(void (*job)(Run*)) {
  perform(job); /* The libraries set up what they keep for good. */
  const Run usual = perform(job);
  const long count = attempts;
  for (long turn = 0; turn < 2 * count; ++turn) {
    const long live_before = live_blocks;
    keeps_failing = turn >= count;
    first_to_fail = turn % count;
    const Run run = perform(job);
    first_to_fail = -1;
    const char* which = keeps_failing ? "from" : "at";
    if (live_blocks != live_before) printf("leak %s %ld\n", which, turn % count);
    if (run.status != KL_ERROR_MEMORY && (run.status != usual.status || run.hash != usual.hash)) {
      printf("wrong result %s %ld, with status %d\n", which, turn % count, run.status);
    }
  }
  printf("%ld %d\n", count, usual.status);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(Run*);
  } jobs[] = {{"rewrite", rewrite}, {"validate", validate}, {"update", update}, {"decide", decide}};
  FILE* file = argc >= 3 ? fopen(argv[2], "rb") : NULL;
  if (file == NULL) return 2;
  text_size = fread(text, 1, sizeof text, file);
  fclose(file);
  crd_path = argv[3];
  setvbuf(stdout, NULL, _IONBF, 0);
  for (size_t i = 0; i < sizeof jobs / sizeof *jobs; ++i) {
    if (strcmp(argv[1], jobs[i].name) == 0) fail_each_allocation(jobs[i].run);
  }
  return 0;
}
