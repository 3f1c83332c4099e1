// Building and editing the JSON that the server stores and sends.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/document/value.h"

namespace kubelith::api {

// The text of one value. The default is absent, and an object leaves such a member out.
class Json {
 public:
  using Members = std::vector<std::pair<std::string_view, Json>>;

  Json() = default;
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool flag) : text_(flag ? "true" : "false") {}
  template <std::integral Number>
  Json(Number number) : text_(std::to_string(number)) {}
  Json(Value value);

  static Json raw(std::string text);
  static Json object(const Members& members);
  static Json list(const std::vector<Json>& items);
  template <class Range>
  static Json list_of(const Range& items) {
    return list(std::vector<Json>(std::begin(items), std::end(items)));
  }

  // Absent in place of "", [] or {}, as Go's omitempty.
  Json or_absent() const;
  bool is_absent() const { return text_.empty(); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

inline bool is_there(Value value) { return !value.is_absent() && !value.is(Value::Kind::Null); }

// The value at a path such as "metadata.name", or absent.
Value at(Value root, std::string_view path);
inline std::string_view text_at(Value root, std::string_view path) { return at(root, path).as_string(); }
std::vector<std::string_view> texts_at(Value root, std::string_view path);
// The item of `status.conditions` with this type, or absent.
Value condition_of(Value object, std::string_view type);
inline bool has_condition(Value object, std::string_view type) {
  return text_at(condition_of(object, type), "status") == "True";
}

// An object to edit. Its members stay in the server's order: that of a built-in type's fields, and else sorted.
class Tree {
 public:
  Tree(std::string_view json, schema::TypeId type);
  // A copy of `value`, whose text it borrows.
  explicit Tree(Value value);

  Value root() const { return root_; }
  Value operator[](std::string_view path) const { return at(root_, path); }
  // Makes the objects on the way. An absent value erases.
  void set(std::string_view path, const Json& value) { set_in(root_, path, value); }
  // The same from an object of this tree, such as an item of a list.
  void set_in(Value& object, std::string_view path, const Json& value);
  std::string text() const;

 private:
  void put_in_server_order(Value& value);
  void put(Value& object, std::string_view key, Value member);

  Arena arena_;
  Value root_;
};

// Adds or changes an item of `status.conditions`. Its time is that of the last change of its status.
void set_condition(Tree& object, std::string_view type, bool is_true, std::string_view reason = {},
                   std::string_view message = {});

}  // namespace kubelith::api
