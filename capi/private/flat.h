/**
 * Typed JSON as one array of nodes with no addresses in it, so that Go can keep it in its own memory.
 * These functions are not exported, and may change. The conventions are those of kubelith.h.
 */
#ifndef KUBELITH_PRIVATE_FLAT_H
#define KUBELITH_PRIVATE_FLAT_H

#include "capi/include/kubelith.h"

#ifdef __cplusplus
extern "C" {
#endif

/** These mirror core/codec/flat.h, which says what they mean. */
typedef enum kl_node_kind {
  KL_NODE_NULL,
  KL_NODE_BOOL,
  KL_NODE_INT,
  KL_NODE_DOUBLE,
  KL_NODE_TEXT,
  KL_NODE_MADE_TEXT,
  KL_NODE_LIST,
  KL_NODE_MAP,
  KL_NODE_RECORD
} kl_node_kind;

typedef struct kl_node {
  uint32_t offset;
  uint32_t size;
  uint16_t field;
  uint16_t kind;
} kl_node;

enum { KL_BYTES_PER_NODE = 24 };

typedef struct kl_flat kl_flat;

typedef struct kl_flat_parts {
  const kl_node* nodes; /**< The root is the last. NULL if they are in the caller's room. */
  size_t node_count;
  kl_str made;
  kl_str json; /**< What the input was turned into, or empty if the input itself is the JSON. */
} kl_flat_parts;

kl_flat_parts kl_flat_parts_of(const kl_flat* self);
void kl_flat_free(kl_flat* self);

/**
 * Read the one JSON or YAML document of `data` as a built-in kind. Another kind, or a value that does not fit its
 * field, is KL_ERROR_INPUT. A map's keys are sorted and distinct.
 *
 * `room` is NULL, or space for `room_size` nodes that is used if the input is plain JSON and they fit.
 */
kl_status kl_flat_read_kind(const char* data, size_t size, const char* api_version, const char* kind, kl_node* room,
                            size_t room_size, kl_flat** flat, kl_error** error);

/** The caller's own types, the first of which is the root. */
typedef struct kl_layout kl_layout;

typedef enum kl_layout_shape {
  KL_SHAPE_ANY = 0,
  KL_SHAPE_STRING = 1,
  KL_SHAPE_BOOL = 2,
  KL_SHAPE_INT32 = 3,
  KL_SHAPE_INT64 = 4,
  KL_SHAPE_DOUBLE = 5,
  KL_SHAPE_BYTES = 6,
  KL_SHAPE_INT_OR_STRING = 8,
  KL_SHAPE_TIME = 9,
  KL_SHAPE_RECORD = 13,
  KL_SHAPE_LIST = 14,
  KL_SHAPE_MAP = 15
} kl_layout_shape;

typedef struct kl_layout_type {
  uint8_t shape;
  uint8_t field_count;
  uint16_t element;
} kl_layout_type;

typedef struct kl_layout_field {
  uint32_t name_size;
  uint16_t type_index;
} kl_layout_field;

/** `fields` has those of each type in turn, and `names` has the name of each field in turn. Nothing is checked. */
kl_status kl_layout_new(const kl_layout_type* types, size_t type_count, const kl_layout_field* fields,
                        const char* names, size_t names_size, kl_layout** layout, kl_error** error);

void kl_layout_free(kl_layout* self);

/** Read one JSON value, or give NULL if it does not fit the layout. Repeated keys are all kept, in their order. */
kl_flat* kl_flat_read_layout(const char* data, size_t size, const kl_layout* layout);

/**
 * Read the next few items of a long list as a list, or give NULL if they do not fit. `data` starts at an item, and
 * items are read until one ends past `enough_bytes` or the list ends. `end` gets the place of the ',' or ']' after it.
 */
kl_flat* kl_flat_read_items(const char* data, size_t size, const kl_layout* layout, uint16_t item_type,
                            size_t enough_bytes, size_t* end);

#ifdef __cplusplus
}
#endif

#endif
