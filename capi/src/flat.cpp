// Flat nodes, for Go.
#include "capi/private/flat.h"

#include "capi/src/handles.h"
#include "core/codec/flat.h"

using namespace kubelith;
using namespace kubelith::capi;
using flat::FlatNode;
using flat::NodeKind;
using schema::Shape;

struct kl_flat {
  std::unique_ptr<flat::Flattened> flattened;
};

struct kl_layout : flat::Layout {};

static_assert(Shape(KL_SHAPE_ANY) == Shape::Any && Shape(KL_SHAPE_STRING) == Shape::String &&
              Shape(KL_SHAPE_BOOL) == Shape::Bool && Shape(KL_SHAPE_INT32) == Shape::Int32 &&
              Shape(KL_SHAPE_INT64) == Shape::Int64 && Shape(KL_SHAPE_DOUBLE) == Shape::Double &&
              Shape(KL_SHAPE_BYTES) == Shape::Bytes && Shape(KL_SHAPE_INT_OR_STRING) == Shape::IntOrString &&
              Shape(KL_SHAPE_TIME) == Shape::Time && Shape(KL_SHAPE_RECORD) == Shape::Record &&
              Shape(KL_SHAPE_LIST) == Shape::List && Shape(KL_SHAPE_MAP) == Shape::Map);

static_assert(NodeKind(KL_NODE_NULL) == NodeKind::Null && NodeKind(KL_NODE_BOOL) == NodeKind::Bool &&
              NodeKind(KL_NODE_INT) == NodeKind::Int && NodeKind(KL_NODE_DOUBLE) == NodeKind::Double &&
              NodeKind(KL_NODE_TEXT) == NodeKind::Text && NodeKind(KL_NODE_MADE_TEXT) == NodeKind::MadeText &&
              NodeKind(KL_NODE_LIST) == NodeKind::List && NodeKind(KL_NODE_MAP) == NodeKind::Map &&
              NodeKind(KL_NODE_RECORD) == NodeKind::Record);
static_assert(sizeof(kl_node) == sizeof(FlatNode) && offsetof(kl_node, size) == offsetof(FlatNode, size) &&
              offsetof(kl_node, field) == offsetof(FlatNode, field) && KL_BYTES_PER_NODE == flat::kBytesPerNode);

namespace {

kl_flat* flat_handle(std::unique_ptr<flat::Flattened> flattened) {
  return flattened != nullptr ? new kl_flat{std::move(flattened)} : nullptr;
}

}  // namespace

kl_flat_parts kl_flat_parts_of(const kl_flat* self) {
  if (self == nullptr) return {nullptr, 0, borrow(""), borrow("")};
  const flat::Flattened& parts = *self->flattened;
  return {reinterpret_cast<const kl_node*>(parts.nodes.data()), parts.node_count, borrow(parts.made),
          borrow(parts.json)};
}

void kl_flat_free(kl_flat* self) { delete self; }

kl_status kl_flat_read_kind(const char* data, size_t size, const char* api_version, const char* kind, kl_node* room,
                            size_t room_size, kl_flat** flat, kl_error** error) {
  const schema::Kind* known = nullptr;
  kl_status status = guard(error, [&] {
    kl_flat*& out = result(flat, "flat");
    known = non_null(schema::find_kind(api_version, kind), "kind");
    const std::span<FlatNode> nodes(reinterpret_cast<FlatNode*>(room), room_size);
    if (size != 0 && *data == '{')
      out = flat_handle(flat::flatten_if_it_fits({data, size}, nullptr, known->type, nodes));
  });
  if (status != KL_OK || *flat != nullptr) return status;
  kl_document* document = nullptr;
  status = kl_document_read(data, size, KL_READ_BORROW, nullptr, &document, error);
  if (status != KL_OK) return status;
  status = guard(error, [&] { *flat = flat_handle(flat::flatten_document(*document->document, known->type)); });
  kl_document_free(document);
  return status;
}

kl_status kl_layout_new(const kl_layout_type* types, size_t type_count, const kl_layout_field* fields,
                        const char* names, size_t names_size, kl_layout** layout, kl_error** error) {
  return guard(error, [&] {
    kl_layout*& out = result(layout, "layout");
    auto made = std::make_unique<kl_layout>();
    made->names = std::string_view(names, names_size);
    const char* name = made->names.data();
    for (const kl_layout_type& type : std::span(types, type_count)) {
      made->types.push_back({.shape = Shape{type.shape},
                             .field_count = type.field_count,
                             .element = type.element,
                             .first_field = static_cast<uint16_t>(made->fields.size())});
      for (const kl_layout_field& field : std::span(fields + made->fields.size(), type.field_count)) {
        made->fields.push_back({.name = {name, field.name_size}, .type = field.type_index});
        name += field.name_size;
      }
    }
    out = made.release();
  });
}

void kl_layout_free(kl_layout* self) { delete self; }

kl_flat* kl_flat_read_layout(const char* data, size_t size, const kl_layout* layout) {
  kl_flat* flat = nullptr;
  if (size != 0) guard(nullptr, [&] { flat = flat_handle(flat::flatten_if_it_fits({data, size}, layout, 0)); });
  return flat;
}

kl_flat* kl_flat_read_items(const char* data, size_t size, const kl_layout* layout, uint16_t item_type,
                            size_t enough_bytes, size_t* end) {
  kl_flat* flat = nullptr;
  if (size == 0) return flat;
  guard(nullptr, [&] {
    flat = flat_handle(flat::flatten_items_if_they_fit({data, size}, *layout, item_type, enough_bytes, *end));
  });
  return flat;
}
