// All that is asked of OpenSSL.
#pragma once

#include <openssl/ssl.h>

#include <string>

#include "cli/serve/owned.h"

namespace kubelith::serve {

using TlsContext = Owned<SSL_CTX, SSL_CTX_free>;

struct ServerIdentity {
  TlsContext context;
  std::string authority;  // its certificate, in PEM
};

// A certificate for loopback, from an authority that signs nothing else. No key leaves memory.
ServerIdentity make_identity();

// For a connection to `host`, which must show a certificate that one of `ca_bundle` has signed.
TlsContext client_context(std::string_view ca_bundle, const std::string& host);

// As kl_server_set_signature_verifier() wants it.
int has_own_signature(const char* der, size_t size);

}  // namespace kubelith::serve
