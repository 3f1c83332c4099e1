#include "core/admission/authorization/coverage.h"

#include <set>

#include "core/admission/fields.h"

namespace kubelith::admission {
namespace {

using rbac::v1::PolicyRule;

bool has_verb(PolicyRule rule, const Access& access) { return has_item_or_wildcard(rule.verbs(), access.verb); }
bool has_group(PolicyRule rule, const Access& access) { return has_item_or_wildcard(rule.api_groups(), access.group); }

// There is "*/scale", but no "pods/*".
bool has_resource(PolicyRule rule, const Access& access) {
  if (access.subresource.empty()) return has_item_or_wildcard(rule.resources(), access.resource);
  return has_item_or_wildcard(rule.resources(), concat(access.resource, '/', access.subresource)) ||
         has_item(rule.resources(), concat("*/", access.subresource));
}

bool has_name(PolicyRule rule, const Access& access) {
  return rule.resource_names().empty() || has_item(rule.resource_names(), access.name);
}

bool has_every_name(PolicyRule rule, const Access& /*access*/) { return rule.resource_names().empty(); }

bool has_path(PolicyRule rule, const Access& access) {
  for (const String url : rule.non_resource_urls()) {
    const std::string_view pattern = url.value();
    const std::string_view prefix = pattern.substr(0, pattern.find_last_not_of('*') + 1);
    if (pattern.ends_with('*') ? access.path.starts_with(prefix) : access.path == pattern) return true;
  }
  return false;
}

// One of the lists whose product a rule allows.
struct Dimension {
  std::vector<std::string_view> values;
  std::string_view Access::*part;
  bool (*is_held_by)(PolicyRule, const Access&);
};

std::vector<std::string_view> values_of(List<String> items) {
  std::vector<std::string_view> values;
  for (const String item : items) values.push_back(item);
  return values;
}

uint64_t cost_of_test(PolicyRule rule) {
  constexpr size_t kNamesForOne = 16;
  return 1 + (rule.verbs().size() + rule.api_groups().size() + rule.resources().size() + rule.resource_names().size() +
              rule.non_resource_urls().size()) /
                 kNamesForOne;
}

// Walks the product, with the rules that still hold. Those decide all that lies below, so each set is tried once.
class GapSearch {
 public:
  GapSearch(std::span<const PolicyRule> held, std::vector<Dimension> dimensions, size_t most, std::vector<Access>& gaps,
            Effort& effort)
      : held_(held), dimensions_(std::move(dimensions)), most_(most), gaps_(gaps), effort_(effort) {}

  void run() {
    for (const Dimension& dimension : dimensions_) {
      if (dimension.values.empty()) return;
    }
    std::vector<size_t> all(held_.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = i;
    descend(0, {}, all);
  }

 private:
  void descend(size_t depth, Access access, const std::vector<size_t>& candidates) {
    if (depth == dimensions_.size()) {
      if (candidates.empty()) gaps_.push_back(access);
      return;
    }
    if (gapless_.contains({depth, candidates})) return;
    const size_t gaps_before = gaps_.size();
    const Dimension& dimension = dimensions_[depth];
    for (const std::string_view value : dimension.values) {
      if (gaps_.size() == most_) return;
      access.*dimension.part = value;
      if (dimension.part == &Access::resource) split_resource(access);
      std::vector<size_t> remaining;
      for (const size_t i : candidates) {
        effort_.spend(cost_of_test(held_[i]));
        if (dimension.is_held_by(held_[i], access)) remaining.push_back(i);
      }
      descend(depth + 1, access, remaining);
    }
    if (gaps_.size() == gaps_before) gapless_.emplace(depth, candidates);
  }

  static void split_resource(Access& access) {
    const size_t slash = access.resource.find('/');
    const bool has_subresource = slash != std::string_view::npos && slash + 1 < access.resource.size();
    access.subresource = has_subresource ? access.resource.substr(slash + 1) : "";
    if (has_subresource) access.resource = access.resource.substr(0, slash);
  }

  std::span<const PolicyRule> held_;
  std::vector<Dimension> dimensions_;
  size_t most_;
  std::vector<Access>& gaps_;
  Effort& effort_;
  std::set<std::pair<size_t, std::vector<size_t>>> gapless_;
};

}  // namespace

bool allows(PolicyRule rule, const Access& access) {
  if (!has_verb(rule, access)) return false;
  if (!access.path.empty()) return has_path(rule, access);
  return has_group(rule, access) && has_resource(rule, access) && has_name(rule, access);
}

std::vector<Access> not_held(PolicyRule wanted, std::span<const PolicyRule> held, size_t most, Effort& effort) {
  const Dimension groups{values_of(wanted.api_groups()), &Access::group, has_group};
  const Dimension resources{values_of(wanted.resources()), &Access::resource, has_resource};
  const Dimension verbs{values_of(wanted.verbs()), &Access::verb, has_verb};
  const Dimension paths{values_of(wanted.non_resource_urls()), &Access::path, has_path};
  const Dimension every_name{{""}, &Access::name, has_every_name};
  const Dimension names{values_of(wanted.resource_names()), &Access::name, has_name};
  std::vector<Access> gaps;
  GapSearch(held, {groups, resources, names.values.empty() ? every_name : names, verbs}, most, gaps, effort).run();
  GapSearch(held, {paths, verbs}, most, gaps, effort).run();
  return gaps;
}

}  // namespace kubelith::admission
