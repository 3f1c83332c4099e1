#include "core/pipeline/schema_files.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "core/codec/reader.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCrdKind = "CustomResourceDefinition";

bool is_manifest(const fs::directory_entry& entry) {
  const std::string extension = ascii_lower(system::to_text(entry.path().extension()));
  return (extension == ".json" || extension == ".jsonl" || extension == ".yaml" || extension == ".yml") &&
         entry.is_regular_file();
}

}  // namespace

std::string read_file(const std::string& path) {
  try {
    const system::File file(path);
    std::string text;
    // One byte more shows where the file ends. A pipe has no size to ask for.
    size_t room = static_cast<size_t>(std::min<uint64_t>(file.status().size, kMaxDocumentBytes / 2)) + 1;
    size_t size = 0;
    for (; size == text.size(); room = std::max(size, size_t{16} << 10)) {
      text.resize(size + room);
      size += file.read(text.data() + size, room);
    }
    text.resize(size);
    return text;
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::not_enough_memory) throw std::bad_alloc();
    throw std::system_error(error.code(), concat("cannot read ", quote(path)));
  }
}

std::vector<std::string> manifests_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(system::to_path(folder))) {
    if (is_manifest(entry)) files.push_back(system::to_text(entry.path()));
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
  if (!system::has_type(path, system::FileType::Folder)) return add_schema_text(options, path, read_file(path));
  for (const std::string& file : manifests_in(path)) {
    std::string text = read_file(file);
    // A chart's folder also holds templates and other files that cannot be read, and are no CRDs. UTF-16 has NULs.
    const bool may_define = text.find(kCrdKind) != std::string::npos || text.find('\0') != std::string::npos;
    if (may_define) add_schema_text(options, file, std::move(text));
  }
}

}  // namespace kubelith
