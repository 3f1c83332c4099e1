// What a run is given: texts, documents, and the files that paths name.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/run/contents.h"

namespace kubelith::run {

struct Input {
  std::string path;         // or what the caller named a text or document
  bool is_named = false;    // outright, not found in a folder
  std::string problem;      // why it cannot be opened
  std::string skip_reason;  // why it is not judged
  std::shared_ptr<const Contents> kept;
  bool is_one_piece = false;
  size_t root_size = 0;  // how much of `path` is the folder that was named, or the file's own if it was named itself
  size_t operand = 0;    // which of the paths, texts and documents that were given it came from
  // For one that was read already.
  std::shared_ptr<const Document> document;
  std::span<const Object> objects;

  bool is_found = false;  // as an operand: it is a file that a search has given already

  std::string_view relative_path() const { return std::string_view(path).substr(root_size); }
  // The contents, or null: for a document, or once `problem` is set.
  std::shared_ptr<const Contents> open(const MappingObserver& observer);
};

using PathFilter = std::function<bool(const std::string&)>;

// A file, or the JSON and YAML files in a folder in order of their names. "-" is standard input.
// Links are followed, and no folder is entered twice.
std::vector<Input> find_files(const std::string& path, const PathFilter& is_excluded = nullptr, size_t threads = 1);

// As in .gitignore: a pattern matches a whole name, or run of names, anywhere in the path.
bool matches_glob(std::string_view pattern, const std::string& path);

// In lower case, with its dot.
std::string extension_of(std::string_view path);

}  // namespace kubelith::run
