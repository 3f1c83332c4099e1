#include "cli/configurations.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "cli/flags.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

constexpr size_t kLargestConfiguration = size_t{1} << 20;

std::shared_ptr<const Configuration> read_configuration(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char piece[4096]; text.size() <= kLargestConfiguration && file;) {
    text.append(piece, static_cast<size_t>(file.read(piece, sizeof piece).gcount()));
  }
  if (text.size() > kLargestConfiguration)
    throw Failure(concat(path.string(), ": a configuration may have at most 1 MiB"));
  if (!file.eof()) throw Failure(concat(path.string(), ": ", std::strerror(errno)));
  return std::make_shared<const Configuration>(path.string(), std::move(text));
}

}  // namespace

Configurations::Configurations(const Arguments& arguments) : arguments_(arguments) {
  if (arguments.has(kConfigFlag) && !arguments.has(kNoConfigFlag))
    named_ = read_configuration(arguments.value(kConfigFlag));
}

std::shared_ptr<const Configuration> Configurations::in_or_above(const std::filesystem::path& folder) {
  if (const auto known = by_folder_.find(folder); known != by_folder_.end()) return known->second;
  std::error_code ignored;
  std::shared_ptr<const Configuration> found;
  if (const std::filesystem::path file = folder / kConfigurationName; std::filesystem::is_regular_file(file, ignored)) {
    found = read_configuration(file.lexically_proximate(std::filesystem::current_path()));
  } else if (folder.has_relative_path() && !std::filesystem::exists(folder / ".git", ignored)) {
    found = in_or_above(folder.parent_path());
  }
  return by_folder_[folder] = found;
}

// This is asked of every file of a run, so those of one folder get the same answer at once.
std::shared_ptr<const Configuration> Configurations::nearest(std::string_view path) {
  if (named_ != nullptr || arguments_.has(kNoConfigFlag)) return named_;
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  if (folder != last_folder_) {
    last_found_ = in_or_above(whole_path(folder));
    last_folder_ = folder;
  }
  return last_found_;
}

bool Configurations::is_overruled(const Choice& choice) const {
  if (!adds_up(*choice.flag)) return arguments_.has(*choice.flag);
  if (choice.flag != &kFeatureGatesFlag) return false;
  const std::vector<std::string_view> typed = arguments_.list(kFeatureGatesFlag);
  const auto name_of = [](std::string_view gate) { return trim_space(gate.substr(0, gate.find('='))); };
  return std::any_of(typed.begin(), typed.end(),
                     [&](std::string_view gate) { return name_of(gate) == name_of(choice.value); });
}

Setup Configurations::setup_for(std::string_view path) {
  if (path == "-" && arguments_.has(kStdinNameFlag)) path = arguments_.value(kStdinNameFlag);
  Setup setup{.source = nearest(path)};
  if (setup.source == nullptr) return setup;
  const std::filesystem::path whole = whole_path(path);
  setup.is_excluded = setup.source->excludes(whole);
  setup.choices = setup.source->choices_for(whole);
  std::erase_if(setup.choices, [&](const Choice& choice) { return is_overruled(choice); });
  return setup;
}

Setup Configurations::first_setup() {
  const std::string path(arguments_.operands().front());
  std::error_code ignored;
  return setup_for(path != "-" && std::filesystem::is_directory(path, ignored) ? path + '/' : path);
}

bool is_given(const Arguments& arguments, const Flag& flag) {
  if (arguments.has(flag) || arguments.operands().empty()) return arguments.has(flag);
  const auto configuration = Configurations(arguments).first_setup().source;
  return configuration != nullptr && configuration->mentions(flag);
}

void add_configured_flags(const Command& command, Arguments& arguments) {
  if (!command.has_flag(kConfigFlag) || arguments.operands().empty()) return;
  const auto configuration = Configurations(arguments).first_setup().source;
  if (configuration == nullptr) return;
  std::vector<Choice> chosen = configuration->command_choices();
  // Asking for much or for little on the command line overrules the opposite too.
  const bool has_loudness = arguments.has(kQuietFlag) || arguments.has(kVerboseFlag);
  std::erase_if(chosen, [&](const Choice& choice) {
    const bool is_loudness = choice.flag == &kQuietFlag || choice.flag == &kVerboseFlag;
    return !command.has_flag(*choice.flag) || arguments.has(*choice.flag) || (is_loudness && has_loudness);
  });
  for (Choice& choice : chosen) arguments.add(*choice.flag, std::move(choice.value));
}

}  // namespace kubelith::cli
