#include "core/run/render/sources.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/codec/reader.h"
#include "core/codec/writer.h"
#include "core/merge/patch.h"
#include "core/pipeline/schema_files.h"
#include "core/run/contents.h"

namespace kubelith::render {
namespace {

Fragment member_of(const Fragment& parent, Step step, Value value) {
  return {value, [locate = parent.locate, step](Steps steps, bool at_key) {
            std::vector<Step> whole = {step};
            whole.insert(whole.end(), steps.begin(), steps.end());
            return locate(whole, at_key);
          }};
}

Fragment fragment_in(const std::string& file, const Document& document, const Object& object) {
  return {object.value, [file, &document, object](Steps steps, bool at_key) {
            return Place{file, locate(document, object, steps, at_key)};
          }};
}

// A list of objects is one value here.
Object root_of(const Document& document) {
  if (!document.is_list) return document.objects.front();
  return {.value = document.root, .end = static_cast<uint32_t>(document.source.json.size())};
}

bool reach_scalar(Value value, const std::function<bool(Steps, Value)>& is_wanted, std::vector<Step>& steps) {
  if (!is_container(value)) return is_wanted(steps, value);
  bool is_found = false;
  const auto search = [&](Step step, Value member) {
    if (is_found) return;
    steps.push_back(step);
    is_found = reach_scalar(member, is_wanted, steps);
    if (!is_found) steps.pop_back();
  };
  for (size_t i = 0; i < value.items().size(); ++i) search({Step::Index, {}, i}, value.items()[i]);
  value.for_each_member([&](std::string_view name, Value member) { search({Step::Field, name}, member); });
  return is_found;
}

}  // namespace

Text::Text(std::string text)
    : bytes_(std::make_shared<const std::string>(std::move(text))), lines_(split(*bytes_, '\n')) {}

std::string_view Text::line(size_t number) const {
  if (number == 0 || number > lines_.size()) return {};
  const std::string_view text = lines_[number - 1];
  return text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0));
}

const std::vector<std::shared_ptr<Document>>& Text::documents() const {
  std::call_once(is_read_, [&] {
    try {
      Reader reader(*bytes_, bytes_, InputMode::Kubectl);
      while (std::shared_ptr<Document> document = reader.next()) documents_.push_back(std::move(document));
    } catch (const ReadError& error) {
      error_ = run::finding_of(error);
    }
  });
  return documents_;
}

const std::optional<Finding>& Text::error() const {
  documents();
  return error_;
}

const Text& Sources::file(const std::string& path) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Text>& text = files_[path];
  if (text != nullptr) return *text;
  try {
    text = std::make_unique<Text>(is_file(path) ? read_file(path) : "");
  } catch (const std::system_error&) {
    // Whoever needs the file will say so: the renderer, or the run.
    text = std::make_unique<Text>("");
  }
  return *text;
}

const Text& Sources::keep(std::string text) {
  auto kept = std::make_unique<Text>(std::move(text));
  const std::lock_guard lock(mutex_);
  return *others_.emplace_back(std::move(kept));
}

Arena& Sources::new_arena() {
  const std::lock_guard lock(mutex_);
  return *arenas_.emplace_back(std::make_unique<Arena>());
}

Fragment Fragment::operator[](std::string_view name) const {
  return member_of(*this, {Step::Field, name}, value.get(name));
}

std::vector<Fragment> Fragment::items() const {
  std::vector<Fragment> all;
  for (const Value item : value.items()) all.push_back(member_of(*this, {Step::Index, {}, all.size()}, item));
  return all;
}

std::vector<Manifest> manifests_of(Sources& sources, const std::string& file) {
  std::vector<Manifest> manifests;
  for (const auto& document : sources.file(file).documents()) {
    for (const Object& object : document->objects)
      manifests.push_back({document, &object, file, fragment_in(file, *document, object)});
  }
  return manifests;
}

std::vector<Fragment> documents_of(Sources& sources, const std::string& file) {
  std::vector<Fragment> roots;
  for (const auto& document : sources.file(file).documents())
    roots.push_back(fragment_in(file, *document, root_of(*document)));
  return roots;
}

std::vector<Fragment> documents_in(Sources& sources, const Fragment& string) {
  return documents_in(sources, string, sources.keep(std::string(string.text())));
}

std::vector<Fragment> documents_in(Sources& sources, const Fragment& string, const Text& inner) {
  std::vector<Fragment> roots;
  for (const auto& document : inner.documents()) {
    const Fragment own = fragment_in("", *document, root_of(*document));
    roots.push_back({own.value, [&sources, &inner, string, own](Steps steps, bool at_key) {
                       // Only in a block scalar are the string's lines those of the file.
                       Place start = string.place();
                       const Position position = own.locate(steps, at_key).position;
                       const uint32_t line = start.position.line + position.line;
                       const std::string_view written = sources.file(start.file).line(line);
                       if (!written.ends_with(inner.line(position.line))) return start;
                       const size_t margin = written.size() - inner.line(position.line).size();
                       return Place{start.file, {line, position.column + static_cast<uint32_t>(margin)}};
                     }});
  }
  return roots;
}

std::vector<Step> steps_of(const Finding& finding) {
  std::vector<Step> steps;
  steps.reserve(finding.path.size());
  for (const PathStep& step : finding.path)
    steps.push_back({step.is_index ? Step::Index : Step::Field, step.name, step.index});
  return steps;
}

Value value_at(Value value, Steps steps) {
  for (const Step& step : steps) {
    if (step.kind != Step::Index) {
      value = value.get(step.name);
    } else {
      value = step.index < value.items().size() ? value.items()[step.index] : Value();
    }
  }
  return value;
}

std::string scalar_text(Value value) {
  if (value.is(Value::Kind::String) || value.is_absent() || is_container(value)) return std::string(value.as_string());
  std::string text;
  write_json(text, value);
  return text;
}

Value overlaid(Arena& arena, Value weaker, Value stronger) {
  return is_mapping(stronger) ? merge::apply_merge_patch(arena, weaker, stronger) : stronger;
}

std::optional<std::vector<Step>> find_scalar(Value value, const std::function<bool(Steps, Value)>& is_wanted) {
  std::vector<Step> steps;
  return reach_scalar(value, is_wanted, steps) ? std::optional(std::move(steps)) : std::nullopt;
}

void replace_all(std::string& text, std::string_view old, std::string_view replacement) {
  if (old.empty()) return;
  std::string changed;
  std::string_view rest = text;
  for (size_t at = 0; (at = rest.find(old)) != std::string_view::npos; rest.remove_prefix(at + old.size()))
    changed.append(rest.substr(0, at)).append(replacement);
  text = changed.append(rest);
}

size_t indentation_of(std::string_view line) { return std::min(line.find_first_not_of(' '), line.size()); }

}  // namespace kubelith::render
