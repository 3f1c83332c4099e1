// How the server reaches a webhook. Admission and conversion webhooks each have their own type for it.
#pragma once

#include "core/rules/checker.h"

namespace kubelith {

void check_webhook_url(Checker& c, String url);
void check_webhook_service(Checker& c, String name, String space, String path, Int port);

template <class ClientConfig>
void check_webhook_client(Checker& c, ClientConfig config) {
  const auto service = config.service();
  if (config.url().is_set() == service.is_set()) {
    c.missing(config, "webhook-target"_rule, "set url or service, and not both");
  } else if (service.is_set()) {
    check_webhook_service(c, service.name(), service.namespace_(), service.path(), service.port());
  } else {
    check_webhook_url(c, config.url());
  }
}

}  // namespace kubelith
