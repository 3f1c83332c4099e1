#include "cli/lsp/server.h"

#include "cli/lsp/assistance.h"
#include "core/base/percent.h"
#include "core/base/text.h"
#include "core/system/paths.h"

namespace kubelith::cli::lsp {
namespace {

enum class ErrorCode : int32_t {
  NotJson = -32700,
  InvalidRequest = -32600,
  UnknownMethod = -32601,
  InvalidParams = -32602,
  NotInitialized = -32002,
  Failed = -32803,
};

constexpr std::string_view kEncodingNames[] = {"utf-8", "utf-16", "utf-32"};

// A file that has no path, as one that was never saved, counts as being in the working folder.
std::string path_of(std::string_view uri) {
  if (!uri.starts_with("file:")) return system::to_text(whole_path("untitled.yaml"));
  uri.remove_prefix(std::min(uri.size(), uri.starts_with("file://") ? uri.find('/', 7) : 5));
  return system::to_text(whole_path(system::from_uri_path(percent_decoded(uri))));
}

bool is_true(Value value) {
  int result = 0;
  return kl_value_bool(value.handle, &result) == KL_OK && result != 0;
}

bool is_id(Value value) {
  int64_t number = 0;
  return kl_value_kind_of(value.handle) == KL_VALUE_STRING || kl_value_int(value.handle, &number) == KL_OK;
}

bool is_position(Value value) {
  int64_t number = 0;
  return kl_value_int(value["line"].handle, &number) == KL_OK &&
         kl_value_int(value["character"].handle, &number) == KL_OK;
}

// An editor asks for other kinds of action, such as on saving, and may apply whatever it gets.
bool wants_quick_fixes(Value context) {
  const std::vector<Value> kinds = context["only"].items();
  const auto covers_them = [](Value kind) { return kind.text().empty() || kind.text() == "quickfix"; };
  return kinds.empty() || std::any_of(kinds.begin(), kinds.end(), covers_them);
}

// Of the requests that are about a place in a file.
bool lacks_its_place(std::string_view method, Value params) {
  if (method == "textDocument/codeAction")
    return !is_position(params["range"]["start"]) || !is_position(params["range"]["end"]);
  return (method == "textDocument/completion" || method == "textDocument/hover") && !is_position(params["position"]);
}

JsonWriter start_message() {
  JsonWriter json;
  json.open_object();
  json.key("jsonrpc").text("2.0");
  return json;
}

class Server {
 public:
  Server(const Arguments& arguments, Port& port) : channel_(port), workspace_(arguments) {}

  // Edits that have already arrived are all taken before anything is judged.
  int run() {
    while (!has_exited_) {
      if (!channel_.has_more()) publish_all();
      const std::optional<Received> message = channel_.receive();
      if (!message) break;
      message->problem.empty() ? take(message->body) : refuse_unread(message->problem);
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
    is_id(id) ? json.key("id").value(id.handle) : json.key("id").null();
    json.key("error").open_object();
    json.key("code").number(static_cast<int64_t>(code));
    json.key("message").text(message);
    json.close();
    send(json);
  }

  // It may have been an edit, after which the text here is no longer the editor's, so the user is told too.
  void refuse_unread(std::string_view problem) {
    send_error({}, ErrorCode::NotJson, problem);
    JsonWriter json = start_message();
    json.key("method").text("window/showMessage");
    json.key("params").open_object();
    json.key("type").number(1);
    json.key("message").text(concat("kubelith has passed over a message from the editor: ", problem));
    json.close();
    send(json);
  }

  void take(const std::string& body) {
    kl_document* document = nullptr;
    const bool looks_like_json = trim_space(body).starts_with('{') || trim_space(body).starts_with('[');
    if (!looks_like_json || kl_document_read(body.data(), body.size(), KL_READ_SERVER_MODE | KL_READ_BORROW, nullptr,
                                             &document, nullptr) != KL_OK) {
      return send_error({}, ErrorCode::NotJson, "a message is one JSON object");
    }
    const Object owner(document);
    const Value message = owner.value();
    const std::string_view method = message["method"].text();
    const bool has_id = message["id"].is_set();
    if (method.empty()) {
      const bool is_response = message["result"].is_set() || message["error"].is_map();
      if (!is_response) send_error(message["id"], ErrorCode::InvalidRequest, "the message names no method");
    } else if (has_id && !is_id(message["id"])) {
      send_error({}, ErrorCode::InvalidRequest, "an id is an integer or a string");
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
    if (lacks_its_place(method, params))
      return send_error(id, ErrorCode::InvalidParams, "a position has a line and a character");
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
    } else if (file == nullptr || is_configuration(*file) || !wants_quick_fixes(params["context"])) {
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
    if (!params["rootPath"].text().empty()) workspace_.add_folder(params["rootPath"].text());
    // The list of kinds is valid only towards a client that knows of kinds.
    const bool knows_kinds = params["capabilities"]["textDocument"]["codeAction"]["codeActionLiteralSupport"].is_map();
    for (const Value offered : params["capabilities"]["general"]["positionEncodings"].items()) {
      const auto* name = std::find(std::begin(kEncodingNames), std::end(kEncodingNames), offered.text());
      if (name == std::end(kEncodingNames)) continue;
      encoding_ = static_cast<Encoding>(name - kEncodingNames);
      break;
    }
    write_literal(
        json, concat(R"({"capabilities": {"positionEncoding": ")", kEncodingNames[static_cast<size_t>(encoding_)], R"(",
      "textDocumentSync": {"openClose": true, "change": 2, "save": true},
      "completionProvider": {}, "hoverProvider": true, "codeActionProvider": )",
                     knows_kinds ? R"({"codeActionKinds": ["quickfix"]})" : "true", R"(,
      "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}},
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
              uri, path_of(uri), {std::string(document["text"].text()), encoding_}, document["version"].integer()});
    } else if (method == "textDocument/didChange" && file != nullptr) {
      for (const Value change : params["contentChanges"].items()) file->buffer.change(change);
      file->version = document["version"].integer();
      file->is_judged = false;
    } else if (method == "textDocument/didClose" && file != nullptr) {
      file->diagnostics.clear();
      publish(*file);
      files_.erase(uri);
    } else if (method == "textDocument/didSave") {
      notice_change(uri);
    } else if (method == "workspace/didChangeWatchedFiles") {
      for (const Value change : params["changes"].items()) notice_change(change["uri"].text());
    } else if (method == "workspace/didChangeWorkspaceFolders") {
      for (const Value folder : params["event"]["removed"].items())
        workspace_.remove_folder(path_of(folder["uri"].text()));
      for (const Value folder : params["event"]["added"].items()) workspace_.add_folder(path_of(folder["uri"].text()));
      judge_all_anew();
    }
  }

  void notice_change(std::string_view uri) {
    if (workspace_.notice_change(path_of(uri))) judge_all_anew();
  }

  void judge_all_anew() {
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

}  // namespace

int serve(const Arguments& arguments, Port& port) { return Server(arguments, port).run(); }

}  // namespace kubelith::cli::lsp
