// The JSON reader must accept what simdjson's DOM parser does, and find the same values.
#include "core/codec/json_reader.h"

#include <simdjson.h>

#include <cstdlib>
#include <map>

using namespace kubelith;
using simdjson::dom::element_type;

namespace {

bool agrees(Arena& arena, Value value, simdjson::dom::element element) {
  if (value.is(Value::Kind::Raw)) value = read_json(arena, value.raw_json());
  switch (element.type()) {
    case element_type::NULL_VALUE: return value.is(Value::Kind::Null);
    case element_type::BOOL: return value.is(Value::Kind::Bool) && value.as_bool() == bool(element);
    case element_type::INT64: return value.is(Value::Kind::Int) && value.as_int() == int64_t(element);
    case element_type::STRING: return value.is(Value::Kind::String) && value.as_string() == std::string_view(element);
    case element_type::ARRAY: {
      size_t index = 0;
      for (const simdjson::dom::element item : simdjson::dom::array(element)) {
        if (index == value.items().size() || !agrees(arena, value.items()[index], item)) return false;
        ++index;
      }
      return value.is(Value::Kind::List) && index == value.items().size();
    }
    case element_type::OBJECT: {
      std::map<std::string_view, simdjson::dom::element> last;
      for (const auto member : simdjson::dom::object(element)) last[member.key] = member.value;
      bool same = value.is(Value::Kind::Map) || value.is(Value::Kind::Record);
      value.for_each_member([&](std::string_view key, Value member) {
        const auto node = last.extract(key);
        same = same && !node.empty() && agrees(arena, member, node.mapped());
      });
      return same && last.empty();
    }
    default: return value.is(Value::Kind::Double) && value.as_double() == double(element);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  // The first byte shifts the rest, so that the edge of the reader's first window falls anywhere in it.
  const size_t padding = data[0] % 2 == 0 ? 0 : (size_t{32} << 10) - data[0];
  std::vector<char> exact(padding + size - 1, ' ');
  std::copy(data + 1, data + size, exact.end() - static_cast<ptrdiff_t>(size - 1));
  const std::string_view text(exact.data(), exact.size());
  if (text.starts_with("\xef\xbb\xbf")) return 0;  // newer simdjson skips this mark; we do so before this reader

  Document document;
  bool accepted = false;
  try {
    JsonReader reader;
    reader.open(text);
    Document second;
    accepted = reader.next(document) && !reader.next(second);
  } catch (const ReadError& error) {
    if (std::string_view(error.rule) == "too-deep") return 0;
  }

  simdjson::dom::parser parser;
  simdjson::dom::element root;
  const auto error = parser.parse(simdjson::padded_string(text)).get(root);
  if (error == simdjson::SUCCESS) {
    if (!accepted || !agrees(document.arena, document.root, root)) std::abort();
  } else if (accepted) {
    // As Go does, we also take half a surrogate pair and an integer past 64 bits.
    const std::string_view cause = simdjson::error_message(error);
    const bool is_number = error == simdjson::NUMBER_ERROR || cause.find("integer") != std::string_view::npos;
    const bool has_surrogate =
        text.find("\\ud") != std::string_view::npos || text.find("\\uD") != std::string_view::npos;
    size_t digits = 0;
    size_t most_digits = 0;
    for (const char c : text) most_digits = std::max(most_digits, digits = c >= '0' && c <= '9' ? digits + 1 : 0);
    const bool in_raw_text = text.find("fieldsV1") != std::string_view::npos;  // where 1e400 is never converted
    if (!(error == simdjson::STRING_ERROR && has_surrogate) && !(is_number && (most_digits > 18 || in_raw_text)))
      std::abort();
  }
  return 0;
}
