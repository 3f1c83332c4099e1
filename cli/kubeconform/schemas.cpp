#include "cli/kubeconform/schemas.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "cli/command.h"
#include "cli/kubeconform/http.h"
#include "cli/output.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/run/pieces.h"
#include "core/system/paths.h"

namespace kubelith::cli::kubeconform {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kDefaultLayout =
    "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json";

bool is_url(std::string_view location) { return location.starts_with("http://") || location.starts_with("https://"); }

// A manifest's kind and apiVersion become part of a path or URL, and must not lead it elsewhere.
bool is_safe_name(std::string_view name) {
  return name.find("..") == kNone && std::all_of(name.begin(), name.end(), [](char c) {
           return is_ascii_letter(c) || is_ascii_digit(c) || c == '.' || c == '-' || c == '_';
         });
}

std::optional<std::string> read_file(const std::string& path) {
  try {
    return std::string(run::Contents(path, nullptr).bytes());
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory || error.code() == std::errc::not_a_directory)
      return std::nullopt;
    throw Failure(concat("failed to open schema at ", path, ": ", error.code().message()));
  }
}

// Under another name first, so that a run beside this one never reads half a file.
void write_file(const std::string& path, std::string_view text) {
  const std::string draft = concat(path, '.', std::random_device()());
  std::ofstream file(system::to_path(draft), std::ios::binary);
  file.write(text.data(), static_cast<std::streamsize>(text.size()));
  file.close();
  std::error_code failure(file ? 0 : errno, std::generic_category());
  if (file) std::filesystem::rename(system::to_path(draft), system::to_path(path), failure);
  if (!failure) return;
  complain(concat("warning: cannot write ", path, ": ", failure.message()));
  std::filesystem::remove(system::to_path(draft), failure);
}

bool is_json_object(std::string_view text) {
  return trim_space(text).starts_with('{') && !run::DocumentStream(nullptr, text, InputMode::Server).next().error;
}

}  // namespace

SchemaFinder::SchemaFinder(const Settings& settings) : settings_(settings) {
  for (const std::string_view location : settings.schema_locations) {
    // All that the default location has is built in.
    if (location == "default") continue;
    templates_.push_back(concat(location, location.ends_with("json") ? "" : kDefaultLayout));
    expand(templates_.back(), "v1", "Pod");
  }
}

std::string SchemaFinder::expand(std::string_view location, std::string_view api_version, std::string_view kind) const {
  const std::vector<std::string_view> parts = split(api_version, '/');
  const std::pair<std::string_view, std::string> variables[] = {
      {".NormalizedKubernetesVersion", concat(settings_.release == "master" ? "" : "v", settings_.release)},
      {".StrictSuffix", settings_.is_strict ? "-strict" : ""},
      {".ResourceKind", ascii_lower(kind)},
      {".ResourceAPIVersion", std::string(parts.back())},
      {".Group", std::string(parts.front())},
      {".KindSuffix", ascii_lower(concat('-', split(parts[0], '.')[0], parts.size() > 1 ? concat('-', parts[1]) : ""))},
  };
  std::string out;
  for (std::string_view rest = location;;) {
    const size_t open = rest.find("{{");
    out += rest.substr(0, open);
    if (open == kNone) return out;
    const size_t close = rest.find("}}", open);
    const std::string_view name = close == kNone ? "" : trim_space(rest.substr(open + 2, close - open - 2));
    const auto* variable = std::find_if(std::begin(variables), std::end(variables),
                                        [&](const auto& known) { return known.first == name; });
    if (variable == std::end(variables))
      throw Failure(concat("-schema-location has an unknown variable at ", quote(rest.substr(open))));
    out += variable->second;
    rest.remove_prefix(close + 2);
  }
}

const FoundSchema& SchemaFinder::find(std::string_view api_version, std::string_view kind) {
  std::unique_lock lock(mutex_);
  Search& search = searches_[concat(api_version, '\n', kind)];
  lock.unlock();
  std::call_once(search.done, [&] {
    const std::vector<std::string_view> parts = split(api_version, '/');
    if (parts.size() > 2 || !is_safe_name(parts.front()) || !is_safe_name(parts.back()) || !is_safe_name(kind)) return;
    for (const std::string& location : templates_) {
      if (!search.found.schema && search.found.failure.empty())
        try_location(expand(location, api_version, kind), search.found);
    }
  });
  return search.found;
}

void SchemaFinder::try_location(const std::string& location, FoundSchema& found) const {
  struct Missing {};
  std::string last_fetched;
  const auto fetch_or_throw = [&](const std::string& wanted) {
    last_fetched = wanted;
    std::optional<std::string> text = fetch(wanted);
    if (!text) throw Missing();
    return std::move(*text);
  };
  try {
    found.schema = std::make_unique<const json_schema::JsonSchema>(location, fetch_or_throw);
  } catch (const Missing&) {
    if (last_fetched != location)
      found.passed_over = concat(location, " refers to ", last_fetched, ", which is missing");
  } catch (const ReadError& error) {
    if (is_url(last_fetched)) {
      found.passed_over = concat(location, " cannot be used: ", error.what());
    } else {
      found.failure =
          concat("the schema at ", last_fetched, " is not JSON: line ", error.position.line, ": ", error.what());
    }
  } catch (const std::invalid_argument& error) {
    found.passed_over = concat(location, " cannot be used: ", error.what());
  } catch (const std::runtime_error& error) {
    found.failure = error.what();
  }
}

std::optional<std::string> SchemaFinder::fetch(const std::string& location) const {
  if (is_url(location)) return download(location);
  if (!location.starts_with("file:")) return read_file(location);
  return read_file(system::from_uri_path(location.substr(location.starts_with("file://") ? 7 : 5)));
}

std::optional<std::string> SchemaFinder::download(const std::string& url) const {
  // As kubeconform names it, so that the two can share a cache.
  const std::string cached = settings_.cache.empty() ? "" : concat(settings_.cache, '/', sha256_in_hex(url));
  if (std::optional<std::string> text = read_file(cached); text && is_json_object(*text)) return text;
  Response response;
  try {
    response = http_get(url, settings_.skips_tls_check, settings_.timeout_seconds);
  } catch (const Failure& failure) {
    throw Failure(concat("failed downloading schema at ", url, ": ", failure.what()));
  }
  if (response.status == 404) return std::nullopt;
  if (response.status != 200)
    throw Failure(concat("failed downloading schema at ", url, ": HTTP status ", response.status));
  if (!cached.empty() && is_json_object(response.body)) write_file(cached, response.body);
  return std::move(response.body);
}

}  // namespace kubelith::cli::kubeconform
