/* Judges the objects of one file. Exits with 0 if all are valid, 1 if not, and 2 if the file cannot be judged.
 *
 *   cc validate.c $(pkg-config --cflags --libs kubelith) -o validate
 *   ./validate manifest.yaml [RELEASE]
 */
#include <kubelith.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns NULL, with errno set, on failure. It does not ask for the size, so the file may be a pipe. */
static char* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) return NULL;
  char* data = NULL;
  *size = 0;
  for (size_t room = 1 << 16;; room *= 2) {
    char* larger = realloc(data, room);
    if (larger == NULL) break;
    data = larger;
    *size += fread(data + *size, 1, room - *size, file);
    if (*size < room) break;
  }
  if (!feof(file)) {
    free(data);
    data = NULL;
  }
  fclose(file);
  return data;
}

/* A kl_str need not end in a NUL, and can hold the user's control characters. */
static void print(FILE* out, kl_str text, const char* after) {
  for (size_t i = 0; i < text.size; ++i) {
    const unsigned char byte = (unsigned char)text.data[i];
    fprintf(out, byte < ' ' || byte == 0x7f ? "\\x%02x" : "%c", byte);
  }
  fputs(after, out);
}

static void print_finding(const char* path, const char* severity, const kl_finding* finding) {
  printf("%s:%u:%u: %s: ", path, kl_finding_line(finding), kl_finding_column(finding), severity);
  if (kl_finding_field(finding).size > 0) print(stdout, kl_finding_field(finding), ": ");
  print(stdout, kl_finding_message(finding), "\n");
}

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    fputs("usage: validate FILE [RELEASE]\n", stderr);
    return 2;
  }
  const char* path = argv[1];
  size_t size = 0;
  char* data = read_file(path, &size);
  if (data == NULL) {
    perror(path);
    return 2;
  }

  kl_options* options = NULL;
  kl_validator* validator = NULL;
  kl_report* report = NULL;
  kl_error* error = NULL;
  kl_status status = kl_options_new(&options, &error);
  if (status == KL_OK && argc == 3) status = kl_options_set_release(options, argv[2], &error);
  if (status == KL_OK) status = kl_validator_new(options, &validator, &error);
  if (status == KL_OK) status = kl_validator_check_text(validator, data, size, NULL, 0, 0, &report, &error);
  if (status != KL_OK) print(stderr, kl_error_message(error), "\n");

  /* Accessors and the functions that free take NULL, so a failure needs no path of its own. */
  const size_t errors = kl_report_error_count(report);
  const size_t warnings = kl_report_warning_count(report);
  for (size_t i = 0; i < errors; ++i) print_finding(path, "error", kl_report_error(report, i));
  for (size_t i = 0; i < warnings; ++i) print_finding(path, "warning", kl_report_warning(report, i));

  kl_error_free(error);
  kl_report_free(report);
  kl_validator_free(validator);
  kl_options_free(options);
  free(data);
  if (status != KL_OK) return 2;
  return errors > 0 ? 1 : 0;
}
