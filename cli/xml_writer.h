// Writes indented XML, in which users' text stays text.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace kubelith::cli {

class XmlWriter {
 public:
  struct Attribute {
    Attribute(std::string_view name, std::string_view value) : name(name), value(value) {}
    Attribute(std::string_view name, size_t count) : name(name), value(std::to_string(count)) {}
    std::string_view name;
    std::string value;
  };

  // `depth` is that of the element which will hold what is written here.
  explicit XmlWriter(size_t depth = 0) : depth_(depth) {}

  // `name` must be a literal.
  void open(std::string_view name, std::initializer_list<Attribute> attributes = {});
  void line_of_text(std::string_view text);
  // Moves the elements of another writer into the open one.
  void take_children(XmlWriter& children);
  void close();

  const std::string& text() const { return text_; }

 private:
  void start_line();

  size_t depth_;
  std::vector<std::string_view> open_;
  bool has_children_ = false;  // of the innermost open element
  std::string text_;
};

}  // namespace kubelith::cli
