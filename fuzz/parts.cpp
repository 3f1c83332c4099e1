// Reading a stream or a long list in parts, as the command's threads do, gives what reading it whole gives.
// An input with three NULs is a list: its head, an item to repeat, one to put in the middle, and its tail.
#include <cstdlib>

#include "core/base/text.h"
#include "core/codec/list_parts.h"
#include "core/codec/oversized.h"
#include "core/codec/writer.h"

namespace kubelith {
namespace {

using Outcomes = std::vector<std::string>;

void add_objects(Outcomes& outcomes, const Document& document, bool with_lines) {
  for (const Object& object : document.objects) {
    std::string& text = outcomes.emplace_back(concat(object.api_version, ' ', object.kind, ' '));
    if (with_lines) text += concat(document.source.position(object.begin).line, ' ');
    write_json(text, object.value);
  }
}

// Stops at the first error, whose wording may depend on the text after it, and then gives false.
bool add_stream(Outcomes& outcomes, std::string_view text, StreamPlace place, bool with_lines) {
  try {
    for (Reader reader(text, nullptr, InputMode::Kubectl, schema::kAnyType, place);
         const auto document = reader.next();)
      add_objects(outcomes, *document, with_lines);
    return true;
  } catch (const ReadError&) {
    outcomes.emplace_back("error");
    return false;
  }
}

void check_stream(std::string_view text) {
  if (find_oversized(text)) std::abort();
  Outcomes whole;
  add_stream(whole, text, {}, true);
  Outcomes in_parts;
  for (StreamPlace place; !text.empty();) {
    const StreamCut cut = find_cut(text, place, 1);
    if (cut.size < text.size() && !may_hold_cut(text)) std::abort();
    if (!add_stream(in_parts, text.substr(0, cut.size), place, true)) break;
    text.remove_prefix(cut.size);
    place = cut.next;
  }
  if (in_parts != whole) std::abort();
}

void check_list(std::string_view text) {
  const auto parts = ListParts::of(text, StreamPlace::Syntax::Undecided, ListParts::kLeastPartBytes);
  if (!parts) return;
  Outcomes in_parts;
  for (size_t first = 0, last = 1; last <= parts->size(); ++last) {
    const auto part = parts->read(first, last);
    if (!part && last == parts->size()) return;
    if (!part) continue;
    if (part->document != nullptr) add_objects(in_parts, *part->document, false);
    first = last;
  }
  Outcomes whole;
  add_stream(whole, text, {}, false);
  if (in_parts != whole) std::abort();
}

}  // namespace
}  // namespace kubelith

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::vector<std::string_view> pieces = split(text, '\0');
  if (pieces.size() != 4 || pieces[1].empty()) {
    check_stream(text);
    return 0;
  }
  std::string half;
  while (half.size() < 3 * ListParts::kLeastPartBytes) half += pieces[1];
  check_list(concat(pieces[0], half, pieces[2], half, pieces[3]));
  return 0;
}
