// Any settings on any files. The first file's lines are NAME=VALUE: a setting, an input, previous or cluster path, or a
// field to explain. The run is refused or gives results, and those are the same on one thread and on three.
#include <cstdlib>

#include "core/run/run.h"
#include "core/typed/explain.h"
#include "fuzz/mutator.h"
#include "fuzz/scratch_folder.h"

namespace kubelith::fuzz {
namespace {

// What stands between two bytes of 1 is repeated, until the file is mapped and its list is read in parts.
std::string lengthened(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '\1');
  if (parts.size() != 3 || parts[1].size() < 500) return std::string(text);
  std::string long_text(parts[0]);
  while (long_text.size() <= 400 << 10) long_text += parts[1];
  return long_text.append(parts[2]);
}

void explain(run::Run& run, std::string_view field, const std::filesystem::path& folder) {
  Arena arena;
  run.prepare();
  typed::list_kinds(arena, *run.validator());
  const std::filesystem::path descriptions = folder / "descriptions";
  typed::explain(arena, *run.validator(), {field, "", exists(descriptions) ? descriptions.string() : "", 1});
}

void configure(run::Run& run, std::string_view settings, const std::filesystem::path& folder) {
  for (const std::string_view line : split(settings, '\n')) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view name = line.substr(0, equals);
    const std::string_view value = line.substr(equals + 1);
    const std::string path = (folder / (is_plain_path(value) ? value : "")).generic_string();
    if (name == "explain") {
      explain(run, value, folder);
    } else if (line == "input=-") {
      const auto text = std::make_shared<std::string>(read_file(path));
      run.add_text(run::Role::Input, "-", *text, text);
    } else if (name == "input" || name == "previous" || name == "cluster") {
      run.add_path(name == "input"      ? run::Role::Input
                   : name == "previous" ? run::Role::Previous
                                        : run::Role::Cluster,
                   path);
    } else {
      run.set(name, name == "schema" ? path : value);
    }
  }
}

// With no launcher, nothing is rendered or downloaded.
std::string transcript(std::string_view settings, const std::filesystem::path& folder, std::string_view jobs) {
  std::string out;
  try {
    run::Run run;
    run.observe_mappings([](const std::string& /*path*/, std::string_view /*bytes*/) {});
    configure(run, settings, folder);
    run.set("jobs", jobs);
    run.execute([&](run::Result& result, run::Progress /*progress*/) {
      out += concat(result.file != nullptr ? *result.file : "", ':', result.line, ' ', result.note, '\n');
      result.for_each_finding([&](const Finding& finding) {
        if (finding.message.empty()) std::abort();
        out += concat(finding.position.line, ' ', finding.message, '\n');
      });
      if (result.stored != nullptr) write_json(out, result.stored->root);
    });
  } catch (const std::invalid_argument&) {
    return "bad settings";
  } catch (const ReadError&) {
    return "unreadable";
  } catch (const std::system_error&) {
    return "unopened";
  }
  return out;
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith::fuzz;
  const std::filesystem::path& folder = ScratchFolder::fresh();
  const std::vector<File> files = files_in({reinterpret_cast<const char*>(data), size});
  if (files.empty()) return 0;
  for (const File& file : std::span(files).subspan(1)) write_file(folder, {file.path, lengthened(file.text)});
  // The sources of what is piped are looked for below the current folder, where libFuzzer keeps its own files.
  const std::filesystem::path earlier = std::filesystem::current_path();
  std::filesystem::current_path(folder);
  const bool is_same = transcript(files[0].text, folder, "1") == transcript(files[0].text, folder, "3");
  std::filesystem::current_path(earlier);
  if (!is_same) std::abort();
  return 0;
}

// Most edits follow the schema of one file's objects.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  using namespace kubelith::fuzz;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::vector<File> files = files_in(input);
  Mutator mutator(seed);
  if (files.size() < 2 || mutator.one_in(3)) return LLVMFuzzerMutate(data, size, max_size);
  const std::string_view text = files[1 + seed % (files.size() - 1)].text;
  const Documents documents = read_all(text);
  if (documents.empty()) return LLVMFuzzerMutate(data, size, max_size);
  const std::string edited =
      std::string(input).replace(text.data() - input.data(), text.size(), mutator.mutate(documents, 1));
  if (edited.size() > max_size) return size;
  std::copy(edited.begin(), edited.end(), data);
  return edited.size();
}
