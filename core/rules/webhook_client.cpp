#include "core/rules/webhook_client.h"

#include <algorithm>

#include "core/base/names.h"
#include "core/base/url.h"

namespace kubelith {
namespace {

bool is_service_path(std::string_view path) {
  if (path.empty() || path == "/") return true;
  if (!take_char(path, '/')) return false;
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::vector<std::string_view> segments = split(path, '/');
  return std::all_of(segments.begin(), segments.end(), is_dns1123_subdomain);
}

constexpr Format kServicePath{is_service_path, "webhook-path"_rule,
                              "a webhook's path: start with '/', and make each part a DNS name"};

}  // namespace

// The URL is not quoted, since it may hold a password.
void check_webhook_url(Checker& c, String url) {
  const std::optional<Url> parsed = Url::parse(url);
  if (!parsed) return c.missing(url, "webhook-url"_rule, "this is not a URL; write it as https://host/path");
  if (parsed->scheme != "https" || parsed->host.empty() || parsed->user || !parsed->raw_query.empty() ||
      !parsed->fragment.empty()) {
    c.invalid(url, "webhook-url"_rule, "write this as https://host/path, with no user, query or fragment");
  }
}

void check_webhook_service(Checker& c, String name, String space, String path, Int port) {
  // The server has these two the wrong way round.
  if (name.empty()) c.missing(Path(name).up().child("namespace"), "webhook-service"_rule, "give the service's name");
  if (space.empty()) c.missing(Path(space).up().child("name"), "webhook-service"_rule, "give the service's namespace");
  c.port_number(port, Unset::IsChecked);
  c.format(path, kServicePath);
}

}  // namespace kubelith
