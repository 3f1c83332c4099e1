// Charts and schemas from elsewhere, kept in the user's cache.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "core/run/render/launcher.h"

namespace kubelith::render {

// With neither set, it is not in the cache and may not be downloaded.
struct Downloaded {
  std::string path;
  std::string problem;
};

// Threads share it. What is in the cache is used whether or not downloads are allowed.
class Downloads {
 public:
  // `launch` is borrowed.
  Downloads(const run::Launcher& launch, bool are_allowed) : launch_(launch), are_allowed_(are_allowed && launch) {}

  bool are_allowed() const { return are_allowed_; }
  // The archive, by `helm pull`.
  Downloaded chart(const std::string& repository, const std::string& name, const std::string& version);
  // By `curl`.
  Downloaded file(const std::string& url);

 private:
  // `launch_into` gives the command that puts one file into a folder. What may change is fetched again after a day.
  Downloaded fetch(const std::string& what, bool may_change,
                   const std::function<run::Launch(const std::string&)>& launch_into);

  struct Entry {
    std::once_flag is_fetched;
    Downloaded result;
  };

  const run::Launcher& launch_;
  bool are_allowed_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

inline bool is_web_address(std::string_view text) {
  return text.starts_with("https://") || text.starts_with("http://");
}

}  // namespace kubelith::render
