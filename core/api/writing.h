// What the writes of objects share with the requests that are only answered.
#pragma once

#include "core/api/call.h"

namespace kubelith::api {

// The object that the call sends, which is of the kind that its path takes and names no other namespace.
std::shared_ptr<Document> read_sent_object(const Call& call, std::string_view body, std::string_view content_type);

void check_namespace(const Call& call, Value object);

}  // namespace kubelith::api
