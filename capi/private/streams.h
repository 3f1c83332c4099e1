/**
 * Reading one stream on several threads. For the programs in this repository, which link the static library:
 * these functions are not exported, and may change. The conventions are those of kubelith.h.
 */
#ifndef KUBELITH_PRIVATE_STREAMS_H
#define KUBELITH_PRIVATE_STREAMS_H

#include "capi/include/kubelith.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { KL_SYNTAX_UNDECIDED = 0, KL_SYNTAX_JSON = 1, KL_SYNTAX_YAML = 2 };

/** Where a piece stands in its stream. All zeros is the start. */
typedef struct kl_stream_place {
  uint32_t lines_before;
  uint8_t syntax;
} kl_stream_place;

/**
 * The size of the first piece of `data`: whole documents, as kubectl reads them, of at least `least` bytes in all,
 * or else everything. `*place` is moved from that piece to the next.
 */
size_t kl_stream_cut(const char* data, size_t size, size_t least, kl_stream_place* place);

/** As kl_reader_new() with KL_READ_BORROW, for a piece. Lines are counted from the start of the stream. */
kl_status kl_reader_new_at(const char* data, size_t size, unsigned flags, kl_stream_place place, kl_reader** reader,
                           kl_error** error);

/** After KL_ERROR_INPUT: whether the error ended the stream, later pieces included. */
int kl_reader_has_ended(const kl_reader* self);

#ifdef __cplusplus
}
#endif

#endif
