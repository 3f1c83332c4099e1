// Paths, as text and on the disk. They are kept as the user would write them, with no "." or ".." inside. The current
// folder is ".".
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kubelith::render {

std::string joined(std::string_view folder, std::string_view path);
std::string folder_of(std::string_view path);
std::string_view file_name_of(std::string_view path);
// From a folder, with links followed.
std::string way_to(const std::string& path, const std::string& folder);
// The same by their names alone.
std::string path_from(const std::string& folder, const std::string& path);
// By their names alone. A folder is inside itself.
bool is_inside(const std::string& path, const std::string& folder);
// Whether a name in it starts with a dot.
bool is_hidden(std::string_view path);
bool is_file(const std::string& path);
bool is_folder(const std::string& path);
// As is_inside(), with links followed.
bool stays_inside(const std::string& path, const std::string& folder);

// The names at the start of a pattern that have no wildcard.
std::string fixed_start_of(std::string_view pattern);
// Whether each name of the path matches one of the pattern's. "**" stands for any number of names.
bool matches_by_names(std::string_view pattern, std::string_view path);
// All that is in `top`/`start`, and that itself, in order and relative to `top`. Links to folders are not followed.
std::vector<std::string> paths_below(const std::string& top, const std::string& start);

// The names of what a folder holds, in order. None if it cannot be listed.
std::vector<std::string> names_in(const std::string& folder);

void write_file(const std::string& path, std::string_view text);

}  // namespace kubelith::render
