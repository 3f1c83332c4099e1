#include "core/run/contents.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>

#include "core/codec/oversized.h"
#include "core/codec/reader.h"
#include "core/run/threads.h"

namespace kubelith::run {
namespace {

constexpr size_t kLargestReadFile = 256 << 10;
constexpr size_t kLargestPipeInMemory = 8 << 20;
// Just past the largest document, so that an endless one is refused before it fills the disk.
constexpr size_t kFirstLookAtPipe = kMaxDocumentBytes + kLargestPipeInMemory;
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

size_t size_of_file(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_errno();
  return static_cast<size_t>(status.st_size);
}

}  // namespace

Finding finding_of(const ReadError& error) {
  return {"", Reason::Unreadable, error.rule, error.what(), error.position};
}

Contents::Contents(const std::string& path, const MappingObserver& observer) {
  if (path == "-") {
    // A file behind standard input is mapped like any other, unless part of it has been read already.
    lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 ? load(STDIN_FILENO, path, observer) : drain(STDIN_FILENO, path, observer);
    is_pipe_ = true;
    return;
  }
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_errno();
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* open) { close(*open); });
  load(descriptor, path, observer);
}

Contents::Contents(std::string_view text, std::shared_ptr<const void> owner) : bytes_(text), owner_(std::move(owner)) {
  cut_before_oversized();
}

void Contents::Unmapper::operator()(char* memory) const { munmap(memory, size); }

bool Contents::is_large() const { return bytes_.size() > kLargestReadFile; }

bool Contents::has_shrunk(const std::string& path) const {
  struct stat status {};
  return mapping_ && !is_pipe_ && stat(path.c_str(), &status) == 0 &&
         static_cast<size_t>(status.st_size) < mapping_.get_deleter().size;
}

void Contents::load(int descriptor, const std::string& path, const MappingObserver& observer) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_errno();
  is_pipe_ = !S_ISREG(status.st_mode);
  const auto size = static_cast<size_t>(status.st_size);
  if (is_pipe_ || (!observer && size > kFirstLookAtPipe)) return drain(descriptor, path, observer);
  if (observer && size > kLargestReadFile) return map(descriptor, size, path, observer);
  memory_.resize(size);
  bytes_ = {memory_.data(), read_fully(descriptor, memory_.data(), size)};
  if (bytes_.size() < size && size_of_file(descriptor) < size) throw std::runtime_error(kShrunkFile);
  cut_before_oversized();
}

void Contents::map(int descriptor, size_t size, const std::string& path, const MappingObserver& observer) {
  void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (memory == MAP_FAILED) throw_errno();
  mapping_ = {static_cast<char*>(memory), Unmapper{size}};
  bytes_ = {mapping_.get(), size};
  observer(path, bytes_);
  cut_before_oversized();
}

void Contents::cut_before_oversized() {
  if (bytes_.size() <= kMaxDocumentBytes) return;
  const std::optional<Oversized> found = find_oversized(bytes_, [&](std::string_view part) { release_up_to(part); });
  if (!found) return;
  oversized_ = finding_of(found->error);
  bytes_ = bytes_.substr(0, found->offset);
}

// A pipe is held whole because a CRD at its end applies to the objects at its start.
void Contents::drain(int descriptor, const std::string& path, const MappingObserver& observer) {
  std::unique_ptr<FILE, int (*)(FILE*)> spool(nullptr, std::fclose);
  size_t spooled = 0;
  size_t filled = 0;
  size_t next_look = kFirstLookAtPipe;
  for (bool has_ended = false; !has_ended;) {
    if (filled == memory_.size()) memory_.resize(std::clamp<size_t>(filled * 2, 16 << 10, next_look));
    filled += read_fully(descriptor, memory_.data() + filled, memory_.size() - filled);
    has_ended = filled < memory_.size();
    // Where no temporary file can be made, as in a container that is read-only, the pipe stays in memory.
    if (observer && !spool && filled == kLargestPipeInMemory) spool.reset(std::tmpfile());
    if (spool) {
      if (std::fwrite(memory_.data(), 1, filled, spool.get()) != filled || std::fflush(spool.get()) != 0) throw_errno();
      spooled += std::exchange(filled, 0);
    }
    if (spooled + filled < next_look) continue;
    bytes_ = {memory_.data(), filled};
    spool ? map(fileno(spool.get()), spooled, path, observer) : cut_before_oversized();
    if (oversized_) return;
    next_look *= 2;
  }
  bytes_ = {memory_.data(), filled};
  if (!spool) return;
  std::string().swap(memory_);
  map(fileno(spool.get()), spooled, path, observer);
}

Contents::Survey Contents::survey(std::string_view word, size_t threads) const {
  std::atomic<bool> is_found = is_wide_text(bytes_);
  std::atomic<bool> may_be_cut = !is_large();
  for_each_index((bytes_.size() + kStep - 1) / kStep, threads, [&](size_t step) {
    if (is_found) return;
    const std::string_view part = bytes_.substr(step * kStep, kStep + word.size());
    if (memmem(part.data(), part.size(), word.data(), word.size()) != nullptr) is_found = true;
    if (!may_be_cut && may_hold_cut(part)) may_be_cut = true;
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

}  // namespace kubelith::run
