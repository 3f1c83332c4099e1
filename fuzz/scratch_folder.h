// A repository of its own for a fuzz target that reads files.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "core/base/text.h"

namespace kubelith::fuzz {

struct File {
  std::string_view path;
  std::string_view text;
};

// An input holds files with a NUL between them, each its path on a line and then its text.
inline std::vector<File> files_in(std::string_view input) {
  std::vector<File> files;
  for (const std::string_view file : split(input, '\0')) {
    const std::string_view path = file.substr(0, file.find('\n'));
    files.push_back({path, file.substr(std::min(path.size() + 1, file.size()))});
  }
  return files;
}

// One that cannot lead out of the folder.
inline bool is_plain_path(std::string_view path) {
  const auto is_plain = [](char c) {
    return is_ascii_letter(c) || is_ascii_digit(c) || c == '/' || c == '.' || c == '-' || c == '_';
  };
  return !path.starts_with('/') && path.find("..") == std::string_view::npos &&
         std::all_of(path.begin(), path.end(), is_plain);
}

inline void write_file(const std::filesystem::path& folder, const File& file) {
  if (!is_plain_path(file.path)) return;
  std::error_code ignored;
  std::filesystem::create_directories((folder / file.path).parent_path(), ignored);
  std::ofstream(folder / file.path, std::ios::binary) << file.text;
}

class ScratchFolder {
 public:
  // Emptied of what the last input left.
  static const std::filesystem::path& fresh() {
    static const ScratchFolder folder;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path_)) std::filesystem::remove_all(entry);
    std::filesystem::create_directory(folder.path_ / ".git");
    return folder.path_;
  }

  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

 private:
  ScratchFolder()
      : path_(std::filesystem::temp_directory_path() / ("kubelith-fuzz-" + std::to_string(std::random_device()()))) {
    std::filesystem::create_directory(path_);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path path_;
};

}  // namespace kubelith::fuzz
