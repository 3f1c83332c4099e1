#include "capi/private/streams.h"

#include "capi/src/handles.h"

using namespace kubelith;
using namespace kubelith::capi;

namespace {

StreamPlace place_of(kl_stream_place place) { return {StreamPlace::Syntax{place.syntax}, place.lines_before + 1}; }

}  // namespace

size_t kl_stream_cut(const char* data, size_t size, size_t least, kl_stream_place* place) {
  const StreamCut cut = find_cut({data, size}, place_of(*place), least);
  *place = {cut.next.line - 1, static_cast<uint8_t>(cut.next.syntax)};
  return cut.size;
}

kl_status kl_reader_new_at(const char* data, size_t size, unsigned flags, kl_stream_place place, kl_reader** reader,
                           kl_error** error) {
  return guard(error, [&] {
    kl_reader*& out = result(reader, "reader");
    const InputMode mode = (flags & KL_READ_SERVER_MODE) != 0 ? InputMode::Server : InputMode::Kubectl;
    out = new kl_reader{Reader({data, size}, nullptr, mode, schema::kAnyType, place_of(place))};
  });
}

int kl_reader_has_ended(const kl_reader* self) { return self->reader.has_ended() ? 1 : 0; }
