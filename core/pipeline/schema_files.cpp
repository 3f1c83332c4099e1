#include "core/pipeline/schema_files.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "core/codec/reader.h"

namespace kubelith {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCrdKind = "CustomResourceDefinition";

bool is_manifest(const fs::directory_entry& entry) {
  const std::string extension = ascii_lower(entry.path().extension().native());
  return (extension == ".json" || extension == ".jsonl" || extension == ".yaml" || extension == ".yml") &&
         entry.is_regular_file();
}

}  // namespace

std::string read_file(const std::string& path) {
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  std::string text;
  // A pipe has no size to ask for.
  for (size_t size = 0; file != nullptr && std::ferror(file.get()) == 0;) {
    text.resize(size + std::max(size, size_t{16} << 10));
    size += std::fread(text.data() + size, 1, text.size() - size, file.get());
    if (std::feof(file.get()) == 0) continue;
    text.resize(size);
    return text;
  }
  const int cause = errno;
  if (cause == ENOMEM) throw std::bad_alloc();
  throw std::system_error(cause, std::generic_category(), concat("cannot read ", quote(path)));
}

std::vector<std::string> manifests_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (is_manifest(entry)) files.push_back(entry.path().native());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void add_schemas(ValidatorOptions& options, std::string_view name, const std::shared_ptr<const Document>& document,
                 std::span<const Object> objects, bool is_input) {
  const SchemaSource::Origin origin = is_input ? SchemaSource::Origin::Input : SchemaSource::Origin::Given;
  for (const Object& object : objects) {
    if (object.kind == kCrdKind) options.schemas.push_back({std::string(name), document, &object, origin});
  }
}

void read_documents(std::string_view name, std::string text, const DocumentVisitor& visit) {
  const auto owner = std::make_shared<const std::string>(std::move(text));
  try {
    Reader reader(*owner, owner, InputMode::Kubectl);
    while (const std::shared_ptr<const Document> document = reader.next()) visit(document);
  } catch (const ReadError& error) {
    throw ReadError(error.rule, error.position,
                    concat(name, ':', error.position.line, ':', error.position.column, ": ", error.what()));
  }
}

void add_schema_text(ValidatorOptions& options, std::string_view name, std::string text) {
  read_documents(name, std::move(text), [&](const std::shared_ptr<const Document>& document) {
    add_schemas(options, name, document, document->objects, false);
  });
}

void add_schema_path(ValidatorOptions& options, const std::string& path) {
  if (!fs::is_directory(path)) return add_schema_text(options, path, read_file(path));
  for (const std::string& file : manifests_in(path)) {
    std::string text = read_file(file);
    // A chart's folder also holds templates and other files that cannot be read, and are no CRDs. UTF-16 has NULs.
    const bool may_define = text.find(kCrdKind) != std::string::npos || text.find('\0') != std::string::npos;
    if (may_define) add_schema_text(options, file, std::move(text));
  }
}

}  // namespace kubelith
