#include "core/admission/chain.h"

namespace kubelith::admission {
namespace {

// In the server's order.
constexpr Plugin kPlugins[] = {
    {"MutatingAdmissionPolicy", nullptr, nullptr},
    {"MutatingAdmissionWebhook", nullptr, nullptr},
    {"ValidatingAdmissionPolicy", nullptr, nullptr},
    {"ValidatingAdmissionWebhook", nullptr, nullptr},
};

void run(Request& request, const char* /*stage*/, void (*step)(Request&)) {
  if (step == nullptr) return;
  Checker& checker = request.checker();
  const size_t errors = checker.error_count();
  step(request);
  if (checker.error_count() > errors && request.outcome.refusal_code == 0) request.outcome.refusal_code = 403;
}

}  // namespace

void authorize(Request& request) { run(request, "authorization", nullptr); }

void mutate(Request& request) {
  for (const Plugin& plugin : kPlugins) run(request, plugin.name, plugin.mutate);
  if (!request.wants_reinvocation) return;
  request.is_reinvocation = true;
  for (const Plugin& plugin : kPlugins) run(request, plugin.name, plugin.mutate);
}

void authorize_grants(Request& request) { run(request, "authorization", nullptr); }

void validate(Request& request) {
  for (const Plugin& plugin : kPlugins) run(request, plugin.name, plugin.validate);
}

}  // namespace kubelith::admission
