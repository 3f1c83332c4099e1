#include "cli/inputs.h"

#include <algorithm>
#include <atomic>

#include "cli/manifests.h"
#include "cli/pieces.h"
#include "cli/threads.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr std::string_view kDefinitionKind = "CustomResourceDefinition";
constexpr size_t kKeptBytes = 32 << 20;
constexpr size_t kFilesPerThread = 16;

std::vector<LoadedObject> flatten(std::vector<std::vector<LoadedObject>>& groups) {
  std::vector<LoadedObject> all;
  for (std::vector<LoadedObject>& group : groups) std::move(group.begin(), group.end(), std::back_inserter(all));
  return all;
}

std::vector<LoadedObject> load_file(InputFile& file, Mode mode) {
  const std::shared_ptr<const Contents> contents = file.open();
  if (!contents) throw Failure(concat(file.path, ": ", file.problem));
  const auto refuse = [&](const Finding& error) {
    throw Failure(concat(file.path, ':', error.line, ':', error.column, ": ", error.message), kAnswerIsNo);
  };
  if (contents->oversized()) refuse(*contents->oversized());
  std::vector<LoadedObject> loaded;
  Reader reader(contents->bytes(), mode);
  while (const Read read = reader.next()) {
    if (read.error) {
      if (!file.is_named && !may_be_broken_manifest(file, contents->bytes(), read.error->rule)) return {};
      refuse(*read.error);
    }
    for (const Object& object : read.objects) {
      if (file.is_named || why_not_a_manifest(object).empty()) loaded.push_back({contents, object, file.path});
    }
  }
  return loaded;
}

// Text that cannot be read is passed over here, and reported when its turn comes to be judged.
std::vector<LoadedObject> definitions_in(InputFile file, Mode mode) {
  std::vector<LoadedObject> found;
  PieceCutter cutter({&file, 1}, mode, 1);
  while (const std::optional<Piece> piece = cutter.next()) {
    const bool is_utf16 = piece->bytes.substr(0, 8).find('\0') != std::string_view::npos;
    if (is_utf16 || piece->bytes.find(kDefinitionKind) != std::string_view::npos) {
      Reader reader(piece->bytes, mode, piece->place);
      while (const Read read = reader.next()) {
        for (const Object& object : read.objects) {
          if (object.kind() == kDefinitionKind) found.push_back({piece->contents, object, file.path});
        }
      }
    }
    piece->contents->release_up_to(piece->bytes);
  }
  return found;
}

}  // namespace

Mode input_mode(const Arguments& arguments) {
  return arguments.value(kInputModeFlag) == "server" ? Mode::Server : Mode::Kubectl;
}

std::span<const std::string_view> input_paths(const Arguments& arguments) {
  if (arguments.operands().empty()) throw Failure("name a file or folder, or - for standard input");
  return arguments.operands();
}

std::vector<LoadedObject> load_objects(std::span<const std::string_view> paths, Mode mode) {
  std::vector<InputFile> files = find_files(paths);
  skip_kustomize_inputs(files, paths);
  std::vector<std::vector<LoadedObject>> loaded(files.size());
  for_each_index(files.size(), available_cores(), [&](size_t i) {
    if (files[i].skip_reason.empty()) loaded[i] = load_file(files[i], mode);
  });
  return flatten(loaded);
}

std::vector<LoadedObject> find_definitions(std::span<InputFile> files, Mode mode, size_t threads) {
  std::vector<std::vector<LoadedObject>> found(files.size());
  std::atomic<size_t> kept_bytes = 0;
  const size_t files_at_once = std::min(threads, 1 + files.size() / kFilesPerThread);
  for_each_index(files.size(), files_at_once, [&](size_t i) {
    InputFile& file = files[i];
    const std::shared_ptr<const Contents> contents = file.skip_reason.empty() ? file.open() : nullptr;
    if (!contents) return;
    const auto fits = [&](size_t size) { return kept_bytes.fetch_add(size) + size <= kKeptBytes; };
    if (!contents->is_mapped() && fits(contents->bytes().size())) file.kept = contents;
    const bool is_utf16 = contents->bytes().substr(0, 8).find('\0') != std::string_view::npos;
    const Contents::Survey survey = contents->survey(kDefinitionKind, threads / files_at_once);
    file.is_one_piece = survey.is_one_piece;
    if (is_utf16 || survey.has_word) found[i] = definitions_in({.path = file.path, .kept = contents}, mode);
  });
  return flatten(found);
}

Options load_options(const Arguments& arguments) {
  Options options;
  for (const std::string_view setting : arguments.list(kFeatureGatesFlag)) options.set_feature_gate(setting);
  for (const std::string_view path : arguments.all(kSchemaFlag)) options.add_schema_path(path);
  return options;
}

std::vector<Validator> make_validators(const Arguments& arguments, Options options,
                                       std::span<const LoadedObject> inputs) {
  std::vector<std::string_view> releases = arguments.list(kReleaseFlag);
  if (releases.empty() && arguments.has(kReleaseFlag))
    throw Failure("--kubernetes-version is empty; give one such as 1.34");
  if (releases.empty()) releases.emplace_back();
  for (const LoadedObject& input : inputs) {
    if (input.object.kind() == kDefinitionKind) options.add_input_schema(input);
  }
  std::vector<Validator> validators;
  validators.reserve(releases.size());
  for (const std::string_view release : releases) validators.emplace_back(options, release);
  return validators;
}

}  // namespace kubelith::cli
