// `kubelith lsp`. See docs/editors.md.
#include "cli/flags.h"
#include "cli/lsp/assistance.h"
#include "cli/lsp/channel.h"
#include "core/base/text.h"

namespace kubelith::cli::lsp {
namespace {

enum class ErrorCode : int32_t {
  NotJson = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  NotInitialized = -32002,
  Failed = -32803,
};

constexpr std::string_view kEncodingNames[] = {"utf-8", "utf-16", "utf-32"};

// A file that has no path, as one that was never saved, counts as being in the working folder.
std::string path_of(std::string_view uri) {
  if (!uri.starts_with("file:")) return whole_path("untitled.yaml");
  uri.remove_prefix(std::min(uri.size(), uri.starts_with("file://") ? uri.find('/', 7) : 5));
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    const bool is_escape =
        uri[i] == '%' && i + 2 < uri.size() && hex_digit_value(uri[i + 1]) >= 0 && hex_digit_value(uri[i + 2]) >= 0;
    path += is_escape ? static_cast<char>(hex_digit_value(uri[i + 1]) * 16 + hex_digit_value(uri[i + 2])) : uri[i];
    if (is_escape) i += 2;
  }
  return whole_path(path);
}

bool is_true(Value value) {
  int result = 0;
  return kl_value_bool(value.handle, &result) == KL_OK && result != 0;
}

JsonWriter start_message() {
  JsonWriter json;
  json.open_object();
  json.key("jsonrpc").text("2.0");
  return json;
}

class Server {
 public:
  explicit Server(const Arguments& arguments) : workspace_(arguments) {}

  // Edits that have already arrived are all taken before anything is judged.
  int run() {
    while (!has_exited_) {
      if (!channel_.has_more()) publish_all();
      const std::optional<std::string> body = channel_.receive();
      if (!body) break;
      take(*body);
    }
    if (!has_exited_) publish_all();
    return is_shut_down_ ? kAllWell : kAnswerIsNo;
  }

 private:
  void send(JsonWriter& json) {
    json.close();
    channel_.send(trim_space(json.take()));
  }

  void send_error(Value id, ErrorCode code, std::string_view message) {
    JsonWriter json = start_message();
    kl_value_kind_of(id.handle) == KL_VALUE_ABSENT ? json.key("id").null() : json.key("id").value(id.handle);
    json.key("error").open_object();
    json.key("code").number(static_cast<int64_t>(code));
    json.key("message").text(message);
    json.close();
    send(json);
  }

  void take(const std::string& body) {
    kl_document* document = nullptr;
    if (!trim_space(body).starts_with('{') ||
        kl_document_read(body.data(), body.size(), KL_READ_SERVER_MODE | KL_READ_BORROW, nullptr, &document, nullptr) !=
            KL_OK) {
      return send_error({}, ErrorCode::NotJson,
                        "a message is one JSON object of at most 64 MiB, after its Content-Length");
    }
    const Object owner(document);
    const Value message = owner.value();
    const std::string_view method = message["method"].text();
    const bool has_id = kl_value_kind_of(message["id"].handle) != KL_VALUE_ABSENT;
    if (method.empty()) {
      const bool is_response =
          kl_value_kind_of(message["result"].handle) != KL_VALUE_ABSENT || message["error"].is_map();
      if (!is_response) send_error(message["id"], ErrorCode::InvalidRequest, "the message names no method");
    } else if (has_id) {
      answer(message["id"], method, message["params"]);
    } else if (method == "exit") {
      has_exited_ = true;
    } else if (is_initialized_ && !is_shut_down_) {
      notice(method, message["params"]);
    }
  }

  void answer(Value id, std::string_view method, Value params) {
    if (is_shut_down_) return send_error(id, ErrorCode::InvalidRequest, "the server was shut down");
    if (is_initialized_ == (method == "initialize")) {
      return is_initialized_ ? send_error(id, ErrorCode::InvalidRequest, "the server is initialized already")
                             : send_error(id, ErrorCode::NotInitialized, "send initialize first");
    }
    publish_all();
    JsonWriter json = start_message();
    json.key("id").value(id.handle);
    try {
      if (!write_result(json.key("result"), method, params))
        return send_error(id, ErrorCode::UnknownMethod, "this method is not offered");
    } catch (const std::runtime_error& error) {
      return send_error(id, ErrorCode::Failed, error.what());
    }
    send(json);
  }

  // False for an unknown method.
  bool write_result(JsonWriter& json, std::string_view method, Value params) {
    const OpenFile* file = file_of(params);
    if (method == "initialize") {
      initialize(json, params);
    } else if (method == "shutdown") {
      is_shut_down_ = true;
      json.null();
    } else if (method != "textDocument/completion" && method != "textDocument/hover" &&
               method != "textDocument/codeAction") {
      return false;
    } else if (file == nullptr || is_configuration(*file)) {
      json.null();
    } else if (method == "textDocument/codeAction") {
      write_fixes(json, workspace_, *file, file->buffer.span_of(params["range"]));
    } else {
      const auto write = method == "textDocument/hover" ? write_hover : write_completions;
      write(json, workspace_, *file, file->buffer.offset_of(params["position"]));
    }
    return true;
  }

  void initialize(JsonWriter& json, Value params) {
    is_initialized_ = true;
    can_watch_ = is_true(params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"]);
    for (const Value folder : params["workspaceFolders"].items()) workspace_.add_folder(path_of(folder["uri"].text()));
    if (!params["rootUri"].text().empty()) workspace_.add_folder(path_of(params["rootUri"].text()));
    for (const Value offered : params["capabilities"]["general"]["positionEncodings"].items()) {
      const auto* name = std::find(std::begin(kEncodingNames), std::end(kEncodingNames), offered.text());
      if (name == std::end(kEncodingNames)) continue;
      encoding_ = static_cast<Encoding>(name - kEncodingNames);
      break;
    }
    write_literal(
        json, concat(R"({"capabilities": {"positionEncoding": ")", kEncodingNames[static_cast<size_t>(encoding_)], R"(",
      "textDocumentSync": {"openClose": true, "change": 2, "save": true},
      "completionProvider": {}, "hoverProvider": true, "codeActionProvider": {"codeActionKinds": ["quickfix"]}},
      "serverInfo": {"name": "kubelith", "version": ")",
                     kl_version(), R"("}})"));
  }

  static void write_literal(JsonWriter& json, const std::string& literal) {
    kl_document* document = nullptr;
    kl_error* error = nullptr;
    check(kl_document_read(literal.data(), literal.size(), KL_READ_SERVER_MODE, nullptr, &document, &error), error);
    json.value(Object(document).value().handle);
  }

  void watch_files() {
    channel_.send(
        R"({"jsonrpc":"2.0","id":"watch","method":"client/registerCapability","params":{"registrations":[{"id":"files",)"
        R"("method":"workspace/didChangeWatchedFiles","registerOptions":{"watchers":[{"globPattern":"**/*.{yaml,yml,json,jsonl}"}]}}]}})");
  }

  OpenFile* file_of(Value params) {
    const auto found = files_.find(params["textDocument"]["uri"].text());
    return found != files_.end() ? &found->second : nullptr;
  }

  static bool is_configuration(const OpenFile& file) {
    return std::filesystem::path(file.path).filename() == kConfigurationName;
  }

  void notice(std::string_view method, Value params) {
    const Value document = params["textDocument"];
    const std::string uri(document["uri"].text());
    OpenFile* file = file_of(params);
    if (method == "initialized" && can_watch_) {
      watch_files();
    } else if (method == "textDocument/didOpen" && !uri.empty()) {
      files_.insert_or_assign(
          uri,
          OpenFile{
              uri, path_of(uri), {std::string(document["text"].text()), encoding_}, number_of(document["version"])});
    } else if (method == "textDocument/didChange" && file != nullptr) {
      for (const Value change : params["contentChanges"].items()) file->buffer.change(change);
      file->version = number_of(document["version"]);
      file->is_judged = false;
    } else if (method == "textDocument/didClose" && file != nullptr) {
      file->diagnostics.clear();
      publish(*file);
      files_.erase(uri);
    } else if (method == "textDocument/didSave") {
      notice_change(uri);
    } else if (method == "workspace/didChangeWatchedFiles") {
      for (const Value change : params["changes"].items()) notice_change(change["uri"].text());
    }
  }

  void notice_change(std::string_view uri) {
    if (!workspace_.notice_change(path_of(uri))) return;
    for (auto& [name, file] : files_) file.is_judged = false;
  }

  void publish_all() {
    for (auto& [uri, file] : files_) {
      if (std::exchange(file.is_judged, true)) continue;
      try {
        file.diagnostics = is_configuration(file) ? diagnose_configuration(file.path, file.buffer)
                                                  : diagnose(workspace_, file.path, file.buffer);
      } catch (const std::runtime_error& error) {
        // No diagnostics would say that all is well.
        file.diagnostics = {{file.buffer.line(0), true, "", concat("this file is not judged: ", error.what())}};
      }
      publish(file);
    }
  }

  void publish(const OpenFile& file) {
    JsonWriter json = start_message();
    json.key("method").text("textDocument/publishDiagnostics");
    json.key("params").open_object();
    json.key("uri").text(file.uri);
    json.key("version").number(file.version);
    json.key("diagnostics").open_list();
    for (const Diagnostic& diagnostic : file.diagnostics) write_diagnostic(json, file.buffer, diagnostic);
    json.close();
    json.close();
    send(json);
  }

  Channel channel_;
  Workspace workspace_;
  std::map<std::string, OpenFile, std::less<>> files_;
  Encoding encoding_ = Encoding::Utf16;
  bool can_watch_ = false;
  bool is_initialized_ = false;
  bool is_shut_down_ = false;
  bool has_exited_ = false;
};

int serve_editor(const Arguments& arguments) {
  if (!arguments.operands().empty()) throw Failure("lsp takes no path; an editor starts it, and sends it the files");
  return Server(arguments).run();
}

constexpr Flag kStdioFlag{"stdio", "", "What it does anyway; some editors pass this"};
constexpr auto kEditorFlags = with_sending_flags(&kStdioFlag);

}  // namespace
}  // namespace kubelith::cli::lsp

constexpr kubelith::cli::Command kubelith::cli::kLspCommand{
    .name = "lsp",
    .operands = "",
    .summary = "Serve an editor: findings as you type, completion, hover and quick fixes",
    .details =
        "It speaks the Language Server Protocol on standard input and output. Each file is judged with the\n"
        "nearest .kubelith.yaml and with these flags, and always past the fields that cannot be decoded.\n",
    .flags = lsp::kEditorFlags,
    .run = lsp::serve_editor,
};
