// What the bookkeeping of core/merge needs to know of a kind and a request.
#pragma once

#include "core/merge/ownership.h"
#include "core/pipeline/passage.h"

namespace kubelith {

bool check_manager_name(Checker& c, const Path& at, std::string_view name);

class KindVersions final : public merge::Versions {
 public:
  KindVersions(const Exchange& exchange, const ServedKind& kind) : exchange_(exchange), kind_(kind) {}

  std::optional<merge::Type> type(std::string_view api_version) const override;
  Value convert(Value object, std::string_view from, std::string_view to) const override;
  merge::FieldSet writable(merge::FieldSet fields, std::string_view api_version) const override;

  // A manager that wrote in a version which the CRD no longer has, or null. The server cannot get past one.
  const merge::Manager* find_stranded(const merge::Managers& managers) const;
  // The request as a write by its manager.
  merge::Write write(bool applies) const;
  // The previous object as the server writes it or, with none, what Go makes of an empty one.
  Value live_object(const Passage* previous) const;

 private:
  std::optional<ServedKind> version(std::string_view api_version) const;
  bool has_status() const;

  const Exchange& exchange_;
  const ServedKind& kind_;
};

}  // namespace kubelith
