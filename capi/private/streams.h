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

/** Zero if no piece can end in this stretch of a stream. Threads can search stretches that overlap by three bytes. */
int kl_stream_may_hold_cut(const char* data, size_t size);

/** As kl_reader_new() with KL_READ_BORROW and KL_READ_TO_JUDGE, for a piece. Lines count from the stream's start. */
kl_status kl_reader_new_at(const char* data, size_t size, unsigned flags, kl_stream_place place, kl_reader** reader,
                           kl_error** error);

/** After KL_ERROR_INPUT: whether the error ended the stream, later pieces included. */
int kl_reader_has_ended(const kl_reader* self);

/**
 * Looks, without reading it, for a document that is over the limit on size. If there is one, returns KL_ERROR_INPUT
 * and cuts `*size` down to the documents before it. `passed` is called with each part that has been searched.
 */
kl_status kl_stream_check_size(const char* data, size_t* size, void (*passed)(const void* context, kl_str part),
                               const void* context, kl_error** error);

/** One long list, cut into parts that threads can read apart. It borrows its text. */
typedef struct kl_list_parts kl_list_parts;

typedef struct kl_position {
  uint32_t line;
  uint32_t column;
} kl_position;

typedef struct kl_list_part {
  int is_readable;   /**< If not, it may be once joined to its neighbours; or else the list must be read whole. */
  kl_document* list; /**< The list with only this part's items, or NULL if there are none. The caller frees it. */
  kl_position begin; /**< Where the items start and end in the text of `list`, which starts as the piece does. */
  kl_position end;
} kl_list_part;

/** `*parts` is NULL unless the piece, which is read in kubectl mode, has the look of one long list. */
kl_status kl_list_parts_new(const char* data, size_t size, kl_stream_place place, kl_list_parts** parts,
                            kl_error** error);
size_t kl_list_parts_count(const kl_list_parts* self);
/** Reads the parts from `first` up to, but without, `last` as one. */
kl_status kl_list_parts_read(const kl_list_parts* self, size_t first, size_t last, kl_list_part* part,
                             kl_error** error);
void kl_list_parts_free(kl_list_parts* self);

#ifdef __cplusplus
}
#endif

#endif
