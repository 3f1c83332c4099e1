#include "core/api/reading.h"

#include <algorithm>

#include "core/api/judging.h"
#include "core/api/versions.h"
#include "core/base/base64.h"
#include "core/gen/gates.h"

namespace kubelith::api {
namespace {

// Where a list goes on. Clients take it for opaque.
struct Continuation {
  uint64_t version = 0;   // 0 to go on in the present, once the list's own version is forgotten
  int64_t remaining = 0;  // 0 if it has not been counted
  std::string after;

  std::string token() const { return base64_for_url(concat(version, ' ', remaining, ' ', after)); }

  static Continuation of(std::string token) {
    std::replace(token.begin(), token.end(), '-', '+');
    std::replace(token.begin(), token.end(), '_', '/');
    token.append((4 - token.size() % 4) % 4, '=');
    const std::string text = base64_decode(token).value_or("");
    std::string_view rest = text;
    const std::optional<int64_t> version = parse_int64(take_digits(rest));
    const std::optional<int64_t> remaining = take_char(rest, ' ') ? parse_int64(take_digits(rest)) : std::nullopt;
    if (!version || !remaining || !take_char(rest, ' ') || rest.empty())
      throw bad_request("invalid continue token: pass one just as a list gave it");
    return {static_cast<uint64_t>(*version), *remaining, std::string(rest)};
  }
};

std::vector<Cause> faults_of_watch(const ListOptions& options, bool has_watch_lists) {
  std::vector<Cause> faults;
  const auto forbid = [&](std::string_view field, std::string_view why) {
    faults.push_back(cause(Reason::Forbidden, field, why));
  };
  if (options.sends_initial_events) {
    if (options.version_match != "NotOlderThan") forbid("resourceVersionMatch", "sendInitialEvents needs NotOlderThan");
    if (!has_watch_lists) forbid("sendInitialEvents", "this needs the feature gate WatchList");
  }
  if (options.version_match.empty()) return faults;
  if (!options.sends_initial_events) forbid("resourceVersionMatch", "in a watch, this needs sendInitialEvents");
  if (options.version_match != "NotOlderThan")
    faults.push_back(cause(Reason::NotSupported, "resourceVersionMatch", "a watch takes only NotOlderThan"));
  if (!options.continuation.empty()) forbid("resourceVersionMatch", "this does not go with continue");
  return faults;
}

std::vector<Cause> faults_of_list(const ListOptions& options) {
  std::vector<Cause> faults;
  const auto forbid = [&](std::string_view why) {
    faults.push_back(cause(Reason::Forbidden, "resourceVersionMatch", why));
  };
  if (!options.version_match.empty()) {
    if (options.version_text.empty()) forbid("this needs a resourceVersion");
    if (!options.continuation.empty()) forbid("this does not go with continue");
    if (options.version_match != "Exact" && options.version_match != "NotOlderThan")
      faults.push_back(cause(Reason::NotSupported, "resourceVersionMatch", "use Exact or NotOlderThan"));
    if (options.version_match == "Exact" && options.version_text == "0") forbid("Exact does not go with the version 0");
  }
  if (options.sends_initial_events)
    faults.push_back(cause(Reason::Forbidden, "sendInitialEvents", "this is for watches"));
  return faults;
}

Continuation start_of(const Call& call, const ListOptions& options) {
  if (!options.continuation.empty()) {
    Continuation given = Continuation::of(std::string(options.continuation));
    if (!options.version_text.empty() && options.version_text != "0")
      throw bad_request("a continue token has its own resourceVersion; give none beside it");
    return given;
  }
  const uint64_t version = parse_resource_version(options.version_text, 400);
  check_reached(call.cluster(), version);
  const bool is_exact = options.version_match == "Exact" || (options.version_match.empty() && options.limit > 0);
  return {.version = is_exact ? version : 0};
}

// Only the metadata can be tested while the storage is held still, so that takes objects a batch at a time.
// Gives the version of what it saw, and whether there is more after the page.
std::pair<uint64_t, bool> fill_page(const Call& call, const ListOptions& options, Continuation place,
                                    std::vector<StoredPtr>& page) {
  const size_t limit = options.limit > 0 ? options.limit : SIZE_MAX;
  for (size_t batch_size = limit;; batch_size = std::max<size_t>(batch_size, 500)) {
    std::vector<StoredPtr> batch;
    bool has_more = false;
    const Storage::Range range{call.resource->stored_kind(), call.space(), place.after, place.version};
    place.version = call.cluster().storage.scan(range, [&](const StoredPtr& object) {
      has_more = batch.size() == batch_size;
      if (!has_more && options.selection.matches_metadata(*object)) batch.push_back(object);
      return !has_more;
    });
    for (const StoredPtr& object : batch) {
      if (page.size() == limit) return {place.version, true};
      if (is_selected(call.cluster(), *call.resource, options.selection, object)) page.push_back(object);
    }
    if (!has_more || page.size() == limit) return {place.version, has_more};
    place.after = Storage::position_of(batch.back()->key.space, batch.back()->key.name);
  }
}

}  // namespace

uint64_t parse_resource_version(std::string_view text, int code) {
  std::string_view rest = text;
  const std::optional<int64_t> version = text.empty() ? 0 : parse_int64(take_digits(rest));
  if (version && rest.empty()) return *version;
  throw Refusal(code, code == 400 ? "BadRequest" : "", concat("invalid resource version: ", quote(text)));
}

ListOptions::ListOptions(const Call& call)
    : selection(*call.resource, call.http.parameter("labelSelector"), call.http.parameter("fieldSelector")),
      version_text(call.http.parameter("resourceVersion")),
      version_match(call.http.parameter("resourceVersionMatch")),
      continuation(call.http.parameter("continue")),
      limit(call.http.number("limit").value_or(0)),
      timeout_seconds(call.http.number("timeoutSeconds").value_or(0)),
      sends_initial_events(call.http.flag("sendInitialEvents")) {
  const bool has_watch_lists = call.cluster().validator->catalog().gates().enabled(Gate::WatchList);
  std::vector<Cause> faults =
      call.route.verb == "watch" ? faults_of_watch(*this, has_watch_lists) : faults_of_list(*this);
  if (!faults.empty()) throw invalid_options("ListOptions", std::move(faults));
  // With the gate, the state that a plain watch starts with ends in a bookmark too.
  if (has_watch_lists && !sends_initial_events && (version_text.empty() || version_text == "0"))
    sends_initial_events = true;
  if (!call.route.name.empty()) selection.allow_only(call.route.name);
}

void check_reached(const Cluster& cluster, uint64_t version) {
  const uint64_t current = cluster.storage.version();
  if (version <= current) return;
  Refusal refusal(504, "Timeout", concat("Timeout: Too large resource version: ", version, ", current: ", current), {},
                  {{"ResourceVersionTooLarge", "Too large resource version", ""}});
  refusal.retry_after_seconds = 1;
  throw Refusal(refusal);
}

bool is_selected(Cluster& cluster, const Resource& resource, const Selection& selection, const StoredPtr& object) {
  if (!selection.matches_metadata(*object)) return false;
  return !selection.looks_inside() ||
         selection.matches_inside(Tree(read_as(cluster, resource, object), resource.type).root());
}

Page select_page(const Call& call, const ListOptions& options) {
  const Storage& storage = call.cluster().storage;
  const Continuation start = start_of(call, options);
  Page page;
  const auto [version, has_more] = fill_page(call, options, start, page.objects);
  page.metadata.emplace_back("resourceVersion", std::to_string(version));
  const bool is_of_one =
      !options.selection.only_name().empty() && (!call.space().empty() || !call.resource->is_namespaced);
  if (!has_more || is_of_one) {
    if (call.resource->custom != nullptr && call.media.view == Media::View::Object)
      page.metadata.emplace_back("continue", "");
    return page;
  }
  const Key& last = page.objects.back()->key;
  Continuation next{version, 0, Storage::position_of(last.space, last.name)};
  // The count travels in the token, so that paging through a list walks it only twice.
  if (options.selection.is_everything() && start.remaining > options.limit) {
    next.remaining = start.remaining - options.limit;
  } else if (options.selection.is_everything()) {
    storage.scan({call.resource->stored_kind(), call.space(), next.after, version},
                 [&](const StoredPtr& /*object*/) { return ++next.remaining > 0; });
  }
  page.metadata.emplace_back("continue", next.token());
  if (next.remaining > 0) page.metadata.emplace_back("remainingItemCount", next.remaining);
  return page;
}

HttpResponse get_object(Call& call) {
  check_reached(call.cluster(), parse_resource_version(call.http.parameter("resourceVersion"), 500));
  std::string json = read_as(call.cluster(), *call.resource, call.existing());
  return call.answer(200, call.route.subresource == "scale" ? scale_json(*call.resource, json) : std::move(json));
}

HttpResponse list_objects(Call& call) {
  const ListOptions options(call);
  try {
    const Page page = select_page(call, options);
    return call.answer_list(read_as(call.cluster(), *call.resource, page.objects), page.metadata);
  } catch (const Refusal& refusal) {
    if (refusal.code != 410 || options.continuation.empty()) throw;
    // A client that can bear a list from two moments goes on with this.
    Tree status(refusal.status().text(), TypeName{"v1", "Status"}.type());
    status.set("metadata.continue", Continuation{.after = start_of(call, options).after}.token());
    return call.answer_status(refusal.code, status.root());
  }
}

}  // namespace kubelith::api
