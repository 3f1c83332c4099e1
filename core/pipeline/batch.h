// Judges any number of objects into one report, each as an update of the previous object that it pairs with.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/codec/reader.h"
#include "core/pipeline/validator.h"

namespace kubelith {

class Batch {
 public:
  // Takes the findings of one object or, with null, that of text which cannot be read.
  using Sink = std::function<void(const Object*, Report)>;

  // With a `sink`, the findings go there and the report stays empty.
  explicit Batch(const Validator& validator, Sink sink = {}) : validator_(validator), sink_(std::move(sink)) {}

  void add_previous(const std::shared_ptr<const Document>& document, std::span<const Object> objects);
  // Throws ReadError.
  void add_previous(Reader reader);

  // Objects are paired by identity, except that an object that `is_alone` is an update of a lone previous one.
  void check(const Document& document, std::span<const Object> objects, bool is_alone);
  // Text that cannot be read, or holds no document, is a finding.
  void check(Reader reader);

  Report take_report() { return std::move(report_); }

 private:
  Subject previous_of(const Object& object, bool is_alone);
  void deliver(const Object* object, Report report);

  const Validator& validator_;
  Sink sink_;
  Arena scratch_;
  Report report_;
  std::vector<std::shared_ptr<const Document>> previous_documents_;
  std::vector<Subject> previous_;
  std::unordered_map<std::string, Subject> previous_by_identity_;  // made on first need
};

}  // namespace kubelith
