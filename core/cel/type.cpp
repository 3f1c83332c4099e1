#include <algorithm>
#include <bit>

#include "core/base/text.h"
#include "core/cel/fields.h"
#include "core/cel/tree.h"

namespace kubelith::cel {
namespace {

constexpr std::string_view kReservedWords[] = {
    "as",  "break", "const",     "continue", "else",    "false",  "for",  "function", "if",   "import", "in",
    "let", "loop",  "namespace", "null",     "package", "return", "true", "var",      "void", "while"};

struct Escape {
  std::string_view plain;
  std::string_view escaped;
};
constexpr Escape kEscapes[] = {{"__", "__underscores__"}, {".", "__dot__"}, {"-", "__dash__"}, {"/", "__slash__"}};

// Types can share their parts, so that writing one out in full could take for ever.
constexpr size_t kLongestDescription = 200;

void append_description(std::string& out, const Type& type) {
  if (out.size() > kLongestDescription) {
    out += "...";
    return;
  }
  if (type.is_any) {
    out += "google.protobuf.Any";
    return;
  }
  out += type.kind == Kind::Object && !type.name.empty() ? type.name : kind_name(type.kind);
  if (type.element == nullptr) return;
  out += '(';
  if (type.kind == Kind::Map) {
    append_description(out, *type.key);
    out += ", ";
  }
  append_description(out, *type.element);
  out += ')';
}

}  // namespace

void FieldIndex::extend(Arena& arena, std::span<const Field> fields) {
  if (2 * fields.size() > capacity_) {
    capacity_ = std::bit_ceil(static_cast<uint32_t>(4 * fields.size()));
    slots_ = arena.allocate<uint32_t>(capacity_);
    std::fill_n(slots_, capacity_, kFree);
    count_ = 0;
  }
  for (; count_ < fields.size(); ++count_) {
    size_t slot = first_slot(fields[count_].name);
    while (slots_[slot] != kFree) slot = (slot + 1) & (capacity_ - 1);
    slots_[slot] = count_;
  }
}

void Type::set_fields(Arena& arena, std::span<const Field> all) {
  constexpr size_t kMostSearchedInTurn = 16;
  fields = all;
  if (all.size() > kMostSearchedInTurn) index.extend(arena, all);
}

const Type* Type::store(Arena& arena) const { return new (arena.allocate<Type>()) Type(*this); }

std::string_view kind_name(Kind kind) {
  constexpr std::string_view kNames[] = {"dyn",
                                         "null_type",
                                         "bool",
                                         "int",
                                         "uint",
                                         "double",
                                         "string",
                                         "bytes",
                                         "google.protobuf.Duration",
                                         "google.protobuf.Timestamp",
                                         "list",
                                         "map",
                                         "object",
                                         "optional_type",
                                         "type",
                                         "kubernetes.Quantity",
                                         "kubernetes.Semver",
                                         "kubernetes.URL",
                                         "net.IP",
                                         "net.CIDR",
                                         "kubernetes.NamedFormat",
                                         "dyn",
                                         "error"};
  static_assert(std::size(kNames) == static_cast<size_t>(Kind::Error) + 1);
  return kNames[static_cast<size_t>(kind)];
}

std::string describe(const Type& type) {
  std::string out;
  append_description(out, type);
  return out;
}

bool is_reserved_word(std::string_view word) {
  return std::binary_search(std::begin(kReservedWords), std::end(kReservedWords), word);
}

std::optional<std::string> escape_field(std::string_view name) {
  if (name.empty() || is_ascii_digit(name[0])) return std::nullopt;
  if (is_reserved_word(name)) return "__" + std::string(name) + "__";
  std::string out;
  while (!name.empty()) {
    const Escape* escape = std::find_if(std::begin(kEscapes), std::end(kEscapes),
                                        [&](const Escape& each) { return name.starts_with(each.plain); });
    if (escape != std::end(kEscapes)) {
      out += escape->escaped;
      name.remove_prefix(escape->plain.size());
    } else if (is_ascii_letter(name[0]) || is_ascii_digit(name[0]) || name[0] == '_') {
      out += name[0];
      name.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  return out;
}

std::optional<std::string> unescape_field(std::string_view spelling) {
  if (spelling.size() > 4 && spelling.starts_with("__") && spelling.ends_with("__")) {
    const std::string_view word = spelling.substr(2, spelling.size() - 4);
    if (is_reserved_word(word)) return std::string(word);
  }
  std::string out;
  for (std::string_view rest = spelling; !rest.empty();) {
    const Escape* escape = std::find_if(std::begin(kEscapes), std::end(kEscapes),
                                        [&](const Escape& each) { return rest.starts_with(each.escaped); });
    const bool is_escape = escape != std::end(kEscapes);
    out += is_escape ? escape->plain : rest.substr(0, 1);
    rest.remove_prefix(is_escape ? escape->escaped.size() : 1);
  }
  if (escape_field(out) != spelling) return std::nullopt;
  return out;
}

const Field* find_field(const Type& object, std::string_view spelling) {
  std::optional<std::string> unescaped;
  if (!object.has_plain_names && spelling.find("__") != std::string_view::npos) {
    unescaped = unescape_field(spelling);
    if (!unescaped) return nullptr;
    spelling = *unescaped;
  }
  return field_named(object, spelling);
}

const Field* field_named(const Type& object, std::string_view name) {
  if (!object.index.empty()) {
    const Field* found = nullptr;
    object.index.search(name, [&](size_t position) {
      if (object.fields[position].name == name) found = &object.fields[position];
      return found != nullptr;
    });
    return found;
  }
  for (const Field& field : object.fields) {
    if (field.name == name) return &field;
  }
  return nullptr;
}

}  // namespace kubelith::cel
