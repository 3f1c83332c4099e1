#include "core/typed/names.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace kubelith::typed {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_kept(char c) { return is_ascii_letter(c) || is_ascii_digit(c); }

bool starts_word(std::string_view name, size_t i) {
  if (!is_kept(name[i - 1])) return true;
  if (!is_upper(name[i])) return false;
  if (!is_upper(name[i - 1])) return true;
  // The last capital of a run starts the next word, unless what follows is the run's plural.
  const auto at = [&](size_t index) { return index < name.size() ? name[index] : '\0'; };
  return is_lower(at(i + 1)) && (at(i + 1) != 's' || is_lower(at(i + 2)));
}

}  // namespace

std::string snake_case(std::string_view json_name) {
  std::string name;
  for (size_t i = 0; i < json_name.size(); ++i) {
    if (!is_kept(json_name[i])) continue;
    if (!name.empty() && starts_word(json_name, i)) name += '_';
    name += ascii_lower(json_name[i]);
  }
  return name.empty() ? "field" : is_ascii_digit(name[0]) ? "field_" + name : name;
}

std::string pascal_case(std::string_view json_name) {
  std::string name;
  for (size_t i = 0; i < json_name.size(); ++i) {
    const char c = json_name[i];
    if (is_kept(c))
      name += is_lower(c) && (i == 0 || !is_kept(json_name[i - 1])) ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return name;
}

bool is_among(std::string_view words, std::string_view word) {
  return words.find(concat(' ', word, ' ')) != std::string_view::npos;
}

std::string UniqueNames::take(const std::string& wanted) {
  std::string name = wanted;
  while (!last_suffix_.emplace(name, 1).second) name = concat(wanted, '_', ++last_suffix_[wanted]);
  return name;
}

std::vector<std::string> distinct_names(const std::vector<std::string_view>& json_names,
                                        std::string (*convert)(std::string_view), UniqueNames taken) {
  std::vector<std::string> names;
  std::map<std::pair<bool, std::string_view>, size_t> in_turn;
  for (const std::string_view json_name : json_names) {
    names.push_back(convert(json_name));
    in_turn.emplace(std::pair(names.back() != json_name, json_name), names.size() - 1);
  }
  for (const auto& [key, index] : in_turn) names[index] = taken.take(names[index]);
  return names;
}

}  // namespace kubelith::typed
