#include "core/crd/trail.h"

#include <vector>

namespace kubelith::crd {

std::string Trail::text(KeyStyle style) const {
  std::vector<const Trail*> steps;
  for (const Trail* step = this; !step->is_root(); step = step->parent_) steps.push_back(step);

  std::string path;
  for (; !steps.empty() && path.size() <= Checker::kMaxTextBytes; steps.pop_back()) {
    const Trail& step = *steps.back();
    if (step.step_ == Step::Index) {
      path += concat('[', step.slot_ - step.parent_->value().items().data(), ']');
      continue;
    }
    const std::string_view name = step.key_->as_string().substr(0, Checker::kMaxTextBytes + 1);
    if (step.step_ == Step::Key && style == KeyStyle::Bracketed) {
      path += concat('[', name, ']');
    } else {
      if (!path.empty()) path += '.';
      path += name;
    }
  }
  return path;
}

std::string child_path(std::string_view path, std::string_view name) {
  return concat(path, path.empty() ? "" : ".", name);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t position = 0; position < text.size() && shown.size() < Checker::kMaxTextBytes;) {
    const char32_t character = next_character(text, position);
    const bool is_control = character < U' ' || (character >= 0x7f && character <= 0x9f);
    if (!is_control && character != U' ') {
      append_utf8(shown, character);
    } else if (!shown.ends_with(' ')) {
      shown += ' ';
    }
  }
  return std::string(trim_space(shown));
}

std::string Reporter::field(std::string_view path, KeyStyle style) const {
  // The server prints its nil path.
  if (subject_ == Subject::Resource) return std::string(path.empty() ? "<nil>" : path);
  const bool is_attached = path.empty() || (style == KeyStyle::Bracketed && path.front() == '[');
  return concat(checker_.field(root_), is_attached ? "" : ".", path);
}

void Reporter::report(const Trail& at, Reason reason, Rule rule, std::string_view message) const {
  if (is_full()) return;
  report(at.view(), field(at.text(KeyStyle::Bracketed), KeyStyle::Bracketed), reason, rule, message);
}

}  // namespace kubelith::crd
