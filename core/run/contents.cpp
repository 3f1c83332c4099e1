#include "core/run/contents.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <utility>

#include "core/codec/oversized.h"
#include "core/codec/reader.h"
#include "core/run/threads.h"
#include "core/system/files.h"
#include "core/system/text.h"

namespace kubelith::run {
namespace {

constexpr size_t kLargestReadFile = 256 << 10;
constexpr size_t kLargestPipeInMemory = 8 << 20;
// Just past the largest document, so that an endless one is refused before it fills the disk.
constexpr size_t kFirstLookAtPipe = kMaxDocumentBytes + kLargestPipeInMemory;
constexpr size_t kStep = 2 << 20;

}  // namespace

Finding finding_of(const ReadError& error) {
  return {"", Reason::Unreadable, error.rule, error.what(), error.position};
}

Contents::Contents(const std::string& path, const MappingObserver& observer) {
  if (path != "-") {
    load(system::File(path), path, observer);
    return;
  }
  // A file behind standard input is mapped like any other, unless part of it has been read already.
  const system::File input = system::File::standard_input();
  input.is_at_start() ? load(input, path, observer) : drain(input, path, observer);
  is_pipe_ = true;
}

Contents::Contents(std::string_view text, std::shared_ptr<const void> owner) : bytes_(text), owner_(std::move(owner)) {
  cut_before_oversized();
}

void Contents::Unmapper::operator()(const char* memory) const { system::unmap(memory, size); }

bool Contents::is_large() const { return bytes_.size() > kLargestReadFile; }

bool Contents::has_shrunk(const std::string& path) const {
  if (!mapping_ || is_pipe_) return false;
  const std::optional<system::FileStatus> status = system::status_of(path);
  return status && status->size < mapping_.get_deleter().size;
}

void Contents::load(const system::File& file, const std::string& path, const MappingObserver& observer) {
  const system::FileStatus status = file.status();
  is_pipe_ = status.type != system::FileType::Regular;
  const auto size = static_cast<size_t>(std::min<uint64_t>(status.size, SIZE_MAX));
  if (is_pipe_ || (!observer && size > kFirstLookAtPipe)) return drain(file, path, observer);
  if (observer && size > kLargestReadFile) return map(file, size, path, observer);
  memory_.resize(size);
  bytes_ = {memory_.data(), file.read(memory_.data(), size)};
  if (bytes_.size() < size && file.status().size < size) throw std::runtime_error(kShrunkFile);
  cut_before_oversized();
}

void Contents::map(const system::File& file, size_t size, const std::string& path, const MappingObserver& observer) {
  mapping_ = {file.map(size), Unmapper{size}};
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
void Contents::drain(const system::File& file, const std::string& path, const MappingObserver& observer) {
  std::optional<system::File> spool;
  size_t spooled = 0;
  size_t filled = 0;
  size_t next_look = kFirstLookAtPipe;
  for (bool has_ended = false; !has_ended;) {
    if (filled == memory_.size()) memory_.resize(std::clamp<size_t>(filled * 2, 16 << 10, next_look));
    filled += file.read(memory_.data() + filled, memory_.size() - filled);
    has_ended = filled < memory_.size();
    // Where no temporary file can be made, as in a container that is read-only, the pipe stays in memory.
    if (observer && !spool && filled == kLargestPipeInMemory) spool = system::File::temporary();
    if (spool) {
      spool->write({memory_.data(), filled});
      spooled += std::exchange(filled, 0);
    }
    if (spooled + filled < next_look) continue;
    bytes_ = {memory_.data(), filled};
    spool ? map(*spool, spooled, path, observer) : cut_before_oversized();
    if (oversized_) return;
    next_look *= 2;
  }
  bytes_ = {memory_.data(), filled};
  if (!spool) return;
  std::string().swap(memory_);
  map(*spool, spooled, path, observer);
}

Contents::Survey Contents::survey(std::string_view word, size_t threads) const {
  if (!is_large()) return {is_wide_text(bytes_) || system::has_bytes(bytes_, word), false};
  std::atomic<bool> is_found = is_wide_text(bytes_);
  std::atomic<bool> may_be_cut = false;
  for_each_index((bytes_.size() + kStep - 1) / kStep, threads, [&](size_t step) {
    if (is_found) return;
    const std::string_view part = bytes_.substr(step * kStep, kStep + word.size());
    if (system::has_bytes(part, word)) is_found = true;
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
  if (begin < end) system::release_pages(mapping_.get() + begin, end - begin);
}

}  // namespace kubelith::run
