// The files that paths name, and their bytes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/finding.h"

namespace kubelith::cli {

// A small file is read, a large one mapped, and a long pipe set aside in a temporary file and mapped.
class Contents {
 public:
  // "-" is standard input. Throws std::system_error.
  explicit Contents(const std::string& path);
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;

  std::string_view bytes() const { return bytes_; }
  // If a document is over the limit on size, bytes() ends before it.
  const std::optional<Finding>& oversized() const { return oversized_; }
  bool is_pipe() const { return is_pipe_; }
  bool is_mapped() const { return mapping_ != nullptr; }

  struct Survey {
    bool has_word;
    bool is_one_piece;
  };
  // One pass on all threads, which spares a long list a second one to look for its end.
  Survey survey(std::string_view word, size_t threads) const;
  // Gives back the memory of a part that has been dealt with, and of what came just before it. It can still be read.
  void release_up_to(std::string_view part) const;

 private:
  struct Unmapper {
    size_t size;
    void operator()(char* memory) const;
  };

  void load(int descriptor);
  void map(int descriptor, size_t size);
  void drain(int descriptor);

  std::string_view bytes_;
  std::string memory_;
  std::unique_ptr<char, Unmapper> mapping_;
  std::optional<Finding> oversized_;
  bool is_pipe_ = false;
};

struct InputFile {
  std::string path;
  bool is_named = false;    // outright, not found in a folder
  std::string problem;      // why it cannot be opened
  std::string skip_reason;  // why it is not judged
  std::shared_ptr<const Contents> kept;
  bool is_one_piece = false;

  // The contents, or null once `problem` is set.
  std::shared_ptr<const Contents> open();
};

// Named paths in the order given, and the JSON and YAML files in each folder in order of their names.
// Links are followed, and no folder is entered twice from one path.
std::vector<InputFile> find_files(std::span<const std::string_view> paths,
                                  const std::function<bool(const std::string&)>& is_excluded = nullptr,
                                  size_t threads = 1);

// As in .gitignore: a pattern matches a whole name, or run of names, anywhere in the path.
bool matches_glob(std::string_view pattern, const std::string& path);

// In lower case, with its dot.
std::string extension_of(std::string_view path);

}  // namespace kubelith::cli
