// The cluster addresses and node ports of Services.
#pragma once

#include <set>
#include <string>

#include "core/api/stored.h"

namespace kubelith::api {

struct Cluster;

// The server takes a failure to allocate this one for a fault of its own.
inline constexpr std::string_view kHealthCheckPort = "spec.healthCheckNodePort";

class Allocator {
 public:
  // Gives a Service that is about to be stored what it lacks. Nothing is taken until it is stored.
  // As on the server, a dry run gets an address and ports that no Service could have, and its own are checked less.
  // Throws a Refusal if it names what another has or what is out of range, or if a range is full.
  void fill(const Cluster& cluster, Tree& service, const Stored* previous, bool is_dry_run) const;
  void note(const Change& change);

 private:
  class Filling;

  std::set<std::string> taken_;  // addresses and port numbers
};

}  // namespace kubelith::api
