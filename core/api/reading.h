// What lists, watches and deletions of a collection have in common.
#pragma once

#include <optional>

#include "core/api/call.h"
#include "core/api/selectors.h"

namespace kubelith::api {

struct ListOptions {
  // Throws a Refusal for options that are malformed or do not go together.
  explicit ListOptions(const Call& call);

  Selection selection;
  std::string_view version_text;
  std::string_view version_match;
  std::string_view continuation;
  int64_t limit;
  int64_t timeout_seconds;  // these two are for a watch
  std::optional<bool> sends_initial_events;
};

// 0 for any. The server refuses one that is no number with 400 in a list and with 500 elsewhere: that is `code`.
uint64_t parse_resource_version(std::string_view text, int code);

struct Page {
  std::vector<StoredPtr> objects;
  Json::Members metadata;
};

Page select_page(const Call& call, const ListOptions& options);

bool is_selected(Cluster& cluster, const Resource& resource, const Selection& selection, const StoredPtr& object);

// Throws a Refusal if the server has not got so far.
void check_reached(const Cluster& cluster, uint64_t version);

}  // namespace kubelith::api
