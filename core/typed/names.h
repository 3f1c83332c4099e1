// The names that fields and types go by in other languages.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kubelith::typed {

// "hostIPs" gives "host_ips". Only ASCII letters and digits are kept, and the result starts with a letter.
std::string snake_case(std::string_view json_name);
// "hostIPs" gives "HostIPs", and "x-y" gives "XY". The same characters are kept, so it may be empty.
std::string pascal_case(std::string_view json_name);

// Each of `words` has a space on both sides.
bool is_among(std::string_view words, std::string_view word);

// Hands out each name once. A name that is taken gains "_2", "_3" and so on.
class UniqueNames {
 public:
  std::string take(const std::string& wanted);

 private:
  std::unordered_map<std::string, size_t> last_suffix_;
};

// A distinct name for each of `json_names`, whatever their order. One that `convert` leaves alone keeps its name.
std::vector<std::string> distinct_names(const std::vector<std::string_view>& json_names,
                                        std::string (*convert)(std::string_view), UniqueNames taken = {});

}  // namespace kubelith::typed
