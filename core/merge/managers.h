// The entries of metadata.managedFields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/merge/error.h"
#include "core/merge/field_set.h"

namespace kubelith::merge {

// Who writes. One name is several managers if it both applies and updates, or updates through several versions.
struct Writer {
  std::string_view name;
  bool applies = false;
  std::string_view api_version;
  std::string_view subresource;

  bool is_same_manager(const Writer& other) const {
    return name == other.name && applies == other.applies && subresource == other.subresource &&
           (applies || api_version == other.api_version);
  }
};

struct Manager : Writer {
  FieldSet fields;
  std::string_view time;   // empty if it has none
  bool is_latest = false;  // it wrote in this request, whether or not the time is known
  Value written;           // the fieldsV1 that it was read from, if it was
  FieldSet written_fields;
};

using Managers = std::vector<Manager>;

// Throws merge::Error for what no server would have written. Of two entries for one manager, the later counts.
Managers read_managers(Arena& arena, Value entries);
// In the server's order; absent if there are none.
Value write_managers(Arena& arena, Managers managers);

// Null if there is none.
Manager* find_manager(Managers& managers, const Writer& writer);

// Keeps at most ten entries for updates, by joining the oldest as the server does.
void cap_updaters(Arena& arena, Managers& managers);

// For a message: "helm", or "kubectl" (through scale).
std::string describe(const Writer& writer);

}  // namespace kubelith::merge
