#include "core/api/access.h"

#include <algorithm>

#include "core/api/chance.h"
#include "core/api/describing/discovery.h"
#include "core/base/url.h"

namespace kubelith::api {
namespace {

constexpr std::string_view kAccountPrefix = "system:serviceaccount:";
constexpr std::string_view kExtraPrefix = "impersonate-extra-";

// It takes as long wherever they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  unsigned difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
  return difference == 0;
}

void require(const Cluster& cluster, const Sender& sender, const admission::Access& access) {
  if (decide(cluster, sender.user, access).answer == admission::Decision::Allowed) return;
  const std::string who = concat("User \"", sender.user.name, "\" cannot ", access.verb);
  if (!access.path.empty()) throw forbidden({}, concat(who, " path ", quote(access.path)));
  throw forbidden(
      {std::string(access.group), std::string(access.resource), std::string(access.name)},
      concat(who, " resource \"", access.resource, access.subresource.empty() ? "" : "/", access.subresource,
             "\" in API group \"", access.group, '"',
             access.space.empty() ? " at the cluster scope" : concat(" in the namespace \"", access.space, '"')));
}

Sender impersonated(const Cluster& cluster, const HttpRequest& http, const Sender& sender) {
  const auto require_right = [&](std::string_view group, std::string_view resource, std::string_view name,
                                 std::string_view subresource = "", std::string_view space = "") {
    require(cluster, sender, {"impersonate", group, resource, subresource, space, name, {}});
  };
  Sender other;
  other.user.name = http.header("impersonate-user");
  other.uid = http.header("impersonate-uid");
  for (const std::string_view group : http.headers_named("impersonate-group")) other.user.groups.emplace_back(group);
  for (const auto& [name, value] : http.headers) {
    if (!name.starts_with(kExtraPrefix)) continue;
    const std::string key = name.substr(kExtraPrefix.size());
    const std::optional<Url> unescaped = Url::parse_request_uri("/" + key);
    other.extra[unescaped ? unescaped->path.substr(1) : key].push_back(value);
  }
  if (other.user.name.empty()) {
    if (other.user.groups.empty() && other.uid.empty() && other.extra.empty()) return sender;
    throw internal_error("groups, a uid and extras can be impersonated only with a user");
  }

  const std::vector<std::string_view> parts = split(other.user.name, ':');
  const bool is_account = other.user.name.starts_with(kAccountPrefix) && parts.size() == 4;
  is_account ? require_right("", "serviceaccounts", parts[3], "", parts[2])
             : require_right("", "users", other.user.name);
  for (const std::string& group : other.user.groups) require_right("", "groups", group);
  if (!other.uid.empty()) require_right("authentication.k8s.io", "uids", other.uid);
  for (const auto& [key, values] : other.extra) {
    for (const std::string& value : values) require_right("authentication.k8s.io", "userextras", value, key);
  }
  other.user = admission::authenticated(other.user);
  return other;
}

// The name that a list or watch is narrowed to counts for a rule with resourceNames.
std::string_view name_asked_for(const HttpRequest& http, const Route& route) {
  if (route.verb != "list" && route.verb != "watch") return route.name;
  for (std::string_view term : split(http.parameter("fieldSelector"), ',')) {
    constexpr std::string_view kByName = "metadata.name=";
    if (!term.starts_with(kByName)) continue;
    term.remove_prefix(kByName.size());
    take_char(term, '=');
    if (!term.empty() && http.parameter("fieldSelector").find('\\') == std::string_view::npos) return term;
  }
  return route.name;
}

}  // namespace

Sender administrator() { return {.user = admission::authenticated({})}; }

std::optional<Sender> holder_of(Cluster& cluster, std::string_view token, std::vector<std::string_view> audiences) {
  if (is_same_secret(token, cluster.token)) return administrator();
  const std::lock_guard lock(cluster.tokens_mutex);
  const auto found = cluster.tokens.find(token);
  if (found == cluster.tokens.end() || found->second.expiry <= now()) return std::nullopt;
  const IssuedToken& issued = found->second;
  for (const auto& [key, uid] : issued.bound_to) {
    const StoredPtr object = cluster.storage.get(key);
    if (object == nullptr || object->uid != uid) return std::nullopt;
  }
  if (audiences.empty()) audiences.push_back(kServerAudience);
  const bool is_meant = std::find_first_of(audiences.begin(), audiences.end(), issued.audiences.begin(),
                                           issued.audiences.end()) != audiences.end();
  return is_meant ? std::optional(issued.sender) : std::nullopt;
}

Sender authenticate(Cluster& cluster, HttpRequest& http) {
  const size_t size = cluster.token.size();
  const bool is_in_path =
      !http.path.empty() && is_same_secret(std::string_view(http.path).substr(1, size), cluster.token);
  if (is_in_path) http.path.erase(0, size + 1);

  const std::string_view credentials = http.header("authorization");
  constexpr std::string_view kBearer = "bearer ";
  std::optional<Sender> sender;
  if (ascii_lower(credentials.substr(0, kBearer.size())) == kBearer) {
    sender = holder_of(cluster, trim_space(credentials.substr(kBearer.size())));
  } else if (is_in_path || !cluster.settings.requires_token) {
    sender = administrator();
  } else if (is_public_path(http.path)) {
    sender = Sender{.user = {"system:anonymous", {"system:unauthenticated"}}};
  }
  if (!sender) throw unauthorized();
  return impersonated(cluster, http, *sender);
}

admission::Decision decide(const Cluster& cluster, const admission::User& user, const admission::Access& access) {
  if (std::find(user.groups.begin(), user.groups.end(), "system:masters") != user.groups.end())
    return {admission::Decision::Allowed, ""};
  const auto still = cluster.storage.hold_still();
  return admission::Rights(cluster.storage, cluster.release(), cluster.settings.admission, user).decide(access);
}

void authorize(const Cluster& cluster, const Sender& sender, const HttpRequest& http, const Route& route) {
  if (route.plural.empty())
    return require(cluster, sender,
                   {.verb = route.verb, .path = http.path.empty() ? "/" : std::string_view(http.path)});
  require(cluster, sender,
          {route.verb, route.group, route.plural, route.subresource, route.space, name_asked_for(http, route), {}});
}

void authorize_creation(const Call& call) {
  require(call.cluster(), call.sender,
          {"create", call.route.group, call.route.plural, "", call.space(), call.route.name, {}});
}

}  // namespace kubelith::api
