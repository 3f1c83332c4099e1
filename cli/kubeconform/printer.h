// kubeconform's output formats.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "cli/kubeconform/settings.h"
#include "cli/output.h"
#include "cli/result.h"

namespace kubelith::cli::kubeconform {

enum class Status : uint8_t { Valid, Invalid, Error, Skipped, Empty };

struct Outcome {
  std::string file;
  Status status = Status::Empty;
  Result object;  // its names, and for an invalid one its errors, with JSON Pointers for fields
  std::string message;

  bool has_failed() const { return status == Status::Invalid || status == Status::Error; }
};

struct Counts {
  std::array<size_t, 5> by_status{};

  size_t& operator[](Status status) { return by_status[static_cast<size_t>(status)]; }
  size_t operator[](Status status) const { return by_status[static_cast<size_t>(status)]; }
  size_t objects() const { return by_status[0] + by_status[1] + by_status[2] + by_status[3]; }
};

class Printer {
 public:
  virtual ~Printer() = default;
  virtual void add(const Outcome& outcome) = 0;
  virtual void finish(const Counts& counts, size_t files) = 0;
};

std::unique_ptr<Printer> make_printer(Output& out, const Settings& settings);

}  // namespace kubelith::cli::kubeconform
