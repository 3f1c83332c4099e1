// The files of a repository, and the places in them that rendered values came from.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/codec/locate.h"
#include "core/rules/finding.h"
#include "core/run/render/confidences.h"
#include "core/run/render/paths.h"

namespace kubelith::render {

using Steps = std::span<const Step>;

struct Place {
  std::string file;
  Position position{1, 1};
};

// A file, or what a program printed.
class Text {
 public:
  explicit Text(std::string text);

  std::string_view bytes() const { return *bytes_; }
  // Counted from 1, and with no line break. Empty past the end.
  std::string_view line(size_t number) const;
  size_t line_count() const { return lines_.size(); }
  // Those before the first error.
  const std::vector<std::shared_ptr<Document>>& documents() const;
  const std::optional<Finding>& error() const;

 private:
  std::shared_ptr<const std::string> bytes_;
  std::vector<std::string_view> lines_;
  mutable std::once_flag is_read_;
  mutable std::vector<std::shared_ptr<Document>> documents_;
  mutable std::optional<Finding> error_;
};

// Reads each file once. Threads share it.
class Sources {
 public:
  // Empty for what is no regular file, or cannot be opened.
  const Text& file(const std::string& path);
  // Keeps text that is in no file for as long as the files.
  const Text& keep(std::string text);
  // For values that are made, and must last as long. It is for one thread.
  Arena& new_arena();

  // What builds have taken from Secrets.
  Confidences confidences;

 private:
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Text>> files_;
  std::vector<std::unique_ptr<Text>> others_;
  std::vector<std::unique_ptr<Arena>> arenas_;
};

// A value, and how to find where its parts are written. It borrows from the Sources.
struct Fragment {
  Value value;
  std::function<Place(Steps, bool at_key)> locate;

  Place place() const { return locate({}, false); }
  std::string_view text() const { return value.as_string(); }
  // Absent, and at the place of this one, if there is no such member.
  Fragment operator[](std::string_view name) const;
  std::vector<Fragment> items() const;
};

// An object of a file or of a build.
struct Manifest {
  std::shared_ptr<const Document> document;
  const Object* object = nullptr;
  std::string file;  // that it mostly comes from
  Fragment root;

  std::string_view name() const { return object->value.get("metadata").get("name").as_string(); }
  std::string_view namespace_name() const { return object->value.get("metadata").get("namespace").as_string(); }
  bool is(std::string_view group, std::string_view kind) const {
    return object->kind == kind && object->api_version.substr(0, object->api_version.find('/')) == group;
  }
};

std::vector<Manifest> manifests_of(Sources& sources, const std::string& file);
// The root of each document, whatever it holds.
std::vector<Fragment> documents_of(Sources& sources, const std::string& file);
// The same for YAML that is written in a string.
std::vector<Fragment> documents_in(Sources& sources, const Fragment& string);
// `inner` is that string, kept.
std::vector<Fragment> documents_in(Sources& sources, const Fragment& string, const Text& inner);

// They borrow from the finding.
std::vector<Step> steps_of(const Finding& finding);
Value value_at(Value value, Steps steps);
inline bool is_mapping(Value value) { return value.is(Value::Kind::Map) || value.is(Value::Kind::Record); }
inline bool is_container(Value value) { return is_mapping(value) || value.is(Value::Kind::List); }
// A string, number or boolean as it would stand in a template's output.
std::string scalar_text(Value value);
// Mappings are merged, and any other value of `stronger` takes the place of the weaker one.
Value overlaid(Arena& arena, Value weaker, Value stronger);
// The way to the first scalar that is wanted.
std::optional<std::vector<Step>> find_scalar(Value value, const std::function<bool(Steps, Value)>& is_wanted);
void replace_all(std::string& text, std::string_view old, std::string_view replacement);
size_t indentation_of(std::string_view line);

}  // namespace kubelith::render
