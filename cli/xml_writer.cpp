#include "cli/xml_writer.h"

#include "cli/output.h"

namespace kubelith::cli {

void XmlWriter::start_line() {
  const size_t depth = depth_ + open_.size();
  if (depth != 0 || !text_.empty()) text_.append("\n").append(2 * depth, ' ');
}

void XmlWriter::open(std::string_view name, std::initializer_list<Attribute> attributes) {
  start_line();
  text_.append("<").append(name);
  for (const Attribute& attribute : attributes)
    text_.append(" ").append(attribute.name).append("=\"").append(xml_escaped(attribute.value)).append("\"");
  text_ += '>';
  open_.push_back(name);
  has_children_ = false;
}

void XmlWriter::line_of_text(std::string_view text) { text_.append(xml_escaped(text)).append("\n"); }

void XmlWriter::take_children(XmlWriter& children) {
  has_children_ |= !children.text_.empty();
  text_ += children.text_;
  children.text_.clear();
}

void XmlWriter::close() {
  const std::string_view name = open_.back();
  open_.pop_back();
  if (has_children_) start_line();
  text_.append("</").append(name).append(">");
  has_children_ = true;
}

}  // namespace kubelith::cli
