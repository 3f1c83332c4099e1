// Where the keys, items and values of YAML or JSON text stand, also when it is half written. It judges nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kubelith::cli {

// Bytes of a text.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin == end; }
  bool holds(size_t offset) const { return begin <= offset && offset < end; }
};

class Outline {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  // A document, a member of a mapping, or an item of a list. Those below a node follow it.
  struct Node {
    enum Kind : uint8_t { Document, Member, Item } kind;
    size_t parent = kNone;
    Span key;                // with its quotes; a document's is all of its text
    Span value;              // of a scalar, on its first line
    bool has_colon = false;  // a member without one is still being typed
    bool is_in_flow = false;
  };

  // A change that keeps every line, and every column before it, and makes half-written text readable.
  struct Repair {
    Span replaced;
    std::string text;
  };

  // The text is borrowed.
  explicit Outline(std::string_view text);

  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& operator[](size_t node) const { return nodes_[node]; }
  // In the order of the text.
  const std::vector<Repair>& repairs() const { return repairs_; }

  // Without quotes, but with any escapes as written.
  std::string_view unquoted(Span span) const;
  std::vector<size_t> children(size_t node) const;
  // Of a member that has its colon. kNone if there is none, or if `node` is kNone.
  size_t member(size_t node, std::string_view key) const;
  // That member's scalar, or empty.
  std::string_view value_of(size_t node, std::string_view key) const;
  // The node whose key or value holds the offset, or kNone.
  size_t node_at(size_t offset) const;

 private:
  std::string_view text_;
  std::vector<Node> nodes_;
  std::vector<Repair> repairs_;
};

}  // namespace kubelith::cli
