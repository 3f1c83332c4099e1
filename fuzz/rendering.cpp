// Planning the builds of a repository, and tracing their findings. The input is its files. No program is run: a file
// named "kustomize" or "helm" is what that one prints, and if it starts with "Error" the program fails. So
// with "curl" and "git", but only if there is a file named "allow-downloads".
#include <algorithm>
#include <cstdlib>
#include <map>

#include "core/base/text.h"
#include "core/run/run.h"
#include "fuzz/scratch_folder.h"

namespace kubelith::fuzz {
namespace {

constexpr std::string_view kSpecialFiles[] = {"kustomize", "helm", "curl", "git", "allow-downloads"};

using Outputs = std::map<std::string_view, std::string_view>;

Outputs write_files(std::string_view input, const std::filesystem::path& folder) {
  Outputs outputs;
  for (const File& file : files_in(input)) {
    if (std::ranges::count(kSpecialFiles, file.path) != 0) {
      outputs[file.path] = file.text;
    } else {
      write_file(folder, file);
    }
  }
  return outputs;
}

run::Launched pretend_to_launch(const run::Launch& launch, const Outputs& outputs,
                                const std::filesystem::path& folder) {
  const std::vector<std::string>& words = launch.arguments;
  const bool only_renders = words[1] == "template" || words[1] == "build" || words[1] == "kustomize";
  if (!only_renders && !outputs.contains("allow-downloads")) std::abort();
  const auto found = outputs.find(words[0]);
  if (found == outputs.end()) return {};
  if (found->second.starts_with("Error")) return {1, "", std::string(found->second)};
  if (const auto output = std::ranges::find(words, "--output"); words[0] == "curl" && output != words.end())
    std::ofstream(output[1], std::ios::binary) << found->second;
  // Origins are relative to the folder of the build, so an '@' stands for the way from there to the repository.
  const std::string way = words[0] == "kustomize" ? folder.lexically_relative(words[2]).generic_string() : "@";
  return {0, join(split(found->second, '@'), way)};
}

void check_result(run::Result& result, run::Progress /*progress*/) {
  result.for_each_finding([&](const Finding& finding) {
    if (finding.message.empty() || result.file == nullptr || result.file->empty()) std::abort();
    if (!result.finding_files.empty() && finding.position.line == 0) std::abort();
  });
  if (std::count(result.finding_files.begin(), result.finding_files.end(), "") > 0) std::abort();
}

}  // namespace
}  // namespace kubelith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kubelith;
  const std::filesystem::path& folder = fuzz::ScratchFolder::fresh();
  const fuzz::Outputs outputs = fuzz::write_files({reinterpret_cast<const char*>(data), size}, folder);
  run::Run run;
  run.set("render", "true");
  run.set("jobs", "1");
  run.set("keep", "source-lines,changes");
  if (outputs.contains("allow-downloads")) run.set("allow-downloads", "true");
  setenv("XDG_CACHE_HOME", (folder / ".cache").c_str(), 1);
  run.set_launcher([&](const run::Launch& launch) { return fuzz::pretend_to_launch(launch, outputs, folder); });
  run.add_path(run::Role::Input, folder.generic_string());
  if (const bool has_earlier = exists(folder / ".previous"); has_earlier || size % 4 == 0) {
    run.set("prune", "true");
    run.add_path(run::Role::Previous, (has_earlier ? folder / ".previous" : folder).generic_string());
  }
  run.execute(fuzz::check_result);
  return 0;
}
