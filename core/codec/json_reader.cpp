#include "core/codec/json_reader.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/text.h"
#include "core/codec/json_walk.h"

namespace kubelith {
namespace {

using schema::kAnyType;
using schema::Shape;
using schema::TypeId;

constexpr size_t kMaxNoticesPerObject = 100;
// A list's items are two levels below it. Bounding how deep lists are flattened bounds how often text is read again.
constexpr int kDeepestList = 6;

struct KindName {
  std::string_view api_version;
  std::string_view kind;

  bool operator==(const KindName&) const = default;
  TypeId type() const {
    const schema::Kind* known = schema::find_kind(api_version, kind);
    return known != nullptr ? known->type : kAnyType;
  }
};

KindName kind_of_type(TypeId type) {
  for (const schema::Kind& kind : schema::kKinds) {
    if (kind.type == type) return {kind.api_version, kind.name};
  }
  return {};
}

// False for most small maps, in which no two keys have the same length and the same last byte.
bool may_have_repeats(std::span<const Entry> entries) {
  if (entries.size() < 2) return false;
  uint64_t seen = 0;
  for (const Entry& entry : entries) {
    const std::string_view key = entry.key.as_string();
    const uint64_t bit = uint64_t{1} << (key.empty() ? 0 : (key.size() * 5 + static_cast<uint8_t>(key.back())) % 64);
    if ((seen & bit) != 0) return true;
    seen |= bit;
  }
  return false;
}

// What an object is taken for if it does not say.
struct Implied {
  KindName name;
  TypeId type = kAnyType;
};

}  // namespace

class JsonReader::Parser {
 public:
  void open(std::string_view text, Position start) {
    tokens_.open(text);
    text_begin_ = read_end_ = counted_end_ = text.data();
    counted_ = start;
    items_.clear();
    entries_.clear();
    key_tokens_.clear();
    // For one small object, growing these step by step would take longer than filling them.
    constexpr size_t kUsualMembers = 32;
    items_.reserve(kUsualMembers);
    entries_.reserve(kUsualMembers);
    key_tokens_.reserve(kUsualMembers);
  }

  bool next(Document& document, TypeId type) {
    try {
      if (!tokens_.has_more()) return false;
      const char* token = tokens_.next();
      start(document.arena, &document, document.source.marks.empty() ? token : text_begin_);
      document.source.start = position_at(document_begin_);
      document.root = read_object(token, {type != kAnyType ? kind_of_type(type) : KindName(), type}, 0);
      read_end_ = tokens_.token_end();
    } catch (const JsonFault& fault) {
      const bool marked = !document.source.marks.empty();
      throw ReadError(fault.rule, marked ? document.source.position(fault.at - text_begin_) : position_at(fault.at),
                      fault.message);
    }
    document.source.json = {document_begin_, read_end_};
    std::stable_sort(document.notices.begin(), document.notices.end(),
                     [](const Notice& a, const Notice& b) { return a.offset < b.offset; });
    return true;
  }

  Value read_alone(Arena& arena, TypeId type) {
    try {
      start(arena, nullptr, text_begin_);
      const Value value = read_value(tokens_.next(), type, 0);
      if (tokens_.has_more()) JsonTokens::fail_expecting(tokens_.next(), "nothing more");
      return value;
    } catch (const JsonFault& fault) {
      throw ReadError(fault.rule, position_at(fault.at), fault.message);
    }
  }

  void limit_objects() { tokens_.limit_objects(); }
  size_t offset() const { return read_end_ - text_begin_; }

 private:
  void start(Arena& arena, Document* document, const char* begin) {
    arena_ = &arena;
    document_ = document;
    document_begin_ = begin;
    tokens_.start_document(begin);
  }

  Position position_at(const char* at) {
    if (at > counted_end_) {
      counted_ = counted_.after({counted_end_, at});
      counted_end_ = at;
    }
    return counted_;
  }

  uint32_t offset_of(const char* at) const { return static_cast<uint32_t>(at - document_begin_); }

  template <class ReadItem>
  Value read_list(ReadItem&& read_item) {
    const size_t first = items_.size();
    walk_items(tokens_, [&](const char* token) {
      const Value item = read_item(token);
      items_.push_back(item);
    });
    const Value list = Value::list(*arena_, std::span(items_).subspan(first));
    items_.resize(first);
    return list;
  }

  // `read_member(key, token, type)` reads one value.
  template <class ReadMember>
  Value read_mapping(TypeId type_id, ReadMember&& read_member) {
    const schema::Type& type = schema::type(type_id);
    const std::span<const schema::Field> fields = type.fields();
    const Value record = type.shape == Shape::Record ? Value::record(*arena_, type_id) : Value();
    const size_t first_entry = entries_.size();
    size_t expected = 0;
    walk_members(tokens_, *arena_, [&](std::string_view key, const char* key_token, const char* token) {
      const int field = field_finder_.find(fields, expected, key);
      if (field < 0) {
        const Value value = read_member(key, token, type.shape == Shape::Map ? type.element : kAnyType);
        entries_.push_back({Value::string(*arena_, key), value});
        key_tokens_.push_back(key_token);
        return true;
      }
      Value& slot = record.first_field()[field];
      if (!slot.is_absent()) notice_repeated_key(key, key_token);
      slot = read_member(key, token, fields[field].type);
      expected = field + 1;
      return true;
    });
    if (record.is_absent()) return take_entries(first_entry);
    if (entries_.size() != first_entry) record.unknown_fields() = take_entries(first_entry);
    return record;
  }

  [[gnu::noinline]] Value take_entries(size_t first) {
    Value map = Value::map(*arena_, std::span(entries_).subspan(first));
    for (Entry& entry : may_have_repeats(map.entries()) ? map.entries() : std::span<Entry>()) {
      if (map.find(entry.key.as_string()) == &entry) continue;
      map = without_repeated_keys(map, std::span(key_tokens_).subspan(first));
      break;
    }
    entries_.resize(first);
    key_tokens_.resize(first);
    return map;
  }

  // Each key keeps its first place and its last value. find() picks the same one of a key's entries every time.
  [[gnu::noinline]] Value without_repeated_keys(Value map, std::span<const char*> key_tokens) {
    constexpr size_t kUnseen = ~size_t{0};
    const std::span<Entry> all = map.entries();
    std::vector<size_t> places(all.size(), kUnseen);
    std::vector<Entry> kept;
    for (size_t i = 0; i < all.size(); ++i) {
      size_t& place = places[map.find(all[i].key.as_string()) - all.data()];
      if (place == kUnseen) {
        place = kept.size();
        kept.push_back(all[i]);
      } else {
        notice_repeated_key(all[i].key.as_string(), key_tokens[i]);
        kept[place].value = all[i].value;
      }
    }
    return Value::map(*arena_, kept);
  }

  // A value that does not fit `type` is read as it is written, for the decoder to report.
  Value read_value(const char* token, TypeId type, int depth) {
    if (*token == '"') return Value::string(*arena_, tokens_.string(*arena_, token));
    return *token == '{' || *token == '[' ? read_container(token, type, depth) : read_literal(token, type);
  }

  [[gnu::noinline, gnu::flatten]] Value read_container(const char* token, TypeId type_id, int depth) {
    if (depth >= kMaxDepth) JsonTokens::fail_too_deep(token);
    const schema::Type& type = schema::type(type_id);
    if (type.shape == Shape::Raw) {
      tokens_.skip_value(*arena_, token, depth);
      return Value::raw(*arena_, {token, tokens_.token_end()});
    }
    if (type.shape == Shape::Either) {
      return read_container(token, *token == '{' ? type.element : type.alternative, depth);
    }
    if (*token == '[') {
      const TypeId element = type.shape == Shape::List ? type.element : kAnyType;
      return read_list([&](const char* item) { return read_value(item, element, depth + 1); });
    }
    return read_mapping(type_id, [&](std::string_view, const char* member, TypeId member_type) {
      return read_value(member, member_type, depth + 1);
    });
  }

  [[gnu::noinline]] Value read_literal(const char* token, TypeId type) {
    const Value value = tokens_.literal(*arena_, token);
    if (value.is(Value::Kind::Double) && std::isinf(value.as_double())) {
      // The server reads a quantity from its text, where kubectl first makes a double of it.
      const bool read_as_text =
          type == schema::scalar_type(Shape::Quantity) && document_ != nullptr && document_->mode == InputMode::Server;
      if (!read_as_text)
        throw JsonFault{token, "number-too-large",
                        "this number is too large for a 64-bit float; put it in quotes if it is text"};
    }
    return value;
  }

  [[gnu::noinline]] void notice_repeated_key(std::string_view key, const char* token) {
    if (document_ == nullptr || document_->notices.size() >= notice_limit_) return;
    const bool refused = document_->mode == InputMode::Server;
    document_->notices.push_back({offset_of(token), refused, "repeated-key",
                                  concat("the key ", quote(key), " is repeated",
                                         refused ? "" : " and only its last value counts", "; keep one")});
  }

  // Looks ahead for `apiVersion` and `kind`, which are nearly always the first keys.
  KindName peek_kind(const char* open_brace, int depth) {
    KindName name;
    walk_members(tokens_, *arena_, [&](std::string_view key, const char*, const char* token) {
      if (*token == '"' && (key == "apiVersion" || key == "kind")) {
        (key == "kind" ? name.kind : name.api_version) = tokens_.string(*arena_, token);
      } else if (*token == '[' && key == "items") {
        tokens_.start_object(nullptr);
        walk_items(tokens_, [&](const char* item) {
          tokens_.start_object(item);
          tokens_.skip_value(*arena_, item, depth + 2);
          tokens_.start_object(nullptr);
        });
      } else {
        tokens_.skip_value(*arena_, token, depth + 1);
      }
      return name.api_version.empty() || name.kind.empty();
    });
    tokens_.rewind_to(open_brace);
    return name;
  }

  // A document's root or an item of a list. It adds itself, or its items, to the document's objects.
  Value read_object(const char* token, const Implied& implied, int depth) {
    const size_t first_object = document_->objects.size();
    const size_t first_notice = document_->notices.size();
    const auto completed = [&](KindName name) {
      return KindName{name.api_version.empty() ? implied.name.api_version : name.api_version,
                      name.kind.empty() ? implied.name.kind : name.kind};
    };
    const auto read_as = [&](KindName name) {
      tokens_.start_object(token);
      notice_limit_ = first_notice + kMaxNoticesPerObject;
      const TypeId type = name == implied.name ? implied.type : name.type();
      return *token == '{' && may_be_list(name, depth) ? read_object_list(name, type, depth)
                                                       : read_value(token, type, depth);
    };

    tokens_.start_object(token);
    KindName name = *token == '{' && implied.type == kAnyType ? completed(peek_kind(token, depth)) : implied.name;
    Value value = read_as(name);
    // The guess is wrong for an item that is not of its list's kind, and for a repeated `kind`.
    // A type that is no kind may have fields of these names that mean something else.
    const KindName written = completed({value.get("apiVersion").as_string(), value.get("kind").as_string()});
    if (written != name && (implied.type == kAnyType || !implied.name.kind.empty())) {
      name = written;
      document_->objects.resize(first_object);
      document_->notices.resize(first_notice);
      tokens_.rewind_to(token);
      value = read_as(name);
    }

    tokens_.check_size(tokens_.token_end());
    tokens_.start_object(nullptr);

    const bool is_list = may_be_list(name, depth) && holds_only_items(value);
    if (depth == 0) document_->is_list = is_list;
    if (depth > 0 && is_list) {
      document_->notices.push_back({offset_of(token), true, "nested-list",
                                    "kubectl refuses a list inside a list; move its items to the outer one"});
    }
    if (!is_list) {
      document_->objects.resize(first_object);
      document_->objects.push_back(
          {value, name.api_version, name.kind, offset_of(token), offset_of(tokens_.token_end())});
    }
    return value;
  }

  static bool may_be_list(KindName name, int depth) { return depth <= kDeepestList && name.kind.ends_with("List"); }

  // A list with misspelt `items` is left to be judged as an object, and so reported.
  static bool holds_only_items(Value value) {
    const Value items = value.get("items");
    if (items.is_absent()) return value.is(Value::Kind::Record) && value.unknown_fields().is_absent();
    return items.is(Value::Kind::List) || items.is(Value::Kind::Null);
  }

  Value read_object_list(KindName name, TypeId type, int depth) {
    Implied implied;
    if (name.kind != "List") {
      implied.name = {name.api_version, name.kind.substr(0, name.kind.size() - 4)};
      implied.type = implied.name.type();
    }
    const size_t first_object = document_->objects.size();
    return read_mapping(type, [&](std::string_view key, const char* token, TypeId member_type) {
      if (key == "items") document_->objects.resize(first_object);
      if (key != "items" || *token != '[') return read_value(token, member_type, depth + 1);
      tokens_.start_object(nullptr);
      const Value items = read_list([&](const char* item) { return read_object(item, implied, depth + 2); });
      tokens_.start_object(tokens_.token_end());
      return items;
    });
  }

  JsonTokens tokens_;
  FieldFinder field_finder_;
  Arena* arena_ = nullptr;
  Document* document_ = nullptr;  // null when reading a value alone
  size_t notice_limit_ = 0;

  const char* text_begin_ = nullptr;
  const char* document_begin_ = nullptr;
  const char* read_end_ = nullptr;
  const char* counted_end_ = nullptr;  // lines are counted up to here, and only when asked for
  Position counted_;

  // Stacks of the members of the containers that are open.
  std::vector<Value> items_;
  std::vector<Entry> entries_;
  std::vector<const char*> key_tokens_;
};

JsonReader::JsonReader() : parser_(std::make_unique<Parser>()) {}
JsonReader::~JsonReader() = default;

void JsonReader::open(std::string_view text, Position start) { parser_->open(text, start); }
void JsonReader::limit_objects() { parser_->limit_objects(); }
bool JsonReader::next(Document& document, TypeId type) { return parser_->next(document, type); }
size_t JsonReader::offset() const { return parser_->offset(); }

Value read_json(Arena& arena, std::string_view json, TypeId type) {
  JsonReader::Parser parser;
  parser.open(json, {1, 1});
  return parser.read_alone(arena, type);
}

}  // namespace kubelith
