// What a run has to say about each object.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/admission/claims.h"
#include "core/merge/differences.h"
#include "core/pipeline/request.h"

namespace kubelith::run {

inline std::string_view operation_name(Operation operation) {
  return operation == Operation::Create ? "create" : operation == Operation::Update ? "update" : "unchanged";
}

struct Result {
  enum class Type : uint8_t {
    Object,
    Unreadable,    // text from which no object could be read; the report says why
    Gone,          // a previous object that no input pairs with
    SkippedFile,   // `note` says why
    UnopenedFile,  // `note` says why
    Notice,        // about the whole run, in `note`
  };

  Type type = Type::Object;
  Operation operation = Operation::Create;
  uint32_t line = 0;
  std::shared_ptr<const std::string> file;  // null for a notice
  ObjectName object;
  Report report;
  std::vector<Finding> pods;
  // Of a rendered object: the file of each of its errors, then of its warnings and `pods`. Otherwise empty.
  std::vector<std::string> finding_files;
  std::string note;  // of an object: why it was not judged, if it was not
  std::vector<std::string> skipped_checks;
  // As far as the settings keep them.
  std::shared_ptr<const Document> document;
  const Object* written = nullptr;  // in `document`
  std::shared_ptr<const Document> stored;
  std::shared_ptr<const Document> stored_before;
  std::shared_ptr<const merge::Differences> changes;
  // For each release, until the results are put in order and these are settled.
  std::vector<admission::Claims> claims;

  bool is_valid() const { return report.errors.empty(); }

  template <class Visit>
  void for_each_finding(const Visit& visit) {
    for (std::vector<Finding>* findings : {&report.errors, &report.warnings, &pods}) {
      for (Finding& finding : *findings) visit(finding);
    }
    for (admission::Claims& claimed : claims) {
      for (admission::Reservation& reservation : claimed.reservations) visit(reservation.refusal);
      for (admission::Charge& charge : claimed.charges) visit(charge.refusal);
      for (admission::Charge& charge : claimed.charges_of_pods) visit(charge.refusal);
    }
  }
};

}  // namespace kubelith::run
