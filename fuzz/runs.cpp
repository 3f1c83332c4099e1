// Any settings on any files. The first file's lines are NAME=VALUE: a setting, or an input, previous or cluster path.
// The run is refused or gives results, and those are the same on one thread and on three.
#include <cstdlib>

#include "core/run/run.h"
#include "fuzz/mutator.h"
#include "fuzz/scratch_folder.h"

namespace kubelith::fuzz {
namespace {

void configure(run::Run& run, std::string_view settings, const std::filesystem::path& folder) {
  for (const std::string_view line : split(settings, '\n')) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view name = line.substr(0, equals);
    const std::string_view value = line.substr(equals + 1);
    const std::string path = (folder / (is_plain_path(value) ? value : "")).generic_string();
    if (name == "input" || name == "previous" || name == "cluster") {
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
  for (const File& file : std::span(files).subspan(1)) write_file(folder, file);
  if (transcript(files[0].text, folder, "1") != transcript(files[0].text, folder, "3")) std::abort();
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
