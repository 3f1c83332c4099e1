#include "cli/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <set>
#include <system_error>
#include <utility>

#include "cli/library.h"
#include "cli/threads.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr size_t kLargestReadFile = 256 << 10;
constexpr size_t kLargestPipeInMemory = 8 << 20;
// Just past the largest document, so that an endless one is refused before it fills the disk.
constexpr size_t kFirstLookAtPipe = (size_t{2} << 30) + kLargestPipeInMemory;
constexpr size_t kFoldersPerThread = 32;
constexpr size_t kStep = 2 << 20;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

// Less than `size` only at the end of the input.
size_t read_fully(int descriptor, char* buffer, size_t size) {
  size_t filled = 0;
  while (filled < size) {
    const ssize_t count = read(descriptor, buffer + filled, size - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) filled += count;
  }
  return filled;
}

bool is_data_file(std::string_view name) {
  const std::string extension = extension_of(name);
  return extension == ".yaml" || extension == ".yml" || extension == ".json" || extension == ".jsonl" ||
         name.ends_with("/Kustomization");
}

using PathFilter = std::function<bool(const std::string&)>;

// A file, a link, or a folder and what is in it.
struct Node {
  std::string path;
  unsigned char type = DT_UNKNOWN;
  std::string problem;
  std::pair<dev_t, ino_t> identity;
  std::vector<Node> children;  // in order of name
};

void list_folder(Node& folder, const PathFilter& is_excluded) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.path.c_str()), closedir);
  struct stat status {};
  if (!listing || fstat(dirfd(listing.get()), &status) != 0) {
    folder.problem = std::generic_category().message(errno);
    return;
  }
  folder.identity = {status.st_dev, status.st_ino};
  const std::string prefix = folder.path == "." ? "" : folder.path.ends_with('/') ? folder.path : folder.path + '/';
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || name == ".git" || name == "node_modules") continue;
    std::string path = concat(prefix, name);
    if (!is_excluded || !is_excluded(path)) folder.children.push_back({std::move(path), entry->d_type});
  }
  std::sort(folder.children.begin(), folder.children.end(),
            [](const Node& a, const Node& b) { return a.path < b.path; });
}

// A level at a time, so that threads can share the work. It follows no link, so it meets no loop.
void list_tree(Node& root, const PathFilter& is_excluded, size_t threads) {
  for (std::vector<Node*> level = {&root}; !level.empty();) {
    for_each_index(level.size(), std::min(threads, 1 + level.size() / kFoldersPerThread),
                   [&](size_t i) { list_folder(*level[i], is_excluded); });
    for (Node* folder : std::exchange(level, {})) {
      for (Node& child : folder->children) {
        if (child.type == DT_DIR) level.push_back(&child);
      }
    }
  }
}

class Walker {
 public:
  Walker(const PathFilter& is_excluded, size_t threads) : is_excluded_(is_excluded), threads_(threads) {}

  void add_named(const std::string& path) {
    struct stat status {};
    entered_.clear();
    if (path != "-" && stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
      add_tree({path});
    } else if (path == "-" || !is_excluded_ || !is_excluded_(path)) {
      files.push_back({path, true});
    }
  }

  std::vector<InputFile> files;

 private:
  void add_tree(Node root) {
    list_tree(root, is_excluded_, threads_);
    add_folder(root);
  }

  void add_folder(Node& folder) {
    if (!folder.problem.empty()) {
      files.push_back({folder.path, false, folder.problem});
    } else if (entered_.insert(folder.identity).second) {
      for (Node& child : folder.children) child.type == DT_DIR ? add_folder(child) : add_other(child);
    }
  }

  void add_other(Node& node) {
    struct stat status {};
    // A broken link is listed, so that opening it says what is wrong. Pipes and devices are not.
    if (node.type != DT_REG && stat(node.path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
      if (S_ISDIR(status.st_mode) && !entered_.contains({status.st_dev, status.st_ino})) add_tree({node.path});
    } else if (is_data_file(node.path)) {
      files.push_back({std::move(node.path)});
    }
  }

  const PathFilter& is_excluded_;
  size_t threads_;
  std::set<std::pair<dev_t, ino_t>> entered_;
};

}  // namespace

Contents::Contents(const std::string& path) {
  if (path == "-") {
    // A file behind standard input is mapped like any other, unless part of it has been read already.
    lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 ? load(STDIN_FILENO) : drain(STDIN_FILENO);
    is_pipe_ = true;
    return;
  }
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_errno();
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* open) { close(*open); });
  load(descriptor);
}

void Contents::Unmapper::operator()(char* memory) const { munmap(memory, size); }

void Contents::load(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_errno();
  is_pipe_ = !S_ISREG(status.st_mode);
  const auto size = static_cast<size_t>(status.st_size);
  if (is_pipe_) return drain(descriptor);
  if (size > kLargestReadFile) return map(descriptor, size);
  memory_.resize(size);
  bytes_ = {memory_.data(), read_fully(descriptor, memory_.data(), size)};
}

void Contents::map(int descriptor, size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (memory == MAP_FAILED) throw_errno();
  mapping_ = {static_cast<char*>(memory), Unmapper{size}};
  bytes_ = {mapping_.get(), size};
  const auto release = [](const void* self, kl_str part) {
    static_cast<const Contents*>(self)->release_up_to(view(part));
  };
  kl_error* error = nullptr;
  oversized_ = check_input(kl_stream_check_size(bytes_.data(), &size, release, this, &error), error);
  bytes_ = bytes_.substr(0, size);
}

// A pipe is held whole because a CRD at its end applies to the objects at its start.
void Contents::drain(int descriptor) {
  std::unique_ptr<FILE, int (*)(FILE*)> spool(nullptr, std::fclose);
  size_t spooled = 0;
  size_t filled = 0;
  size_t next_look = kFirstLookAtPipe;
  for (bool has_ended = false; !has_ended;) {
    if (filled == memory_.size()) memory_.resize(std::max<size_t>(filled * 2, 16 << 10));
    filled += read_fully(descriptor, memory_.data() + filled, memory_.size() - filled);
    has_ended = filled < memory_.size();
    // Where no temporary file can be made, as in a container that is read-only, the pipe stays in memory.
    if (!spool && filled == kLargestPipeInMemory) spool.reset(std::tmpfile());
    if (!spool) continue;
    if (std::fwrite(memory_.data(), 1, filled, spool.get()) != filled || std::fflush(spool.get()) != 0) throw_errno();
    spooled += std::exchange(filled, 0);
    if (spooled < next_look) continue;
    map(fileno(spool.get()), spooled);
    if (oversized_) return;
    next_look *= 2;
  }
  bytes_ = {memory_.data(), filled};
  if (!spool) return;
  std::string().swap(memory_);
  map(fileno(spool.get()), spooled);
}

Contents::Survey Contents::survey(std::string_view word, size_t threads) const {
  std::atomic<bool> is_found = false;
  std::atomic<bool> may_be_cut = !is_mapped();
  for_each_index((bytes_.size() + kStep - 1) / kStep, threads, [&](size_t step) {
    if (is_found) return;
    const std::string_view part = bytes_.substr(step * kStep, kStep + word.size());
    if (memmem(part.data(), part.size(), word.data(), word.size()) != nullptr) is_found = true;
    if (!may_be_cut && kl_stream_may_hold_cut(part.data(), part.size()) != 0) may_be_cut = true;
    release_up_to(part);
  });
  return {is_found, !is_found && !may_be_cut};
}

void Contents::release_up_to(std::string_view part) const {
  if (!mapping_) return;
  // Whole steps, so that many small parts cost few calls.
  const size_t begin = (part.data() - bytes_.data()) / kStep * kStep;
  const size_t end = (part.data() + part.size() - bytes_.data()) / kStep * kStep;
  if (begin < end) madvise(mapping_.get() + begin, end - begin, MADV_DONTNEED);
}

std::shared_ptr<const Contents> InputFile::open() {
  if (kept || !problem.empty()) return kept;
  try {
    auto contents = std::make_shared<const Contents>(path);
    if (contents->is_pipe()) kept = contents;
    return contents;
  } catch (const std::system_error& error) {
    problem = error.code().message();
    return nullptr;
  }
}

std::vector<InputFile> find_files(std::span<const std::string_view> paths,
                                  const std::function<bool(const std::string&)>& is_excluded, size_t threads) {
  Walker walker(is_excluded, threads);
  for (const std::string_view path : paths) walker.add_named(std::string(path));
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
  const std::string glob(pattern);
  for (size_t start = 0;; ++start) {
    if (fnmatch(glob.c_str(), path.c_str() + start, FNM_PATHNAME | FNM_LEADING_DIR) == 0) return true;
    start = path.find('/', start);
    if (start == std::string::npos) return false;
  }
}

std::string extension_of(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  return dot == std::string_view::npos || path[dot] == '/' ? "" : ascii_lower(path.substr(dot));
}

}  // namespace kubelith::cli
