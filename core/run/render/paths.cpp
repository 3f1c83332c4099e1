#include "core/run/render/paths.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/base/glob.h"
#include "core/base/text.h"
#include "core/system/files.h"
#include "core/system/paths.h"

namespace kubelith::render {

namespace fs = std::filesystem;

std::string joined(std::string_view folder, std::string_view path) {
  std::string whole = system::to_text((system::to_path(folder) / system::to_path(path)).lexically_normal());
  if (whole.ends_with('/') && !system::is_root(whole)) whole.pop_back();
  return whole.empty() ? "." : whole;
}

std::string folder_of(std::string_view path) { return joined(path, ".."); }

std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string way_to(const std::string& path, const std::string& folder) {
  std::error_code ignored;
  const auto whole = [](const std::string& text) { return system::to_path(system::absolute_path(text)); };
  return system::to_text(fs::relative(whole(path), whole(folder), ignored));
}

std::string path_from(const std::string& folder, const std::string& path) {
  const auto whole = [](const std::string& text) { return system::to_path(joined(system::absolute_path(text), ".")); };
  return system::to_text(whole(path).lexically_relative(whole(folder)));
}

bool is_inside(const std::string& path, const std::string& folder) {
  if (path.starts_with(folder) && folder != "." && !folder.ends_with(".."))
    return path.size() == folder.size() || path[folder.size()] == '/' || system::is_root(folder);
  const auto is_plain = [](const std::string& text) { return !system::is_absolute(text) && !text.starts_with(".."); };
  if (is_plain(path) && is_plain(folder)) return folder == ".";
  const std::string way = path_from(folder, path);
  return !way.empty() && way != ".." && !way.starts_with("../");
}

bool is_hidden(std::string_view path) {
  const std::vector<std::string_view> names = split(path, '/');
  return std::any_of(names.begin(), names.end(),
                     [](std::string_view name) { return name.starts_with('.') && name != "." && name != ".."; });
}

bool is_file(const std::string& path) {
  return path.find('\0') == std::string::npos && system::has_type(path, system::FileType::Regular);
}

bool is_folder(const std::string& path) {
  return path.find('\0') == std::string::npos && system::has_type(path, system::FileType::Folder);
}

bool stays_inside(const std::string& path, const std::string& folder) {
  std::error_code problem;
  const fs::path real = fs::weakly_canonical(system::to_path(path), problem);
  return !problem && is_inside(system::to_text(real), system::real_path(folder));
}

std::string fixed_start_of(std::string_view pattern) {
  const size_t wildcard = pattern.find_first_of("*?[");
  if (wildcard != std::string_view::npos) pattern = pattern.substr(0, pattern.rfind('/', wildcard) + 1);
  return joined(".", concat("./", pattern));
}

bool matches_by_names(std::string_view pattern, std::string_view path) {
  const std::vector<std::string_view> names = split(path, '/');
  std::vector<bool> reached(names.size() + 1);  // by how many names the pattern so far can have taken
  reached[0] = true;
  for (const std::string_view part : split(pattern, '/')) {
    if (part.empty() || part == ".") continue;
    std::vector<bool> next(reached.size());
    for (size_t i = 0; i < reached.size(); ++i) {
      next[i] = part == "**" ? reached[i] || (i > 0 && next[i - 1])
                             : i > 0 && reached[i - 1] && matches_wildcards(part, names[i - 1]);
    }
    reached = std::move(next);
  }
  return reached.back();
}

std::vector<std::string> paths_below(const std::string& top, const std::string& start) {
  const fs::path root = system::to_path(joined(top, start));
  std::vector<std::string> paths = {start};
  std::error_code problem;
  for (fs::recursive_directory_iterator at(root, problem); !problem && at != fs::end(at); at.increment(problem)) {
    if (at->path().filename() == ".git") {
      at.disable_recursion_pending();
    } else {
      paths.push_back(joined(start, system::to_text(at->path().lexically_relative(root))));
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(system::to_path(folder), ignored))
    names.push_back(system::to_text(entry.path().filename()));
  std::sort(names.begin(), names.end());
  return names;
}

void write_file(const std::string& path, std::string_view text) {
  std::ofstream file(system::to_path(path), std::ios::binary);
  if (!file.write(text.data(), static_cast<std::streamsize>(text.size())).flush())
    throw std::system_error(errno, std::generic_category(), concat("cannot write ", quote(path)));
}

}  // namespace kubelith::render
