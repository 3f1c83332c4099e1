// Answers to the rules of those kinds in pkg/apis/core/validation.
#include "core/groups/core/configuration.h"

#include <algorithm>
#include <vector>

#include "core/base/base64.h"
#include "core/codec/json_reader.h"
#include "core/groups/core/key_pair.h"
#include "core/rules/metadata.h"

namespace kubelith {

using namespace core::v1;

namespace {

constexpr size_t kMostDataBytes = size_t{1} << 20;

size_t size_of(String value) { return value.size(); }

size_t size_of(Bytes value) {
  const std::string_view text = value.text();
  return (text.find_last_not_of('=') + 1) * 3 / 4;
}

// Returns the size of the values.
template <class Item>
size_t check_keys(Checker& c, Map<Item> data) {
  size_t bytes = 0;
  for (auto [key, value] : data) {
    c.format(key, kConfigKey);
    bytes += size_of(value);
  }
  return bytes;
}

void check_size(Checker& c, const Path& at, size_t bytes) {
  if (bytes <= kMostDataBytes) return;
  c.report(at, Reason::TooLong, "data-size"_rule,
           concat("the values take ", bytes, " bytes, and the limit is 1 MiB: split them over several objects"));
}

void check_frozen(Checker& c, View now, View before) {
  // Here the server tells an empty map from the unset one that it stored.
  if (now.is_set() == before.is_set() && same(now, before)) return;
  c.forbidden(
      now, "marked-immutable"_rule,
      "the object is marked immutable, so this cannot change: delete it and create it again, or use a new name");
}

std::string decoded(Bytes value) { return base64_decode(value.text()).value_or(""); }

bool is_json_object(std::string text) {
  // Go takes any bytes inside a string, whether UTF-8 or not.
  std::replace_if(
      text.begin(), text.end(), [](char byte) { return (byte & 0x80) != 0; }, '?');
  try {
    Arena scratch;
    const Value value = read_json(scratch, text);
    return value.is(Value::Kind::Map) || value.is(Value::Kind::Null);
  } catch (const ReadError&) {
    return false;
  }
}

// Where the user wrote an entry of data, so that a finding has its line.
View as_written(Secret secret, std::string_view key) {
  const String text = secret.string_data()[key];
  return text.is_set() ? View(text) : secret.data()[key];
}

void check_secret_data(Checker& c, Secret secret) {
  check_keys(c, secret.string_data());
  size_t bytes = 0;
  for (auto [key, value] : secret.data()) {
    if (!secret.string_data().contains(key)) c.format(key, kConfigKey);
    bytes += size_of(value);
  }
  check_size(c, secret.data(), bytes);
}

void report_missing_key(Checker& c, Secret secret, std::string_view key) {
  c.missing(Path(secret.data()).key(key), "secret-type-key"_rule,
            concat("a Secret of type ", secret.type().value(), " needs ", key, ": add it to data or stringData"));
}

bool require_key(Checker& c, Secret secret, std::string_view key) {
  if (secret.data().contains(key)) return true;
  report_missing_key(c, secret, key);
  return false;
}

void check_registry_credentials(Checker& c, Secret secret, std::string_view key) {
  if (require_key(c, secret, key) && !is_json_object(decoded(secret.data()[key]))) {
    c.invalid(as_written(secret, key), "secret-docker-json"_rule,
              "the value is not a JSON object: make it with `kubectl create secret docker-registry`");
  }
}

void check_account_name(Checker& c, Map<String> annotations) {
  constexpr std::string_view kAccount = "kubernetes.io/service-account.name";
  if (!annotations[kAccount].empty()) return;
  c.missing(Path(annotations).key(kAccount), "secret-account-name"_rule,
            "add this annotation, with the name of the ServiceAccount that the token is for");
}

void check_key_pair(Checker& c, Secret secret) {
  const bool has_certificate = require_key(c, secret, "tls.crt");
  if (!require_key(c, secret, "tls.key") || !has_certificate) return;
  const std::string_view problem =
      key_pair_problem(decoded(secret.data()["tls.crt"]), decoded(secret.data()["tls.key"]));
  if (problem.empty()) return;
  c.warn(as_written(secret, "tls.crt"), "secret-key-pair"_rule,
         concat(problem, ": give a certificate and its own key, both in PEM"));
}

void check_contents_for_type(Checker& c, Secret secret) {
  const String type = secret.type();
  const Map<Bytes> data = secret.data();
  if (type == "kubernetes.io/service-account-token") {
    check_account_name(c, secret.metadata().annotations());
  } else if (type == "kubernetes.io/dockercfg") {
    check_registry_credentials(c, secret, ".dockercfg");
  } else if (type == "kubernetes.io/dockerconfigjson") {
    check_registry_credentials(c, secret, ".dockerconfigjson");
  } else if (type == "kubernetes.io/basic-auth" && !data.contains("username") && !data.contains("password")) {
    report_missing_key(c, secret, "username");
    report_missing_key(c, secret, "password");
  } else if (type == "kubernetes.io/ssh-auth" && data["ssh-privatekey"].text().empty()) {
    report_missing_key(c, secret, "ssh-privatekey");
  } else if (type == "kubernetes.io/tls") {
    check_key_pair(c, secret);
  }
}

}  // namespace

void check_config_map(Checker& c, ConfigMap config, ConfigMap previous) {
  check_metadata_and_finalizers(c, config.metadata(), Scope::Namespaced);
  const size_t text_bytes = check_keys(c, config.data());
  check_size(c, Path(config.data()).as("[]"), text_bytes + check_keys(c, config.binary_data()));
  for (auto [key, value] : config.binary_data()) {
    if (!config.data().contains(key)) continue;
    c.invalid(config.data()[key], "config-key-repeated"_rule, "binaryData has this key too: remove one of them");
  }
  if (!previous.immutable().value()) return;
  check_frozen(c, config.immutable(), previous.immutable());
  check_frozen(c, config.binary_data(), previous.binary_data());
  if (!config.data().empty() || !previous.data().empty()) check_frozen(c, config.data(), previous.data());
}

void default_secret(Editor& e, Secret secret) {
  e.default_text(secret.type(), "Opaque");
  if (secret.string_data().empty()) return;
  std::vector<Entry> merged;
  for (auto [key, value] : secret.data()) {
    if (!secret.string_data().contains(key)) merged.push_back({key.raw(), value.raw()});
  }
  for (auto [key, value] : secret.string_data()) {
    merged.push_back({key.raw(), Value::string(e.arena(), e.arena().copy(base64_encode(value)))});
  }
  e.put(secret.data(), Value::map(e.arena(), merged));
}

void check_secret(Checker& c, Secret secret, Secret previous) {
  check_metadata_and_finalizers(c, secret.metadata(), Scope::Namespaced);
  const Rename as_data(c, secret.string_data(), secret.data());
  check_secret_data(c, secret);
  check_contents_for_type(c, secret);
  // It was kept this long only for the lines of findings.
  Editor(c).clear(secret.string_data());
  if (previous.is_set()) c.immutable(secret.type(), previous.type());
  if (!previous.immutable().value()) return;
  check_frozen(c, secret.immutable(), previous.immutable());
  check_frozen(c, secret.data(), previous.data());
}

}  // namespace kubelith
