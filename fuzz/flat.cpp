// The reader behind Go's views and structs. It takes only JSON, and every node lies within what it points into.
#include "core/codec/flat.h"

#include <cstdlib>

#include "core/codec/json_reader.h"
#include "fuzz/manifest_mutator.h"

namespace kubelith::fuzz {
namespace {

void check_bounds(const flat::Flattened& flattened, std::string_view json) {
  using enum flat::NodeKind;
  for (const flat::FlatNode& node : flattened.nodes) {
    const size_t end = size_t{node.offset} + node.size;
    // Members are closed before their container, so no walk goes round.
    const auto place = static_cast<size_t>(&node - flattened.nodes.data());
    if ((node.kind == Text && end > json.size()) || (node.kind == MadeText && end > flattened.made.size()) ||
        (node.kind >= List && end > place))
      std::abort();
  }
}

void check_is_json(std::string_view text) {
  try {
    Arena arena;
    read_json(arena, text);
  } catch (const ReadError& error) {
    // Where any value may stand, its text is handed on, and Go decides whether a number fits.
    if (std::string_view(error.rule) != "number-too-large") std::abort();
  }
}

// The built-in types, as a Go program would describe them.
const flat::Layout& own_layout() {
  static const flat::Layout kLayout{{schema::kTypes, schema::kTypes + schema::kTypeCount},
                                    {schema::kFields, schema::kFields + schema::kFieldCount}};
  return kLayout;
}

void exercise(std::string_view text) {
  const Documents documents = read_all(text);
  const schema::TypeId type = documents.empty() ? schema::kAnyType : documents[0]->root.type();
  for (const flat::Layout* layout : {static_cast<const flat::Layout*>(nullptr), &own_layout()}) {
    if (const auto flattened = flat::flatten_if_it_fits(text, layout, type)) {
      check_bounds(*flattened, text);
      check_is_json(text);
    }
  }
  const std::string items = concat(text, ',', text, ']');
  size_t end = 0;
  if (const auto some = flat::flatten_items_if_they_fit(items, own_layout(), type, text.size() + 1, end))
    check_bounds(*some, std::string_view(items).substr(0, end));
  if (documents.empty()) return;
  try {
    const auto flattened = flat::flatten_document(*documents[0], type);
    check_bounds(*flattened, flattened->json);
  } catch (const ReadError& error) {
    if (error.position.line == 0) std::abort();
  }
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
