#include "core/run/loading.h"

#include <algorithm>
#include <mutex>
#include <system_error>

#include "core/base/text.h"
#include "core/run/long_list.h"
#include "core/run/manifests.h"
#include "core/run/threads.h"

namespace kubelith::run {
namespace {

constexpr std::string_view kDefinitionKind = "CustomResourceDefinition";
constexpr size_t kKeptBytes = 32 << 20;
constexpr size_t kFilesPerThread = 16;

// Its message is all of what().
class FileError : public std::system_error {
 public:
  explicit FileError(const std::string& message)
      : std::system_error(std::make_error_code(std::errc::io_error)), message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;
};

// Holds small files until they are judged, which spares opening them again. They share a few large blocks, since
// faulting in a page for each would take as long as reading it.
class Shelf {
 public:
  // Null once it is full.
  std::shared_ptr<const Contents> keep(std::string_view bytes) {
    std::unique_lock lock(mutex_);
    if (size_ + bytes.size() > kKeptBytes) return nullptr;
    size_ += bytes.size();
    char* const copy = arena_->allocate<char>(bytes.size());
    lock.unlock();
    std::copy(bytes.begin(), bytes.end(), copy);
    return std::make_shared<const Contents>(std::string_view(copy, bytes.size()), arena_);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  size_t size_ = 0;
};

class DefinitionFinder {
 public:
  DefinitionFinder(const Input& file, SchemaSource::Origin origin) : file_(file), origin_(origin) {}

  void add(const std::shared_ptr<const Document>& document, std::span<const Object> objects) {
    for (const Object& object : objects) {
      if (object.kind == kDefinitionKind) found.push_back({file_.path, document, &object, origin_});
    }
  }

  // Text that cannot be read is passed over here, and reported when its turn comes.
  void search(const std::shared_ptr<const Contents>& contents, const Reading& reading) {
    Input file{.path = file_.path, .is_named = true, .kept = contents};
    PieceCutter cutter({&file, 1}, reading, 1);
    while (const std::optional<Piece> piece = cutter.next()) {
      if (is_wide_text(piece->bytes) || piece->bytes.find(kDefinitionKind) != std::string_view::npos)
        search(*piece, reading.mode);
      contents->release_up_to(piece->bytes);
    }
  }

  std::vector<SchemaSource> found;

 private:
  void search(const Piece& piece, InputMode mode) {
    const size_t earlier = found.size();
    const std::optional<LongList> list = LongList::of(piece, mode);
    if (list && list->read([&](const std::shared_ptr<const Document>& part) { add(part, part->objects); })) return;
    found.resize(earlier);
    DocumentStream stream(piece, mode);
    while (const Read read = stream.next()) add(read.document, read.objects());
  }

  const Input& file_;
  SchemaSource::Origin origin_;
};

void visit_manifests(const ObjectVisitor& visitor, const Input& file, const std::shared_ptr<const Document>& document) {
  const std::span<const Object> objects = document->objects;
  const auto is_manifest = [&](const Object& object) { return file.is_named || why_not_a_manifest(object).empty(); };
  if (std::all_of(objects.begin(), objects.end(), is_manifest)) return visitor.objects(file, document, objects);
  for (const Object& object : objects) {
    if (is_manifest(object)) visitor.objects(file, document, {&object, 1});
  }
}

// False if the rest of the file cannot be read.
bool visit_piece(const ObjectVisitor& visitor, const Input& file, const Piece& piece, InputMode mode) {
  const std::optional<LongList> list = LongList::of(piece, mode);
  if (list && list->read([&](const std::shared_ptr<const Document>& part) { visit_manifests(visitor, file, part); }))
    return true;
  DocumentStream stream(piece, mode);
  while (const Read read = stream.next()) {
    if (!read.error) {
      visit_manifests(visitor, file, read.document);
      continue;
    }
    if (file.is_named || may_be_broken_manifest(file, piece.contents->bytes(), read.error->rule))
      visitor.failure(file, *read.error);
    if (stream.has_ended()) return false;
  }
  return true;
}

void visit_file(const ObjectVisitor& visitor, const Input& file, const Reading& reading) {
  Input opened = file;
  PieceCutter cutter({&opened, 1}, reading);
  while (const std::optional<Piece> piece = cutter.next()) {
    if (!piece->contents) return visitor.failure(file, {"", Reason::Unreadable, "", opened.problem});
    const bool goes_on = visit_piece(visitor, file, *piece, reading.mode);
    piece->contents->release_up_to(piece->bytes);
    if (piece->is_last && piece->contents->has_shrunk(file.path))
      return visitor.failure(file, {"", Reason::Unreadable, "", kShrunkFile});
    if (!goes_on) return;
    if (const std::optional<Finding> error = piece->oversized()) visitor.failure(file, *error);
  }
}

}  // namespace

std::vector<SchemaSource> find_definitions(std::span<Input> files, const Reading& reading,
                                           SchemaSource::Origin origin) {
  std::vector<std::vector<SchemaSource>> found(files.size());
  Shelf shelf;
  const size_t files_at_once = std::min(reading.threads, 1 + files.size() / kFilesPerThread);
  for_each_index(files.size(), files_at_once, [&](size_t i) {
    Input& file = files[i];
    DefinitionFinder finder(file, origin);
    finder.add(file.document, file.objects);
    if (const std::shared_ptr<const Contents> contents =
            file.skip_reason.empty() ? file.open(reading.observer) : nullptr) {
      if (!file.kept && !contents->is_large() && !contents->oversized()) file.kept = shelf.keep(contents->bytes());
      const Contents::Survey survey = contents->survey(kDefinitionKind, reading.threads / files_at_once);
      file.is_one_piece = survey.is_one_piece;
      if (survey.may_have_word) finder.search(contents, reading);
    }
    found[i] = std::move(finder.found);
  });
  std::vector<SchemaSource> all;
  for (std::vector<SchemaSource>& some : found) std::move(some.begin(), some.end(), std::back_inserter(all));
  return all;
}

void read_objects(std::span<const Input> files, const Reading& reading, const ObjectVisitor& visitor) {
  for (const Input& file : files) {
    if (file.document) {
      visitor.objects(file, file.document, file.objects);
    } else if (file.skip_reason.empty()) {
      visit_file(visitor, file, reading);
    }
  }
}

std::string describe_failure(const Input& file, const Finding& failure) {
  if (file.path.empty()) return failure.message;
  const Position at = failure.position;
  return concat(file.path, at.line != 0 ? concat(':', at.line, ':', at.column) : "", ": ", failure.message);
}

void throw_failure(std::string_view role, const Input& file, const Finding& failure) {
  const std::string message = concat(role, ": ", describe_failure(file, failure));
  if (failure.position.line == 0) throw FileError(message);
  throw ReadError(failure.rule, failure.position, message);
}

}  // namespace kubelith::run
