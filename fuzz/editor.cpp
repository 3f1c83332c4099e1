// A session of the language server. The input is parts with a NUL between them. The first is the text that is opened.
// Of the others, one that starts with '{' is a message, and one that starts with '!' goes onto the wire as it is. Any
// other is an edit: two bytes for its place, one for how much it removes, and then its text.
#include <cstdlib>
#include <cstring>
#include <map>

#include "cli/lsp/server.h"
#include "core/base/text.h"
#include "core/codec/reader.h"
#include "core/codec/writer.h"
#include "fuzz/scratch_folder.h"

namespace kubelith::fuzz {
namespace {

class Wire final : public cli::lsp::Port {
 public:
  explicit Wire(std::string_view input) : input_(input) {}

  size_t read(std::span<char> into) override {
    // Short reads part headers and bodies at ever other places.
    const size_t count = std::min({into.size(), input_.size(), size_t{97}});
    std::memcpy(into.data(), input_.data(), count);
    input_.remove_prefix(count);
    return count;
  }
  bool is_ready() const override { return !input_.empty(); }
  void write(std::string_view bytes) override { sent.emplace_back(bytes); }

  std::vector<std::string> sent;

 private:
  std::string_view input_;
};

std::u32string characters_of(std::string_view bytes) {
  std::u32string characters;
  for (size_t at = 0; at < bytes.size();) characters += next_character(bytes, at);
  return characters;
}

std::string json_of(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) append_utf8(text, character);
  std::string json;
  append_json_string(json, text);
  return json;
}

// Keeps its own copy of the text, and counts positions in UTF-16 without the server's code.
class Editor {
 public:
  Editor(const std::string& root, std::string_view text) : root_(root), text_(characters_of(text)) {
    request("initialize", concat(R"({"rootUri":")", root, R"("})"));
    open("edited.yaml");
  }

  void take(std::string_view part) {
    constexpr size_t kEditHead = 3;
    is_orderly &= !part.starts_with('{') && !part.starts_with('!');
    if (part.starts_with('!')) {
      wire += part.substr(1);
    } else if (part.starts_with('{')) {
      // An '@' stands for the folder, since no input can know its name.
      send(join(split(part, '@'), root_));
    } else if (part.size() >= kEditHead) {
      const auto byte = [&](size_t i) { return size_t{static_cast<unsigned char>(part[i])}; };
      edit((byte(0) * 256 + byte(1)) % (text_.size() + 1), byte(2) - 1, characters_of(part.substr(kEditHead)));
    }
  }

  void open(std::string_view name) {
    send(concat(R"({"method":"textDocument/didOpen","params":{"textDocument":{"uri":")", root_, '/', name,
                R"(","text":)", json_of(text_), "}}}"));
  }

  std::string wire;
  size_t request_count = 0;
  bool is_orderly = true;

 private:
  void send(std::string_view body) { wire += concat("Content-Length: ", body.size(), "\r\n\r\n", body); }

  void request(std::string_view method, std::string_view params) {
    send(concat(R"({"id":)", request_count++, R"(,"method":")", method, R"(","params":)", params, '}'));
  }

  // No position lies inside a line break of two characters.
  size_t settled(size_t at) const {
    return at > 0 && at < text_.size() && text_[at - 1] == '\r' && text_[at] == '\n' ? at - 1 : at;
  }

  std::string position(size_t at) const {
    size_t line = 0;
    size_t units = 0;
    for (size_t i = 0; i < at; ++i) {
      const bool is_break = text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n');
      line += is_break ? 1 : 0;
      units = is_break ? 0 : units + (text_[i] > 0xFFFF ? 2 : 1);
    }
    return concat(R"({"line":)", line, R"(,"character":)", units, '}');
  }

  void edit(size_t place, size_t removed, const std::u32string& added) {
    constexpr std::string_view kQuestions[] = {"completion", "hover", "codeAction"};
    const size_t begin = settled(place);
    const size_t end = settled(std::min(place + removed, text_.size()));
    const std::string document = concat(R"({"textDocument":{"uri":")", root_, R"(/edited.yaml"},)");
    const std::string range = concat(R"("range":{"start":)", position(begin), R"(,"end":)", position(end), '}');
    send(concat(R"({"method":"textDocument/didChange","params":)", document, R"("contentChanges":[{)", range,
                R"(,"text":)", json_of(added), "}]}}"));
    text_.replace(begin, end - begin, added);
    request(concat("textDocument/", kQuestions[place % std::size(kQuestions)]),
            concat(document, range, R"(,"position":)", position(begin + added.size()), '}'));
  }

  std::string root_;
  std::u32string text_;
};

std::shared_ptr<Document> message_in(std::string_view sent) {
  const std::string_view body = sent.substr(sent.find("\r\n\r\n") + 4);
  if (!sent.starts_with(concat("Content-Length: ", body.size(), "\r\n"))) std::abort();
  return Reader(body, nullptr, InputMode::Server).next();
}

void check_range(Value range) {
  const auto place = [&](std::string_view end) {
    return std::pair(range.get(end).get("line").as_int(), range.get(end).get("character").as_int());
  };
  if (place("end") < place("start")) std::abort();
}

// The server searches the folders that it is told of, so it is told of none but its own.
bool could_name_other_folders(std::string_view input) {
  for (const std::string_view part : {"file:", "rootPath", "/..", "%2", "\\/", "\\u00"}) {
    if (input.find(part) != std::string_view::npos) return true;
  }
  return false;
}

void run_session(std::string_view input) {
  const std::vector<std::string_view> parts = split(input, '\0');
  const std::string root = concat("file://", ScratchFolder::fresh().generic_string());
  Editor editor(root, parts.front());
  for (const std::string_view part : std::span(parts).subspan(1)) editor.take(part);
  if (!editor.is_orderly && could_name_other_folders(input)) return;
  editor.open("opened.yaml");

  Wire wire(editor.wire);
  const std::string_view flags[] = {"--no-config"};
  cli::lsp::serve(cli::Arguments(cli::kLspCommand, flags), wire);

  size_t answer_count = 0;
  std::map<std::string, std::string> diagnostics;
  for (const std::string& sent : wire.sent) {
    const std::shared_ptr<Document> message = message_in(sent);
    answer_count += message->root.get("result").is_absent() ? 0 : 1;
    const Value params = message->root.get("params");
    for (const Value diagnostic : params.get("diagnostics").items()) check_range(diagnostic.get("range"));
    if (params.get("diagnostics").is_absent()) continue;
    std::string& latest = diagnostics[std::string(params.get("uri").as_string())];
    latest.clear();
    write_json(latest, params.get("diagnostics"));
  }
  if (!editor.is_orderly) return;
  // A finding may name its own file, or quote text that names either.
  for (auto& [uri, text] : diagnostics) {
    for (size_t at = 0; (at = text.find("/edited.yaml", at)) != std::string::npos;) text.replace(at, 7, "/opened");
  }
  if (answer_count != editor.request_count ||
      diagnostics.at(root + "/edited.yaml") != diagnostics.at(root + "/opened.yaml"))
    std::abort();
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kubelith::fuzz::run_session({reinterpret_cast<const char*>(data), size});
  return 0;
}
