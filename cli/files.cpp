#include "cli/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <set>
#include <system_error>
#include <utility>

#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr size_t kLargestReadFile = 256 << 10;
constexpr size_t kLargestPipeInMemory = 8 << 20;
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

class Walker {
 public:
  explicit Walker(const std::function<bool(const std::string&)>& is_excluded) : is_excluded_(is_excluded) {}

  void add_named(const std::string& path) {
    struct stat status {};
    entered_.clear();
    if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
      if (path == "-" || !excludes(path)) files.push_back({path, true});
    } else {
      enter(path, status);
    }
  }

  std::vector<InputFile> files;

 private:
  bool excludes(const std::string& path) const { return is_excluded_ && is_excluded_(path); }

  void enter(const std::string& folder, const struct stat& status) {
    if (!entered_.emplace(status.st_dev, status.st_ino).second) return;
    DIR* listing = opendir(folder.c_str());
    if (listing == nullptr) {
      files.push_back({folder, false, std::strerror(errno)});
      return;
    }
    std::vector<std::pair<std::string, bool>> entries;
    while (const dirent* entry = readdir(listing)) entries.emplace_back(entry->d_name, entry->d_type == DT_REG);
    closedir(listing);
    std::sort(entries.begin(), entries.end());
    const std::string prefix = folder == "." ? "" : folder.ends_with('/') ? folder : folder + '/';
    for (const auto& [name, is_regular] : entries) {
      if (name != "." && name != ".." && name != ".git" && name != "node_modules") add_entry(prefix + name, is_regular);
    }
  }

  void add_entry(std::string path, bool is_regular) {
    if (excludes(path)) return;
    struct stat status {};
    // A broken link is listed, so that opening it says what is wrong. Pipes and devices are not.
    if (!is_regular && stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
      if (S_ISDIR(status.st_mode)) enter(path, status);
    } else if (is_data_file(path)) {
      files.push_back({std::move(path)});
    }
  }

  const std::function<bool(const std::string&)>& is_excluded_;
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

Contents::~Contents() {
  if (is_mapped_) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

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
  const void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (memory == MAP_FAILED) throw_errno();
  bytes_ = {static_cast<const char*>(memory), size};
  is_mapped_ = true;
}

// A pipe is held whole because a CRD at its end applies to the objects at its start.
void Contents::drain(int descriptor) {
  std::unique_ptr<FILE, int (*)(FILE*)> spool(nullptr, std::fclose);
  size_t spooled = 0;
  size_t filled = 0;
  for (bool has_ended = false; !has_ended;) {
    if (filled == memory_.size()) memory_.resize(std::max<size_t>(filled * 2, 16 << 10));
    filled += read_fully(descriptor, memory_.data() + filled, memory_.size() - filled);
    has_ended = filled < memory_.size();
    // Where no temporary file can be made, as in a container that is read-only, the pipe stays in memory.
    if (!spool && filled == kLargestPipeInMemory) spool.reset(std::tmpfile());
    if (!spool) continue;
    if (std::fwrite(memory_.data(), 1, filled, spool.get()) != filled || std::fflush(spool.get()) != 0) throw_errno();
    spooled += std::exchange(filled, 0);
  }
  bytes_ = {memory_.data(), filled};
  if (!spool) return;
  std::string().swap(memory_);
  map(fileno(spool.get()), spooled);
}

bool Contents::contains(std::string_view word) const {
  for (size_t at = 0; at < bytes_.size(); at += kStep) {
    const std::string_view part = bytes_.substr(at, kStep + word.size());
    const bool found = memmem(part.data(), part.size(), word.data(), word.size()) != nullptr;
    release_up_to(part);
    if (found) return true;
  }
  return false;
}

void Contents::release_up_to(std::string_view part) const {
  if (!is_mapped_) return;
  // Whole steps, so that many small parts cost few calls.
  const size_t begin = (part.data() - bytes_.data()) / kStep * kStep;
  const size_t end = (part.data() + part.size() - bytes_.data()) / kStep * kStep;
  if (begin < end) madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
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
                                  const std::function<bool(const std::string&)>& is_excluded) {
  Walker walker(is_excluded);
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
