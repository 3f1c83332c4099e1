#pragma once

#include <kubelith.h>

namespace kubelith::serve {

// As kl_server_set_webhook_caller() wants it. It looks up no name, uses no proxy and follows no redirect.
void post_to_webhook(void* context, kl_webhook_call* call);

}  // namespace kubelith::serve
