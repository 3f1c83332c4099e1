#pragma once

#include <string>

#include "core/rules/finding.h"

namespace kubelith::api {

// A finding's message, after the stock phrase by which clients and their tests know that sort of fault, if it has one.
std::string message_with_phrase(const Finding& finding);

}  // namespace kubelith::api
