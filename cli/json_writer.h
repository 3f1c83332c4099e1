// Writes JSON a piece at a time. It is valid UTF-8 and safe on a terminal, whatever bytes the strings hold.
#pragma once

#include <kubelith.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace kubelith::cli {

class JsonWriter {
 public:
  // With no indent, a value is one line.
  explicit JsonWriter(size_t indent = 0) : indent_(indent) {}

  // In an object, this comes before each value.
  JsonWriter& key(std::string_view name);
  void text(std::string_view text);
  void number(int64_t number);
  void boolean(bool value);
  void null();
  void value(kl_value value);
  // A value that is JSON already.
  void written(std::string_view json);
  // Each member of an object, into the one that is open.
  void members(kl_value object);
  void open_object() { open('{', '}'); }
  void open_list() { open('[', ']'); }
  // A line break follows the outermost value.
  void close();

  // What was written since the last call.
  std::string take() { return std::exchange(text_, {}); }

 private:
  void start_value();
  void start_line();
  void open(char opening, char closing);

  size_t indent_;
  std::string closings_;  // of the containers that are open
  bool is_empty_ = true;  // the innermost of them
  bool follows_key_ = false;
  std::string text_;
};

}  // namespace kubelith::cli
