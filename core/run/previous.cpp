#include "core/run/previous.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/run/loading.h"

namespace kubelith::run {
namespace {

// Of the objects that one file holds under one identity, only so many are weighed: the last.
constexpr size_t kMostNamesakes = 16;

using Entry = PreviousObjects::Entry;

// How many names at the end of two paths are the same.
size_t shared_names(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> ours = split(a, '/');
  const std::vector<std::string_view> theirs = split(b, '/');
  return static_cast<size_t>(std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first -
                             ours.rbegin());
}

void keep_nearest_paths(const Input& file, std::vector<const Entry*>& candidates) {
  size_t most = 0;
  for (const Entry* entry : candidates) most = std::max(most, shared_names(entry->file->path, file.path));
  std::erase_if(candidates, [&](const Entry* entry) { return shared_names(entry->file->path, file.path) < most; });
}

std::string place_of(const Entry& entry) { return concat(entry.file->path, ':', entry.line); }

}  // namespace

std::string_view PreviousObjects::intern(std::string_view text) {
  const auto known = interned_.find(text);
  return known != interned_.end() ? *known : *interned_.insert(text_.copy(text)).first;
}

void PreviousObjects::add(const Input& file, const Document& document, std::span<const Object> objects) {
  has_list_ = has_list_ || document.is_list;
  for (const Object& object : objects) {
    Entry& entry = entries_.emplace_back(Entry{.file = &file, .line = document.source.position(object.begin).line});
    if (file.document) {
      entry.object = &object;
    } else {
      buffer_.clear();
      write_json(buffer_, object.value);
      entry = {
          &file,     nullptr, text_.copy(buffer_), intern(object.api_version), intern(object.kind), object.value.type(),
          entry.line};
    }
    std::string identity = validator_.identity(object, default_namespace_);
    if (identity.empty()) continue;
    Candidates& namesakes = by_identity_[std::move(identity)];
    if (namesakes.size() >= kMostNamesakes && namesakes.end()[-kMostNamesakes]->file == &file)
      namesakes.erase(namesakes.end() - kMostNamesakes);
    namesakes.push_back(&entry);
  }
}

void PreviousObjects::prepare_for(std::span<const Input> inputs) {
  for (auto& [identity, namesakes] : by_identity_) {
    std::stable_sort(namesakes.begin(), namesakes.end(), [](const Entry* a, const Entry* b) {
      return a->file->relative_path() < b->file->relative_path();
    });
  }
  if (inputs.size() < 2 || empty()) return;
  for (const Input& input : inputs) successors_[std::string(input.relative_path())].file = input;
}

Pairing PreviousObjects::read(const Entry& entry) const {
  if (entry.object != nullptr) return {{entry.file->document.get(), entry.object}};
  const std::shared_ptr<Document> document = Reader(entry.json, nullptr, reading_.mode, entry.type).next();
  if (document == nullptr || document->objects.size() != 1) return {};
  // The item of a typed list need not name its kind.
  document->objects[0].api_version = entry.api_version;
  document->objects[0].kind = entry.kind;
  return {{document.get(), document->objects.data()}, document};
}

// Whether the file that it came from is still there and still holds it. Then an object of that name in another file is
// another environment's, and not this one after a move.
bool PreviousObjects::has_own_successor(const Entry& entry, const std::string& identity) const {
  const auto found = successors_.find(entry.file->relative_path());
  if (found == successors_.end()) return false;
  Successor& successor = found->second;
  successor.is_read.run([&] {
    const auto note = [&](const Input&, const std::shared_ptr<const Document>&, std::span<const Object> objects) {
      for (const Object& object : objects) successor.identities.insert(validator_.identity(object, default_namespace_));
    };
    read_objects({&successor.file, 1}, reading_, {note, [](const Input&, const Finding&) {}});
  });
  return successor.identities.contains(identity);
}

PreviousObjects::Candidates PreviousObjects::candidates_for(const Input& file, const std::string& identity,
                                                            const Candidates& all) const {
  const std::string_view path = file.relative_path();
  auto at = std::partition_point(all.begin(), all.end(),
                                 [&](const Entry* entry) { return entry->file->relative_path() < path; });
  Candidates found;
  for (; at != all.end() && (*at)->file->relative_path() == path; ++at) found.push_back(*at);
  if (!found.empty()) return found;
  // An export is of one cluster, whatever its file is called.
  std::copy_if(all.begin(), all.end(), std::back_inserter(found),
               [&](const Entry* entry) { return entry->file->is_named || !has_own_successor(*entry, identity); });
  return found;
}

Pairing PreviousObjects::choose(const Input& file, const Object& object, Candidates candidates) const {
  keep_nearest_paths(file, candidates);
  const Entry& last = *candidates.back();
  const Entry* rival = nullptr;
  Pairing chosen = read(last);
  for (const Entry* entry : candidates) {
    Pairing other = read(*entry);
    if (!other.previous || !chosen.previous) continue;
    if (equal(other.previous.object->value, object.value)) return other;
    if (!equal(other.previous.object->value, chosen.previous.object->value)) rival = entry;
  }
  if (rival != nullptr) {
    chosen.doubt = concat("the previous objects at ", place_of(*rival), " and ", place_of(last),
                          " both have this name, and the latter is used; give each environment a run of its own");
  }
  return chosen;
}

Pairing PreviousObjects::pair(const Input& file, const Object& object) const {
  if (by_identity_.empty()) return {};
  const std::string identity = validator_.identity(object, default_namespace_);
  const auto found = by_identity_.find(identity);
  if (found == by_identity_.end()) return {};
  Candidates candidates = candidates_for(file, identity, found->second);
  if (candidates.empty()) return {};
  return candidates.size() == 1 ? read(*candidates.front()) : choose(file, object, std::move(candidates));
}

}  // namespace kubelith::run
