#include "capi/private/streams.h"

#include "capi/src/handles.h"
#include "core/codec/list_parts.h"
#include "core/codec/oversized.h"

using namespace kubelith;
using namespace kubelith::capi;

struct kl_list_parts {
  ListParts parts;
};

namespace {

StreamPlace place_of(kl_stream_place place) { return {StreamPlace::Syntax{place.syntax}, place.lines_before + 1}; }

}  // namespace

size_t kl_stream_cut(const char* data, size_t size, size_t least, kl_stream_place* place) {
  const StreamCut cut = find_cut({data, size}, place_of(*place), least);
  *place = {cut.next.line - 1, static_cast<uint8_t>(cut.next.syntax)};
  return cut.size;
}

int kl_stream_may_hold_cut(const char* data, size_t size) { return may_hold_cut({data, size}) ? 1 : 0; }

kl_status kl_reader_new_at(const char* data, size_t size, unsigned flags, kl_stream_place place, kl_reader** reader,
                           kl_error** error) {
  return guard(error, [&] {
    kl_reader*& out = result(reader, "reader");
    const InputMode mode = (flags & KL_READ_SERVER_MODE) != 0 ? InputMode::Server : InputMode::Kubectl;
    out = new kl_reader{Reader({data, size}, nullptr, mode, schema::kAnyType, place_of(place))};
    out->reader.limit_objects();
  });
}

int kl_reader_has_ended(const kl_reader* self) { return self->reader.has_ended() ? 1 : 0; }

kl_status kl_stream_check_size(const char* data, size_t* size, void (*passed)(const void* context, kl_str part),
                               const void* context, kl_error** error) {
  return guard(error, [&] {
    const std::optional<Oversized> oversized =
        find_oversized({data, *size}, [&](std::string_view part) { passed(context, borrow(part)); });
    if (!oversized) return;
    *size = oversized->offset;
    throw ReadError(oversized->error);
  });
}

kl_status kl_list_parts_new(const char* data, size_t size, kl_stream_place place, kl_list_parts** parts,
                            kl_error** error) {
  return guard(error, [&] {
    kl_list_parts*& out = result(parts, "parts");
    if (const auto found = ListParts::of({data, size}, place_of(place).syntax)) out = new kl_list_parts{*found};
  });
}

size_t kl_list_parts_count(const kl_list_parts* self) { return self->parts.size(); }

kl_status kl_list_parts_read(const kl_list_parts* self, size_t first, size_t last, kl_list_part* part,
                             kl_error** error) {
  return guard(error, [&] {
    *part = {};
    const std::optional<ListParts::Part> read = self->parts.read(first, last);
    if (!read) return;
    *part = {1,
             read->document ? kl_document::whole(read->document) : nullptr,
             {read->begin.line, read->begin.column},
             {read->end.line, read->end.column}};
  });
}

void kl_list_parts_free(kl_list_parts* self) { delete self; }
