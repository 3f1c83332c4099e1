#include "core/codec/flat.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/base/time.h"
#include "core/codec/json_walk.h"

namespace kubelith::flat {
namespace {

using schema::Shape;
using schema::TypeId;

// A node that is not yet in its place. It is returned in two registers, where a FlatNode would go through memory.
struct LooseNode {
  uint64_t offset_and_size;
  NodeKind kind;
};

// A vector that starts in the caller's room, if there is any, and goes on in an arena.
class Nodes {
 public:
  Nodes(Arena& arena, size_t capacity, std::span<FlatNode> room = {})
      : arena_(arena), data_(room.data()), capacity_(room.size()) {
    if (room.empty()) grow(capacity);
  }

  std::span<FlatNode> all() const { return {data_, size_}; }
  size_t size() const { return size_; }
  void truncate(size_t size) { size_ = size; }

  void push(LooseNode node, int field = 0) {
    if (size_ == capacity_) [[unlikely]]
      grow(2 * size_);
    data_[size_++] = {static_cast<uint32_t>(node.offset_and_size), static_cast<uint32_t>(node.offset_and_size >> 32),
                      static_cast<uint16_t>(field), node.kind};
  }

  void append(std::span<const FlatNode> more) {
    if (more.size() > capacity_ - size_) [[unlikely]]
      grow(2 * (size_ + more.size()));
    // Most containers have a few members, which a call to memmove would only slow down.
    for (const FlatNode& node : more) std::memcpy(data_ + size_++, &node, sizeof node);
  }

 private:
  [[gnu::noinline]] void grow(size_t capacity) {
    FlatNode* larger = arena_.allocate<FlatNode>(capacity);
    std::copy_n(data_, size_, larger);
    data_ = larger;
    capacity_ = capacity;
  }

  Arena& arena_;
  FlatNode* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

LooseNode make_node(NodeKind kind, size_t offset, size_t size) { return {offset | uint64_t{size} << 32, kind}; }

LooseNode number_node(NodeKind kind, uint64_t bits) { return {bits, kind}; }

const char* expectation(Shape shape) {
  switch (shape) {
    case Shape::Bool: return "true or false";
    case Shape::Int32: return "an integer of at most 32 bits";
    case Shape::Int64: return "an integer of at most 64 bits";
    case Shape::Double: return "a number";
    case Shape::Bytes: return "text in base64";
    case Shape::Quantity: return "a quantity";
    case Shape::IntOrString: return "a string, or an integer of at most 32 bits";
    case Shape::Time: return "a time such as 2024-05-01T12:00:00Z";
    case Shape::MicroTime: return "a time such as 2024-05-01T12:00:00.000000Z";
    case Shape::List: return "a list";
    case Shape::Record:
    case Shape::Map: return "a mapping";
    default: return "a string";
  }
}

// The steps for strings and containers are inlined into one loop. `noinline` keeps the rarer ones out of it, and ends
// the inlining where containers nest.
class Flattener {
 public:
  Flattener(std::string_view json, size_t expected_bytes, const Layout* layout, std::span<FlatNode> room = {})
      : json_(json),
        types_(layout != nullptr ? layout->types.data() : schema::kTypes),
        fields_(layout != nullptr ? layout->fields.data() : schema::kFields),
        like_kubectl_(layout == nullptr),
        room_(room),
        closed_(flat_->arena, expected_bytes / kBytesPerNode + 16, room) {}

  // Throws JsonFault.
  std::unique_ptr<Flattened> read(TypeId type) {
    tokens_.open(json_);
    closed_.push(read_value(tokens_.next(), type, 0));
    tokens_.check_size(tokens_.token_end());
    if (tokens_.has_more()) JsonTokens::fail_expecting(tokens_.next(), "nothing more");
    flat_->nodes = closed_.all();
    if (like_kubectl_) check_kind(flat_->nodes.back(), type, true);
    flat_->node_count = closed_.size();
    if (flat_->nodes.data() == room_.data()) flat_->nodes = {};  // Go's memory may not be kept past the call
    return std::move(flat_);
  }

  // Throws JsonFault.
  std::unique_ptr<Flattened> read_items(TypeId type, size_t enough_bytes, size_t& end) {
    tokens_.open(json_);
    do {
      open_.push(read_value(tokens_.next(), type, 0));
      end = tokens_.next() - json_.data();
    } while (json_[end] == ',' && end < enough_bytes);
    if (json_[end] != ',' && json_[end] != ']') JsonTokens::fail_expecting(&json_[end], "',' or ']'");
    tokens_.check_size(&json_[end]);
    closed_.push(close(NodeKind::List, 0));
    flat_->nodes = closed_.all();
    flat_->node_count = closed_.size();
    return std::move(flat_);
  }

 private:
  [[gnu::always_inline]] LooseNode read_value(const char* token, TypeId type, int depth) {
    if (*token == '"' && types_[type].shape == Shape::String) return text_node(tokens_.string(arena_, token), token);
    const bool is_container = *token == '{' || *token == '[';
    return is_container ? read_container(token, type, depth) : read_scalar(token, type);
  }

  [[gnu::always_inline]] LooseNode text_node(std::string_view text, const char* quote) {
    return text.data() == quote + 1 ? make_node(NodeKind::Text, quote + 1 - json_.data(), text.size())
                                    : made_node(text);
  }

  [[gnu::noinline]] LooseNode made_node(std::string_view text) {
    flat_->made += text;
    return make_node(NodeKind::MadeText, flat_->made.size() - text.size(), text.size());
  }

  // From `token` to the end of the token last read.
  LooseNode verbatim_node(const char* token) {
    return make_node(NodeKind::Text, token - json_.data(), tokens_.token_end() - token);
  }

  [[gnu::noinline]] LooseNode read_scalar(const char* token, TypeId type) {
    const Shape shape = types_[types_[type].shape == Shape::Either ? types_[type].alternative : type].shape;
    return *token == '"' ? read_string(token, shape) : read_literal(token, shape);
  }

  LooseNode read_string(const char* token, Shape shape) {
    const std::string_view text = tokens_.string(arena_, token);
    switch (shape) {
      case Shape::Any:
      case Shape::Raw: return verbatim_node(token);
      case Shape::Quantity:
      case Shape::Duration:
      case Shape::IntOrString: return text_node(text, token);
      case Shape::Bytes:
        if (const std::optional<std::string> bytes = base64_decode(text)) return made_node(*bytes);
        break;
      case Shape::Time:
      case Shape::MicroTime:
        if (const auto time = shape == Shape::Time ? parse_rfc3339(text) : parse_rfc3339_micro(text)) {
          return time->nanos == 0 ? number_node(NodeKind::Int, time->seconds) : text_node(text, token);
        }
        break;
      default: break;
    }
    fail_to_fit(token, shape);
  }

  LooseNode read_literal(const char* token, Shape shape) {
    Value value = tokens_.literal(arena_, token);
    if (value.is(Value::Kind::Null)) return make_node(NodeKind::Null, 0, 0);
    const bool is_bool = value.is(Value::Kind::Bool);
    if (shape == Shape::Any || shape == Shape::Raw || (shape == Shape::Quantity && !is_bool))
      return verbatim_node(token);
    if (is_bool != (shape == Shape::Bool)) fail_to_fit(token, shape);
    if (is_bool) return make_node(NodeKind::Bool, value.as_bool() ? 1 : 0, 0);

    const double number = value.as_double();
    if (shape == Shape::Double && std::isfinite(number))
      return number_node(NodeKind::Double, std::bit_cast<uint64_t>(number));
    if (like_kubectl_ && value.is(Value::Kind::Double) && std::abs(number) < 0x1p63 && number == std::trunc(number)) {
      value = Value::integer(arena_, static_cast<int64_t>(number));
    }
    const bool is_narrow = shape == Shape::Int32 || shape == Shape::IntOrString;
    const bool fits = is_narrow ? value.as_int() == static_cast<int32_t>(value.as_int()) : shape == Shape::Int64;
    if (!value.is(Value::Kind::Int) || !fits) fail_to_fit(token, shape);
    return number_node(NodeKind::Int, value.as_int());
  }

  [[gnu::noinline, gnu::flatten]] LooseNode read_container(const char* token, TypeId type_id, int depth) {
    if (depth >= kMaxDepth) JsonTokens::fail_too_deep(token);
    const schema::Type& type = types_[type_id];
    const size_t first = open_.size();
    if (type.shape == Shape::Record && *token == '{') {
      read_fields({fields_ + type.first_field, type.field_count}, depth);
      return close(NodeKind::Record, first);
    }
    if (type.shape == Shape::List && *token == '[') {
      walk_items(tokens_, [&](const char* item) { open_.push(read_value(item, type.element, depth + 1)); });
      return close(NodeKind::List, first);
    }
    if (type.shape == Shape::Map && *token == '{') {
      walk_members(tokens_, arena_, [&](std::string_view key, const char* key_token, const char* value) {
        open_.push(text_node(key, key_token));
        open_.push(read_value(value, type.element, depth + 1));
        return true;
      });
      if (like_kubectl_) sort_entries(first);
      return close(NodeKind::Map, first);
    }
    if (type.shape == Shape::Either)
      return read_container(token, *token == '{' ? type.element : type.alternative, depth);
    if (type.shape != Shape::Any && type.shape != Shape::Raw) fail_to_fit(token, type.shape);
    tokens_.skip_value(arena_, token, depth);
    return verbatim_node(token);
  }

  void read_fields(std::span<const schema::Field> fields, int depth) {
    size_t expected = 0;
    walk_members(tokens_, arena_, [&](std::string_view key, const char*, const char* value) {
      const int field = field_finder_.find(fields, expected, key);
      if (field < 0) {
        tokens_.skip_value(arena_, value, depth + 1);
        return true;
      }
      open_.push(read_value(value, fields[field].type, depth + 1), field);
      expected = field + 1;
      return true;
    });
  }

  LooseNode close(NodeKind kind, size_t first) {
    const std::span<const FlatNode> members = open_.all().subspan(first);
    const LooseNode container = make_node(kind, closed_.size(), members.size());
    closed_.append(members);
    open_.truncate(first);
    return container;
  }

  std::string_view text_of(FlatNode node) const {
    if (node.kind == NodeKind::Null) return "";
    return {(node.kind == NodeKind::Text ? json_.data() : flat_->made.data()) + node.offset, node.size};
  }

  // The server writes keys in order. Of a repeated key, the last value counts.
  [[gnu::noinline]] void sort_entries(size_t first) {
    const std::span<const FlatNode> nodes = open_.all().subspan(first);
    size_t at = 2;
    while (at < nodes.size() && text_of(nodes[at - 2]) < text_of(nodes[at])) at += 2;
    if (at >= nodes.size()) return;
    using Entry = std::array<FlatNode, 2>;
    std::vector<Entry> entries;
    for (at = nodes.size(); at != 0; at -= 2) entries.push_back({nodes[at - 2], nodes[at - 1]});
    std::stable_sort(entries.begin(), entries.end(),
                     [&](const Entry& a, const Entry& b) { return text_of(a[0]) < text_of(b[0]); });
    open_.truncate(first);
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i != 0 && text_of(entries[i - 1][0]) == text_of(entries[i][0])) continue;
      open_.append(entries[i]);
    }
  }

  std::span<const FlatNode> members(FlatNode node) const { return flat_->nodes.subspan(node.offset, node.size); }

  // An object need not name its kind, and kubectl calls a list of any kind "List".
  void check_kind(FlatNode object, TypeId type, bool is_root) {
    const schema::Kind* kind = kind_of(type);
    if (kind == nullptr || object.kind != NodeKind::Record) return;
    FlatNode names[2] = {};  // apiVersion and kind
    for (const FlatNode member : members(object)) {
      if (member.field < 2) names[member.field] = member;
    }
    const bool is_list = is_root && kind->name.ends_with("List");
    const auto is = [&](std::string_view api_version, std::string_view name) {
      return (names[0].size == 0 || text_of(names[0]) == api_version) &&
             (names[1].size == 0 || text_of(names[1]) == name);
    };
    if (!is(kind->api_version, kind->name) && !(is_list && is("v1", "List"))) {
      throw JsonFault{json_.data() + (names[1].kind == NodeKind::Text ? names[1].offset - 1 : 0), "wrong-kind",
                      concat("this must be a ", kind->name, " of ", kind->api_version, ", not ",
                             quote(text_of(names[1])), " of ", quote(text_of(names[0])))};
    }
    for (const FlatNode member : members(object)) {
      if (!is_list || member.kind != NodeKind::List) continue;
      const TypeId item_type = types_[types_[type].fields()[member.field].type].element;
      for (const FlatNode item : members(member)) check_kind(item, item_type, false);
    }
  }

  // The items of a list ask for the same one again and again.
  const schema::Kind* kind_of(TypeId type) {
    if (last_kind_ != nullptr && last_kind_->type == type) return last_kind_;
    for (const schema::Kind& kind : schema::kKinds) {
      if (kind.type == type) return last_kind_ = &kind;
    }
    return nullptr;
  }

  [[noreturn, gnu::noinline]] static void fail_to_fit(const char* token, Shape shape) {
    throw JsonFault{token, "type", concat("this must be ", expectation(shape))};
  }

  std::string_view json_;
  const schema::Type* types_;
  const schema::Field* fields_;
  bool like_kubectl_;
  std::span<FlatNode> room_;
  const schema::Kind* last_kind_ = nullptr;
  JsonTokens tokens_;
  FieldFinder field_finder_;
  Arena arena_;
  std::unique_ptr<Flattened> flat_ = std::make_unique<Flattened>();
  Nodes closed_;
  Nodes open_{arena_, 128};  // a stack of the members of the containers that are open
};

}  // namespace

std::unique_ptr<Flattened> flatten_if_it_fits(std::string_view json, const Layout* layout, TypeId type,
                                              std::span<FlatNode> room) {
  try {
    return Flattener(json, json.size(), layout, room).read(type);
  } catch (const JsonFault&) {
    return nullptr;
  }
}

std::unique_ptr<Flattened> flatten_items_if_they_fit(std::string_view json, const Layout& layout, TypeId item_type,
                                                     size_t enough_bytes, size_t& end) {
  try {
    return Flattener(json, enough_bytes, &layout).read_items(item_type, enough_bytes, end);
  } catch (const JsonFault&) {
    return nullptr;
  }
}

std::unique_ptr<Flattened> flatten_document(const Document& document, TypeId type) {
  const std::string_view json = document.source.json;
  try {
    std::unique_ptr<Flattened> flat = Flattener(json, json.size(), nullptr).read(type);
    flat->json = json;
    return flat;
  } catch (const JsonFault& fault) {
    throw ReadError(fault.rule, document.source.position(static_cast<uint32_t>(fault.at - json.data())), fault.message);
  }
}

}  // namespace kubelith::flat
