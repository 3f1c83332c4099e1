// Shows objects to CEL as the server does: with no schema, as JSON would have them. Nothing is copied.
#pragma once

#include <map>

#include "core/cel/datum.h"

namespace kubelith::admission {

// A handle is the slot of a List, Map or Record.
class WireReader : public cel::Host {
 public:
  explicit WireReader(Arena& arena) : arena_(arena) {}
  virtual ~WireReader() = default;

  // An absent value is null. The slot must outlive the result.
  cel::Datum read(const Value& slot);

  size_t count(const void* handle) override;
  std::string_view key(const void* handle, size_t index) override;
  cel::Datum value(const void* handle, size_t index) override;
  bool find(const void* handle, std::string_view key, cel::Datum& found) override;

 protected:
  // The slot that value() reads.
  static const Value& slot_at(const Value& container, size_t index);

 private:
  const Value& parsed(const Value& raw);

  Arena& arena_;
  std::map<const Value*, const Value*> parsed_;
};

}  // namespace kubelith::admission
