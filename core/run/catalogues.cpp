#include "core/run/catalogues.h"

#include <algorithm>

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/pipeline/schema_files.h"
#include "core/pipeline/served.h"
#include "core/run/render/sources.h"

namespace kubelith::run {
namespace {

struct NeedsDownload {};

// What `# yaml-language-server: $schema=` names in the comments just above a line, or empty.
std::string_view schema_named_above(const Piece& piece, uint32_t line) {
  constexpr std::string_view kEditor = "yaml-language-server";
  constexpr std::string_view kSetting = "$schema=";
  if (piece.bytes.find(kEditor) == std::string_view::npos) return {};
  std::string_view named;
  std::string_view rest = piece.bytes.substr(piece.bytes.starts_with("\uFEFF") ? 3 : 0);
  for (uint32_t number = piece.place.line; number < line && !rest.empty(); ++number) {
    const size_t end = std::min(rest.find('\n'), rest.size() - 1) + 1;
    const std::string_view text = trim_space(rest.substr(0, end));
    rest.remove_prefix(end);
    if (!text.empty() && !text.starts_with('#') && !text.starts_with("---")) {
      named = {};
    } else if (const size_t at = text.find(kSetting, text.find(kEditor)); at != std::string_view::npos) {
      named = text.substr(at + kSetting.size());
    }
  }
  return named.substr(0, named.find_first_of(" \t"));
}

std::string location_in_comment(const Piece& piece, const Document& document, uint32_t line) {
  if (document.source.marks.empty() || document.is_list) return {};
  std::string_view name = schema_named_above(piece, line);
  if (name.empty() || render::is_web_address(name)) return std::string(name);
  if (name.starts_with("file://")) name.remove_prefix(std::string_view("file://").size());
  return render::joined(render::folder_of(piece.file->path), name);
}

}  // namespace

std::string Catalogues::catalogued(const Object& object) const {
  std::call_once(is_listed_, [&] {
    for (const std::string& path : paths_) {
      for (const Input& file : find_files(path)) {
        const std::string folder = ascii_lower(render::file_name_of(render::folder_of(file.path)));
        const bool is_group = is_fully_qualified_domain_name(folder) && is_ascii_letter(folder[folder.rfind('.') + 1]);
        files_.emplace(concat(is_group ? folder : "", '/', ascii_lower(render::file_name_of(file.path))), file.path);
      }
    }
  });
  const std::string_view group = group_of(object.api_version);
  const std::string_view version = object.api_version.substr(object.api_version.find('/') + 1);
  // As the CRDs catalog, openapi2jsonschema and kubeconform name them.
  for (const std::string& name : {concat('_', version), concat('-', group, '-', version),
                                  concat('-', group.substr(0, group.find('.')), '-', version), concat('-', version)}) {
    for (const std::string_view folder : {group, std::string_view()}) {
      const auto found = files_.find(ascii_lower(concat(folder, '/', object.kind, name, ".json")));
      if (found != files_.end()) return found->second;
    }
  }
  return {};
}

const Catalogues::Loaded& Catalogues::load(const std::string& location) const {
  const auto fetch = [&](const std::string& place) {
    // A schema from elsewhere may not read the user's files.
    if (!render::is_web_address(place) && (render::is_web_address(location) || !render::is_file(place)))
      throw std::invalid_argument(concat("there is no file ", quote(place)));
    if (!render::is_web_address(place)) return read_file(place);
    const render::Downloaded found = downloads_.file(place);
    if (!found.problem.empty()) throw std::invalid_argument(found.problem);
    if (found.path.empty()) throw NeedsDownload();
    return read_file(found.path);
  };
  std::unique_lock lock(mutex_);
  Loaded& loaded = loaded_[location];
  lock.unlock();
  std::call_once(loaded.once, [&] {
    try {
      loaded.schema = std::make_unique<const json_schema::JsonSchema>(location, fetch);
    } catch (const NeedsDownload&) {
      return;
    } catch (const ReadError& error) {
      loaded.problem = concat("line ", error.position.line, ": ", error.what());
    } catch (const std::invalid_argument& error) {
      loaded.problem = error.what();
    } catch (const std::system_error& error) {
      loaded.problem = error.what();
    }
  });
  return loaded;
}

bool Catalogues::judge(const Piece& piece, const Document& document, const Object& object, Result& result) const {
  std::vector<Finding>& errors = result.report.errors;
  const auto has_no_schema = [](const Finding& error) { return std::string_view(error.rule) == "no-schema"_rule.id; };
  const auto missing = std::find_if(errors.begin(), errors.end(), has_no_schema);
  if (missing == errors.end()) return false;
  std::string location = catalogued(object);
  const bool is_in_comment = location.empty();
  if (is_in_comment) location = location_in_comment(piece, document, result.line);
  if (location.empty()) return false;

  const Loaded& loaded = load(location);
  if (loaded.schema == nullptr) {
    // A comment is for an editor, and may well be stale. It leaves the kind as unknown as it was.
    if (!is_in_comment && !loaded.problem.empty()) missing->rule = "json-schema-broken"_rule.id;
    missing->message =
        capped(concat(is_in_comment ? missing->message + ". Its" : "this kind's", " JSON Schema ", quote(location),
                      loaded.problem.empty() ? " needs --allow-downloads" : " cannot be used: ", loaded.problem));
    return false;
  }
  std::erase_if(errors, has_no_schema);
  std::vector<Finding> findings = loaded.schema->check(object.value);
  // That a value fails a `$ref` or an `allOf` adds nothing to how it fails.
  const auto is_summary = [](const Finding& finding) {
    return std::string_view(finding.rule) == "schema-all-of"_rule.id;
  };
  if (!std::all_of(findings.begin(), findings.end(), is_summary)) std::erase_if(findings, is_summary);
  for (Finding& finding : findings) {
    finding.position = locate(document, object, render::steps_of(finding), finding.reason == Reason::UnknownField);
    errors.push_back(std::move(finding));
  }
  return true;
}

}  // namespace kubelith::run
