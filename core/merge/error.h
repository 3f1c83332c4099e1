#pragma once

#include <stdexcept>
#include <string>

#include "core/document/value.h"
#include "core/rules/finding.h"

namespace kubelith::merge {

// The HTTP status that the server answers with.
enum class Status : uint16_t { BadRequest = 400, TooLarge = 413, Unprocessable = 422, Internal = 500 };

// A patch or a merge that cannot be done. The message holds no value of the object but the keys of list items.
class Error : public std::runtime_error {
 public:
  Error(Status status, Rule rule, const std::string& message, Value culprit = {})
      : std::runtime_error(message), status(status), rule(rule), culprit(culprit) {}

  Status status;
  Rule rule;
  // The list or object at fault, if there is one, so that a caller can find it in its input: see identical().
  Value culprit;
};

}  // namespace kubelith::merge
