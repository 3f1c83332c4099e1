// Completion, hover and quick fixes. Each writes the result of its request, and throws as Workspace does.
#pragma once

#include "cli/lsp/diagnostics.h"

namespace kubelith::cli::lsp {

struct OpenFile {
  std::string uri;
  std::string path;
  Buffer buffer;
  int64_t version = 0;
  bool is_judged = false;  // whether the client has the diagnostics of this text
  std::vector<Diagnostic> diagnostics;
};

void write_completions(JsonWriter& json, Workspace& workspace, const OpenFile& file, size_t offset);
void write_hover(JsonWriter& json, Workspace& workspace, const OpenFile& file, size_t offset);
// For the diagnostics on the lines of `span`.
void write_fixes(JsonWriter& json, Workspace& workspace, const OpenFile& file, Span span);

}  // namespace kubelith::cli::lsp
