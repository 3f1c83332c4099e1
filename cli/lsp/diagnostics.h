// The findings of an open file, also while its text is half written.
#pragma once

#include "cli/lsp/buffer.h"
#include "cli/lsp/workspace.h"

namespace kubelith::cli::lsp {

struct Diagnostic {
  Span span;
  bool is_error;
  std::string rule;
  std::string message;
};

// Each document that cannot be read has one for that, and those of what can be made of it. Throws as Workspace does.
std::vector<Diagnostic> diagnose(Workspace& workspace, const std::string& path, const Buffer& buffer);
// For the text of a .kubelith.yaml.
std::vector<Diagnostic> diagnose_configuration(const std::string& path, const Buffer& buffer);

void write_diagnostic(JsonWriter& json, const Buffer& buffer, const Diagnostic& diagnostic);

}  // namespace kubelith::cli::lsp
