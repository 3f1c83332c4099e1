#include "core/codec/reader.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "core/base/byte_vectors.h"
#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/oversized.h"
#include "core/codec/protobuf.h"
#include "core/codec/writer.h"
#include "core/codec/yaml_parser.h"
#include "core/codec/yaml_scanner.h"
#include "core/system/text.h"

namespace kubelith {
namespace {

using Syntax = StreamPlace::Syntax;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kBlanks = " \t\r\n";

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

// The line that starts `text`, with its line break.
std::string_view first_line(std::string_view text) {
  const size_t end = text.find('\n');
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}

// Of a line that starts with `---`: whether only blanks or a comment follow, as kubectl demands.
bool is_bare_separator(std::string_view line) {
  const size_t rest = line.find_first_not_of(" \t\r\n\v\f", 3);
  return rest == std::string_view::npos || line[rest] == '#';
}

// kubectl reads a file as JSON if a brace comes first, within 4,096 bytes.
bool kubectl_tries_json(std::string_view text) {
  const size_t first = text.substr(0, 4096).find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

// A brace and then a quoted key: whatever else is wrong with it, this was meant as JSON.
bool looks_like_json(std::string_view text) {
  text = skip(text, kBlanks);
  return text.starts_with('{') && skip(text.substr(1), kBlanks).starts_with('"');
}

bool is_utf16(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

// `bytes` start with their byte order mark.
std::string decode_utf16(std::string_view bytes) {
  const size_t high = bytes[0] == '\xFE' ? 0 : 1;
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(bytes[at + high]) << 8 | static_cast<uint8_t>(bytes[at + 1 - high]);
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  size_t at = 2;
  for (; at + 2 <= bytes.size(); at += 2) {
    char32_t character = unit(at);
    if (character >> 11 == 0xD800 >> 11) {
      if (character >= 0xDC00 || at + 4 > bytes.size() || unit(at + 2) >> 10 != 0xDC00 >> 10) break;
      at += 2;
      character = 0x10000 + ((character & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, character);
  }
  if (at == bytes.size()) return text;
  throw ReadError("encoding", Position{1, 1}.after(text), "this is not valid UTF-16; save the file as UTF-8");
}

}  // namespace

StreamCut find_cut(std::string_view bytes, StreamPlace place, size_t least) {
  const bool is_binary = is_utf16(bytes) || bytes.starts_with(kProtobufMagic);
  if (bytes.size() <= least || (place.syntax == Syntax::Undecided && is_binary)) return {bytes.size(), place};
  const size_t mark = bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  if (place.syntax == Syntax::Undecided && !kubectl_tries_json(bytes.substr(mark))) place.syntax = Syntax::Yaml;
  bool value_ended = false;
  // Whether kubectl reads the first two values as YAML depends on what follows them, so they stay with the third.
  // What is longer than any object was not typed by hand, and is taken for JSON.
  int early_gaps = place.syntax == Syntax::Undecided ? 2 : 0;
  for (size_t at = 0; at < bytes.size(); ++place.line) {
    const std::string_view line = first_line(bytes.substr(at));
    // In JSON, only the gap between two documents has a closing brace and then an opening one.
    if (place.syntax != Syntax::Yaml && value_ended && line[0] == '{') {
      if (at >= least && (early_gaps == 0 || at > kMaxObjectBytes)) return {at, {Syntax::Json, place.line}};
      if (early_gaps > 0) --early_gaps;
    }
    value_ended = line.ends_with("}\n") || line.ends_with("}\r\n") || (value_ended && line == "\n");
    at += line.size();
    if (place.syntax == Syntax::Json || !line.starts_with("---")) continue;
    place.syntax = Syntax::Yaml;
    if (at >= least && at > line.size() && is_bare_separator(line)) return {at, {Syntax::Yaml, place.line + 1}};
  }
  return {bytes.size(), place};
}

bool may_hold_cut(std::string_view stretch) {
  for (size_t at = stretch.find('\n'); at != std::string_view::npos; at = stretch.find('\n', at + 1)) {
    const std::string_view rest = stretch.substr(at + 1);
    if (rest.starts_with('{') || (rest.starts_with('-') && rest.starts_with("---"))) return true;
  }
  return false;
}

class Reader::State {
 public:
  State(InputMode mode, schema::TypeId type) : mode_(mode), type_(type), tree_(mode) {}

  void open(std::string_view bytes, std::shared_ptr<const void> owner, StreamPlace place) {
    rest_ = bytes;
    owner_ = std::move(owner);
    syntax_ = place.syntax;
    position_ = {place.line, 1};
    has_ended_ = false;
    chances_for_yaml_ = 0;
    json_text_ = {};
  }

  std::shared_ptr<Document> next() {
    if (has_ended_) return nullptr;
    // Whatever throws ends the stream, unless it finds a place to go on from.
    has_ended_ = true;
    if (syntax_ == Syntax::Undecided) start();
    std::shared_ptr<Document> document;
    if (mode_ == InputMode::Server) {
      document = syntax_ == Syntax::Json ? read_json_body() : read_yaml_body();
      rest_ = {};
    } else {
      document = syntax_ == Syntax::Json ? next_in_json_stream() : next_in_yaml_stream();
      has_ended_ = document == nullptr;
    }
    return document;
  }

  void limit_objects() {
    limits_objects_ = true;
    json_.limit_objects();
    tree_.limit_objects();
  }

  bool has_ended() const { return has_ended_; }

 private:
  void start() {
    if (rest_.starts_with(kProtobufMagic)) turn_protobuf_into_json();
    const bool has_mark = decode();
    const bool is_json = mode_ == InputMode::Server ? looks_like_json(rest_) : kubectl_tries_json(rest_);
    if (is_json && has_mark && mode_ == InputMode::Server) {
      throw ReadError("encoding", position_, "the server takes JSON only as UTF-8 with no byte order mark");
    }
    if (const std::optional<Oversized> oversized = is_json ? find_oversized(rest_) : std::nullopt) {
      if (rest_.find('{') == oversized->offset) throw ReadError(oversized->error);
    }
    syntax_ = is_json ? Syntax::Json : Syntax::Yaml;
    chances_for_yaml_ = 2;
  }

  void turn_protobuf_into_json() {
    if (limits_objects_ && rest_.size() > kMaxObjectText) throw object_too_large(position_);
    Arena arena;
    const auto text = std::make_shared<std::string>();
    write_json(*text, read_protobuf(arena, rest_, type_, limits_objects_));
    rest_ = *text;
    owner_ = text;
  }

  // Leaves UTF-8 in rest_, and says whether there was a byte order mark.
  bool decode() {
    using namespace std::string_view_literals;
    if (rest_.starts_with("\xFF\xFE\0\0"sv) || rest_.starts_with("\0\0\xFE\xFF"sv)) {
      throw ReadError("encoding", position_, "Kubernetes does not read UTF-32; save the file as UTF-8");
    }
    if (is_utf16(rest_)) {
      const auto text = std::make_shared<std::string>(decode_utf16(rest_));
      rest_ = *text;
      owner_ = text;
      return true;
    }
    if (!rest_.starts_with(kByteOrderMark)) return false;
    rest_.remove_prefix(kByteOrderMark.size());
    return true;
  }

  std::shared_ptr<Document> new_document(std::shared_ptr<const void> text_owner) const {
    auto document = std::make_shared<Document>();
    document->mode = mode_;
    document->text_owner = std::move(text_owner);
    return document;
  }

  void consume(size_t bytes) {
    position_ = position_.after(rest_.substr(0, bytes));
    rest_.remove_prefix(bytes);
  }

  std::shared_ptr<Document> read_json_value() {
    if (json_text_.empty()) {
      json_text_ = rest_;
      json_start_ = position_;
      json_.open(rest_, position_);
    }
    std::shared_ptr<Document> document = new_document(owner_);
    if (!json_.next(*document, type_)) {
      rest_ = {};
      return nullptr;
    }
    rest_ = json_text_.substr(json_.offset());
    return document;
  }

  // position_ is not kept up while JSON is read, since only an error needs it.
  void leave_json() {
    position_ = json_start_.after(json_text_.substr(0, json_text_.size() - rest_.size()));
    json_text_ = {};
  }

  std::shared_ptr<Document> read_json_body() {
    std::shared_ptr<Document> document = read_json_value();
    rest_ = skip(rest_, kBlanks);
    if (rest_.empty()) return document;
    leave_json();
    throw ReadError("json-syntax", position_, "a request body holds one JSON value, and more follows here");
  }

  std::shared_ptr<Document> next_in_json_stream() {
    try {
      std::shared_ptr<Document> document = read_json_value();
      --chances_for_yaml_;
      return document;
    } catch (const ReadError& error) {
      leave_json();
      if (chances_for_yaml_ > 0 && std::string_view(error.rule) == "json-syntax") return retry_as_yaml(error);
      skip_json_line();
      throw;
    }
  }

  // If one of its first two values is not JSON, kubectl reads the file from there on as YAML.
  std::shared_ptr<Document> retry_as_yaml(const ReadError& json_error) {
    const std::string_view line = first_line(rest_);
    consume(line.size() - skip(line, kBlanks).size());
    const std::string_view text = rest_;
    const Position position = position_;
    try {
      syntax_ = Syntax::Yaml;
      return next_in_yaml_stream();
    } catch (const ReadError&) {
      if (!looks_like_json(text)) throw;
    }
    has_ended_ = true;
    syntax_ = Syntax::Json;
    chances_for_yaml_ = 0;
    rest_ = text;
    position_ = position;
    skip_json_line();
    throw ReadError(json_error);
  }

  // Goes on after a value that could not be read, if it and the next one each have the look of a line of JSON Lines.
  void skip_json_line() {
    consume(rest_.size() - skip(rest_, kBlanks).size());
    const std::string_view line = first_line(rest_);
    const std::string_view after = skip(rest_.substr(line.size()), "\r\n");
    const bool line_follows = after.starts_with('{') && looks_like_json(first_line(after));
    if (position_.column != 1 || !line.starts_with('{') || !(after.empty() || line_follows)) return;
    consume(line.size());
    chances_for_yaml_ = 0;
    has_ended_ = false;
  }

  // From the start of a line, moves on by whole lines, none of which starts with `--`. It leaves at least one.
  void pass_plain_lines() {
    if (rest_.starts_with("--")) return;
    constexpr size_t kStep = sizeof(ByteVector);
    size_t passed = 0;
    uint32_t lines = 0;
    for (; passed + kStep + 2 <= rest_.size(); passed += kStep) {
      const auto bytes_at = [&](size_t distance) { return load<ByteVector>(rest_.data() + passed + distance); };
      const ByteVector breaks = bytes_at(0) == '\n';
      if (has_any(breaks & (bytes_at(1) == '-') & (bytes_at(2) == '-'))) break;
      lines += count_answers(breaks);
    }
    if (lines == 0) return;
    rest_.remove_prefix(rest_.rfind('\n', passed - 1) + 1);
    position_ = {position_.line + lines, 1};
  }

  // The text up to the next separator, which is passed over. kubectl leaves one that comes first to the parser.
  std::string_view cut_yaml_document() {
    const std::string_view text = rest_;
    while (!rest_.empty()) {
      pass_plain_lines();
      const std::string_view line = first_line(rest_);
      const bool is_separator = line.starts_with("---");
      if (is_separator && !is_bare_separator(line)) {
        throw ReadError("yaml-syntax", {position_.line, 4},
                        "kubectl takes only a comment after --- on its line; start the document on the next line");
      }
      rest_.remove_prefix(line.size());
      position_ = {position_.line + 1, 1};
      if (is_separator && line.data() != text.data()) return text.substr(0, line.data() - text.data());
    }
    return text;
  }

  std::shared_ptr<Document> next_in_yaml_stream() {
    while (!rest_.empty()) {
      const Position start = position_;
      try {
        if (std::shared_ptr<Document> document = read_yaml_document(cut_yaml_document(), start)) return document;
      } catch (const ReadError& error) {
        has_ended_ = !is_object_too_large(error);
        throw;
      }
    }
    return nullptr;
  }

  // Null if it is empty.
  std::shared_ptr<Document> read_yaml_document(std::string_view text, Position start) {
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    check_size(text, start);
    std::string json;
    std::vector<Source::Mark> marks;
    if (start.column == 1 && scan_common_yaml(text, start.line, limits_objects_, json, marks))
      return read_marked(std::move(json), std::move(marks));
    YamlParser parser(text, start, mode_);
    if (!parser.read(tree_)) return nullptr;
    if (const std::optional<Position> ignored = parser.find_next_document()) {
      throw ReadError("lost-input", *ignored,
                      "kubectl would ignore this document, because no line feed comes before its ---");
    }
    return tree_.is_null() ? nullptr : read_tree();
  }

  std::shared_ptr<Document> read_yaml_body() {
    check_size(rest_, position_);
    YamlParser parser(rest_, position_, mode_);
    if (!parser.read(tree_)) return nullptr;
    const std::optional<Position> ignored = parser.find_next_document();
    if (tree_.is_null()) {
      if (!ignored) return nullptr;
      throw ReadError("lost-input", *ignored, "the server reads only a body's first document, which is empty");
    }
    std::shared_ptr<Document> document = read_tree();
    if (ignored) {
      Notice notice{
          0, false, "lost-input",
          concat("the server reads only a body's first document, and ignores all from line ", ignored->line, " on")};
      document->notices.insert(document->notices.begin(), std::move(notice));
    }
    return document;
  }

  void check_size(std::string_view text, Position start) const {
    if (text.size() > kMaxDocumentBytes) throw too_large(start);
    // The tree finds this out too, but only once it is given a whole scalar, however long.
    if (limits_objects_ && text.size() > kMaxObjectText &&
        !system::has_bytes(text.substr(0, kMaxObjectText), "items")) {
      throw object_too_large(start);
    }
  }

  std::shared_ptr<Document> read_tree() {
    std::string json;
    std::vector<Source::Mark> marks;
    tree_.write(json, marks);
    return read_marked(std::move(json), std::move(marks));
  }

  std::shared_ptr<Document> read_marked(std::string text, std::vector<Source::Mark> marks) {
    const auto json = std::make_shared<const std::string>(std::move(text));
    std::shared_ptr<Document> document = new_document(json);
    json_.open(*json, marks.front().position);
    document->source.marks = std::move(marks);
    json_.next(*document, type_);
    return document;
  }

  std::string_view rest_;
  std::shared_ptr<const void> owner_;
  InputMode mode_;
  schema::TypeId type_;
  Syntax syntax_ = Syntax::Undecided;
  Position position_;  // of rest_
  bool has_ended_ = false;
  bool limits_objects_ = false;
  int64_t chances_for_yaml_ = 0;
  JsonReader json_;
  std::string_view json_text_;  // what json_ has open of the user's own JSON
  Position json_start_;
  YamlTree tree_;
};

Reader::Reader(std::string_view bytes, std::shared_ptr<const void> owner, InputMode mode, schema::TypeId type,
               StreamPlace place)
    : state_(std::make_unique<State>(mode, type)) {
  reopen(bytes, std::move(owner), place);
}

Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

void Reader::reopen(std::string_view bytes, std::shared_ptr<const void> owner, StreamPlace place) {
  state_->open(bytes, std::move(owner), place);
}

void Reader::limit_objects() { state_->limit_objects(); }

std::shared_ptr<Document> Reader::next() { return state_->next(); }

bool Reader::has_ended() const { return state_->has_ended(); }

}  // namespace kubelith
