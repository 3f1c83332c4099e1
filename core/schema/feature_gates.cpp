#include "core/schema/feature_gates.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/schema/gate_table.h"

namespace kubelith {
namespace {

using schema::GateHistory;
using schema::kGates;
using schema::Stage;

constexpr std::string_view kAllAlpha = "AllAlpha";
constexpr std::string_view kAllBeta = "AllBeta";

std::string release_name(int release) { return concat("1.", release); }

[[noreturn]] void refuse_unknown(std::string_view name) {
  std::vector<std::string_view> names = {kAllAlpha, kAllBeta};
  for (size_t i = 1; i < kGateCount; ++i) names.push_back(kGates[i].name);
  constexpr size_t kMostSuggestions = 5;
  std::vector<std::string_view> likely = nearest(name, names, kMostSuggestions);
  if (likely.empty() && !name.empty()) {
    // The names are long, so people remember a part.
    for (const std::string_view known : names) {
      const bool holds_it = ascii_lower(known).find(ascii_lower(name)) != std::string::npos;
      if (holds_it && likely.size() < kMostSuggestions) likely.push_back(known);
    }
  }
  const std::string near = join(likely, " or ");
  throw std::invalid_argument(
      concat("there is no feature gate ", quote(name), near.empty() ? "" : concat("; did you mean ", near, "?")));
}

void check_settable(const GateHistory& gate, Release release, bool on) {
  const schema::GateState state = gate.in(release);
  const char* fixed = state.on ? "on" : "off";
  if (state.stage == Stage::Absent) {
    Release first = release;
    while (gate.in(first).stage == Stage::Absent) ++first;
    throw std::invalid_argument(concat("Kubernetes ", release_name(release), " has no feature gate ", gate.name,
                                       ": it is new in ", release_name(first)));
  }
  if (state.stage == Stage::Removed) {
    throw std::invalid_argument(concat("Kubernetes ", release_name(release), " no longer has the feature gate ",
                                       gate.name, ": leave it out, it is always ", fixed));
  }
  if (state.locked && on != state.on) {
    throw std::invalid_argument(
        concat("the feature gate ", gate.name, " is locked ", fixed, " in Kubernetes ", release_name(release)));
  }
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Release parse_release(std::string_view text) {
  const std::string_view version = text.substr(text.starts_with('v') ? 1 : 0);
  // Clusters report versions such as v1.34.1-eks-113cf36 and v1.34.3+k3s1.
  const std::vector<std::string_view> parts = split(version.substr(0, version.find_first_of("-+")), '.');
  if (parts[0] == "1" && (parts.size() == 2 || (parts.size() == 3 && is_number(parts[2])))) {
    for (Release release = kOldestRelease; release <= kNewestRelease; ++release) {
      if (parts[1] == std::to_string(release)) return release;
    }
  }
  throw std::invalid_argument(concat(quote(text), " is not a supported Kubernetes release: choose one from ",
                                     release_name(kOldestRelease), " to ", release_name(kNewestRelease)));
}

std::string_view gate_name(Gate gate) { return kGates[static_cast<size_t>(gate)].name; }

void FeatureGates::Bits::assign(size_t index, bool on) {
  const uint64_t bit = uint64_t{1} << (index % 64);
  words[index / 64] = on ? words[index / 64] | bit : words[index / 64] & ~bit;
}

FeatureGates::FeatureGates(Release release) : release_(release) {
  for (size_t i = 0; i < kGateCount; ++i) enabled_.assign(i, kGates[i].in(release).on);
}

void FeatureGates::set(std::string_view name, bool on) {
  if (name == kAllAlpha || name == kAllBeta) {
    const Stage stage = name == kAllAlpha ? Stage::Alpha : Stage::Beta;
    for (size_t i = 0; i < kGateCount; ++i) {
      if (kGates[i].in(release_).stage == stage && !set_by_name_.test(i)) enabled_.assign(i, on);
    }
    return;
  }
  const GateHistory* gate =
      std::partition_point(kGates + 1, std::end(kGates), [&](const GateHistory& other) { return other.name < name; });
  if (gate == std::end(kGates) || gate->name != name) refuse_unknown(name);
  check_settable(*gate, release_, on);
  const auto index = static_cast<size_t>(gate - kGates);
  enabled_.assign(index, on);
  set_by_name_.assign(index, true);
}

}  // namespace kubelith
