// Who sends a request, and whether they may.
#pragma once

#include <optional>

#include "core/admission/authorization/rights.h"
#include "core/api/call.h"

namespace kubelith::api {

Sender administrator();

// Whose token it is. Nothing if it is nobody's, or no longer good, or for none of `audiences`.
std::optional<Sender> holder_of(Cluster& cluster, std::string_view token, std::vector<std::string_view> audiences = {});

// By the request's token and its headers of impersonation. It takes a token out of the path. Throws a Refusal.
Sender authenticate(Cluster& cluster, HttpRequest& http);

admission::Decision decide(const Cluster& cluster, const admission::User& user, const admission::Access& access);

// These throw a Refusal. The second is for an update or an apply that turns out to create its object.
void authorize(const Cluster& cluster, const Sender& sender, const HttpRequest& http, const Route& route);
void authorize_creation(const Call& call);

// What tokens are for, unless they say otherwise.
inline constexpr std::string_view kServerAudience = "https://kubernetes.default.svc";

}  // namespace kubelith::api
