// JSON tokens straight to one array of nodes with no addresses in it, which Go can keep in its own memory. Going
// through a Document would cost a second pass, and lose the exact text of the values that Go hands to an UnmarshalJSON
// method.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/document/document.h"

namespace kubelith::flat {

// What a node's `offset` and `size` mean.
enum class NodeKind : uint16_t {
  Null,
  Bool,      // `offset` is 0 or 1
  Int,       // the low and high halves; a time in whole seconds since 1970 is one too
  Double,    // the same, of its bits
  Text,      // bytes of the JSON: a string with no escapes or, where the type takes any JSON, all of it
  MadeText,  // bytes of `made`: a string with its escapes or its base64 decoded
  List,      // nodes
  Map,       // nodes, each key followed by its value
  Record,    // nodes of the known fields, in the order written
};

struct FlatNode {
  uint32_t offset;
  uint32_t size;
  uint16_t field;  // in a record: its place among the type's fields
  NodeKind kind;
};

// About how much JSON gives one node, in what a cluster lists.
inline constexpr size_t kBytesPerNode = 24;

struct Flattened {
  Arena arena;
  std::span<const FlatNode> nodes;  // the root is the last; empty if they are in the caller's room
  size_t node_count = 0;
  std::string made;
  std::string json;  // what the input was turned into, or empty if the input itself is the JSON
};

// The caller's own types, the first of which is the root.
struct Layout {
  std::vector<schema::Type> types;
  std::vector<schema::Field> fields;
  std::string names;
};

// Without a layout, the types are the built-in ones, the text is read as kubectl would send it, and a map's keys are
// sorted and distinct. `room` is used if the nodes fit it. Returns null if the JSON is malformed or not of the type.
std::unique_ptr<Flattened> flatten_if_it_fits(std::string_view json, const Layout* layout, schema::TypeId type,
                                              std::span<FlatNode> room = {});

// The next few items of a long list, as a list. `json` starts at an item, and items are read until one ends past
// `enough_bytes` or the list ends. `end` is then the place of the ',' or ']' after it. Returns null as above.
std::unique_ptr<Flattened> flatten_items_if_they_fit(std::string_view json, const Layout& layout,
                                                     schema::TypeId item_type, size_t enough_bytes, size_t& end);

// For YAML, for text with a byte order mark, and to say where a fault is. Throws ReadError.
std::unique_ptr<Flattened> flatten_document(const Document& document, schema::TypeId type);

}  // namespace kubelith::flat
