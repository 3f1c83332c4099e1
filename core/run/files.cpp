#include "core/run/files.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/run/threads.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith::run {
namespace {

using system::FileType;

constexpr size_t kFoldersPerThread = 32;

bool is_data_file(std::string_view name) {
  const std::string extension = extension_of(name);
  return extension == ".yaml" || extension == ".yml" || extension == ".json" || extension == ".jsonl" ||
         name.ends_with("/Kustomization");
}

// A file, a link, or a folder and what is in it.
struct FolderEntry {
  std::string path;
  FileType type = FileType::Other;
  std::string problem;
  system::FileIdentity identity;
  std::vector<FolderEntry> children;  // in order of name
};

// What the paths of a folder's files start with.
std::string prefix_for(const std::string& folder) {
  return folder == "." ? "" : folder.ends_with('/') ? folder : folder + '/';
}

void list_folder(FolderEntry& folder, const PathFilter& is_excluded) {
  const std::string prefix = prefix_for(folder.path);
  try {
    folder.identity = system::list_folder(folder.path, [&](std::string_view name, FileType type) {
      if (name == ".git" || name == "node_modules") return;
      std::string path = concat(prefix, name);
      if (!is_excluded || !is_excluded(path)) folder.children.push_back({std::move(path), type});
    });
  } catch (const std::system_error& error) {
    folder.problem = error.code().message();
  }
  std::sort(folder.children.begin(), folder.children.end(),
            [](const FolderEntry& a, const FolderEntry& b) { return a.path < b.path; });
}

// A level at a time, so that threads can share the work. It follows no link, so it meets no loop.
// Returns how many entries are not folders.
size_t list_tree(FolderEntry& root, const PathFilter& is_excluded, size_t threads) {
  size_t leaves = 0;
  for (std::vector<FolderEntry*> level = {&root}; !level.empty();) {
    for_each_index(level.size(), std::min(threads, 1 + level.size() / kFoldersPerThread),
                   [&](size_t i) { list_folder(*level[i], is_excluded); });
    for (FolderEntry* folder : std::exchange(level, {})) {
      for (FolderEntry& child : folder->children) {
        child.type == FileType::Folder ? level.push_back(&child) : void(++leaves);
      }
    }
  }
  return leaves;
}

class Walker {
 public:
  Walker(const PathFilter& is_excluded, size_t threads) : is_excluded_(is_excluded), threads_(threads) {}

  void add_named(const std::string& path) {
    if (path != "-" && system::has_type(path, FileType::Folder)) {
      add_tree({path});
      for (Input& file : files) file.root_size = std::min(prefix_for(path).size(), file.path.size());
    } else if (path == "-" || !is_excluded_ || !is_excluded_(path)) {
      files.push_back({.path = path, .is_named = true, .root_size = path.rfind('/') + 1});
    }
  }

  std::vector<Input> files;

 private:
  void add_tree(FolderEntry root) {
    const size_t leaves = list_tree(root, is_excluded_, threads_);
    if (files.empty()) files.reserve(leaves);
    add_folder(root);
  }

  void add_folder(FolderEntry& folder) {
    if (!folder.problem.empty()) {
      files.push_back({folder.path, false, folder.problem});
    } else if (entered_.insert(folder.identity).second) {
      for (FolderEntry& child : folder.children) child.type == FileType::Folder ? add_folder(child) : add_other(child);
    }
  }

  void add_other(FolderEntry& node) {
    const auto status = node.type == FileType::Regular ? std::nullopt : system::status_of(node.path);
    // A broken link is listed, so that opening it says what is wrong. Pipes and devices are not.
    if (status && status->type != FileType::Regular) {
      if (status->type == FileType::Folder && !entered_.contains(status->identity)) add_tree({node.path});
    } else if (is_data_file(node.path)) {
      files.push_back({std::move(node.path)});
    }
  }

  const PathFilter& is_excluded_;
  size_t threads_;
  std::set<system::FileIdentity> entered_;
};

}  // namespace

std::shared_ptr<const Contents> Input::open(const MappingObserver& observer) {
  if (kept || document || !problem.empty()) return kept;
  try {
    auto contents = std::make_shared<const Contents>(path, observer);
    if (contents->is_pipe()) kept = contents;
    return contents;
  } catch (const std::system_error& error) {
    problem = error.code().message();
  } catch (const std::runtime_error& error) {
    problem = error.what();
  }
  return nullptr;
}

std::vector<Input> find_files(const std::string& path, const PathFilter& is_excluded, size_t threads) {
  Walker walker(is_excluded, threads);
  walker.add_named(system::with_forward_slashes(path));
  return std::move(walker.files);
}

bool matches_glob(std::string_view pattern, const std::string& path) {
  while (pattern.starts_with("./") || pattern.starts_with("**/")) pattern.remove_prefix(pattern.find('/') + 1);
  if (pattern.ends_with('/')) pattern.remove_suffix(1);
  // `**/` stands for any number of folders, none included.
  if (const size_t any = pattern.find("/**/"); any != std::string_view::npos) {
    for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (matches_glob(pattern.substr(0, any), path.substr(0, slash)))
        return matches_glob(pattern.substr(any + 4), path.substr(slash + 1));
    }
    return false;
  }
  for (size_t start = 0;; ++start) {
    if (matches_path_start(pattern, std::string_view(path).substr(start))) return true;
    start = path.find('/', start);
    if (start == std::string::npos) return false;
  }
}

std::string extension_of(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? "" : ascii_lower(path.substr(dot));
}

}  // namespace kubelith::run
