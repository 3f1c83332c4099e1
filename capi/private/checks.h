/**
 * What the command needs to ignore fields, and to stand in for kubeconform. Like streams.h, it is not exported.
 */
#ifndef KUBELITH_PRIVATE_CHECKS_H
#define KUBELITH_PRIVATE_CHECKS_H

#include "capi/include/kubelith.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A copy of one object that lacks `fields`, which are written as in findings. What is left keeps its positions. */
kl_status kl_document_without(const kl_document* self, const kl_str* fields, size_t count, kl_document** copy,
                              kl_error** error);

/** The JSON Pointer to a finding's field, or to the nearest value that would hold it. */
kl_status kl_document_pointer(const kl_document* self, kl_str field, kl_buffer** pointer, kl_error** error);

/** A compiled JSON Schema. It never changes. */
typedef struct kl_json_schema kl_json_schema;

/** Sets `*text` to what is at `location`, to stay valid until the next call, and returns 1; or returns 0. */
typedef int (*kl_fetch)(void* context, const char* location, kl_str* text);

/**
 * Compile the schema at `location`, a path or URL, with all that it refers to. The status is KL_ERROR_IO if `fetch`
 * fails, KL_ERROR_INPUT for text that is not JSON, and KL_ERROR_ARGUMENT for JSON that is not a schema.
 */
kl_status kl_json_schema_new(const char* location, kl_fetch fetch, void* context, kl_json_schema** schema,
                             kl_error** error);

/** Match one object. The findings have no positions. */
kl_status kl_json_schema_check(const kl_json_schema* self, const kl_document* document, kl_report** report,
                               kl_error** error);

void kl_json_schema_free(kl_json_schema* self);

#ifdef __cplusplus
}
#endif

#endif
