#include "cli/serve/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <span>
#include <utility>

namespace kubelith::serve {
namespace {

using Certificate = Owned<X509, X509_free>;
using Bytes = Owned<BIO, BIO_free>;

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Extension = std::pair<int, const char*>;

// As on a real server, an authority signs the server's certificate: rustls takes none that is its own authority.
constexpr Extension kOfAuthority[] = {
    {NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
    {NID_key_usage, "critical,keyCertSign"},
    {NID_subject_key_identifier, "hash"},
};
constexpr Extension kOfServer[] = {
    {NID_basic_constraints, "critical,CA:FALSE"},
    {NID_key_usage, "critical,digitalSignature"},
    {NID_ext_key_usage, "serverAuth"},
    {NID_authority_key_identifier, "keyid"},
    {NID_subject_alt_name, "IP:127.0.0.1,DNS:localhost"},
};

struct Holder {
  Key key;
  Certificate certificate;
};

// With no issuer, it signs its own certificate.
Holder new_holder(const char* name, std::span<const Extension> extensions, const Holder* issuer) {
  constexpr long kHour = 3600;
  constexpr const char* kWhat = "make a certificate";
  Holder holder{Key(require(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), "make a key")),
                Certificate(require(X509_new(), kWhat))};
  const Holder& signer = issuer != nullptr ? *issuer : holder;
  X509* const made = holder.certificate.get();
  // Every server's issuer has the same name, and a client may remember the pair of that and the serial number.
  uint64_t serial = 0;
  require(RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1, kWhat);
  require(ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1), kWhat);
  require(X509_set_version(made, X509_VERSION_3), kWhat);
  require(X509_gmtime_adj(X509_getm_notBefore(made), -kHour), kWhat);
  require(X509_gmtime_adj(X509_getm_notAfter(made), kHour * 24 * 365), kWhat);
  require(X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                     reinterpret_cast<const unsigned char*>(name), -1, -1, 0),
          kWhat);
  require(X509_set_issuer_name(made, X509_get_subject_name(signer.certificate.get())), kWhat);
  require(X509_set_pubkey(made, holder.key.get()), kWhat);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, signer.certificate.get(), made, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(X509V3_EXT_conf_nid(nullptr, &context, id, value));
    require(extension != nullptr && X509_add_ext(made, extension.get(), -1) != 0, kWhat);
  }
  require(X509_sign(made, signer.key.get(), EVP_sha256()), "sign a certificate");
  return holder;
}

TlsContext new_context(const SSL_METHOD* method) {
  TlsContext context(require(SSL_CTX_new(method), "set up TLS"));
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // HTTP has its own ways to tell that a message is whole, and many peers just close the socket.
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  return context;
}

}  // namespace

ServerIdentity make_identity() {
  const Holder authority = new_holder("kubelith-ca", kOfAuthority, nullptr);
  const Holder server = new_holder("kubelith", kOfServer, &authority);
  TlsContext context = new_context(TLS_server_method());
  require(SSL_CTX_use_certificate(context.get(), server.certificate.get()), "set up TLS");
  require(SSL_CTX_use_PrivateKey(context.get(), server.key.get()), "set up TLS");
  SSL_CTX_set_num_tickets(context.get(), 0);

  const Bytes pem(BIO_new(BIO_s_mem()));
  require(pem != nullptr && PEM_write_bio_X509(pem.get(), authority.certificate.get()) != 0, "write a certificate");
  char* text = nullptr;
  const long size = BIO_get_mem_data(pem.get(), &text);
  return {std::move(context), std::string(text, size)};
}

TlsContext client_context(std::string_view ca_bundle, const std::string& host) {
  TlsContext context = new_context(TLS_client_method());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (ca_bundle.empty()) SSL_CTX_set_default_verify_paths(context.get());
  const Bytes pem(BIO_new_mem_buf(ca_bundle.data(), static_cast<int>(ca_bundle.size())));
  // As in Go, a block that cannot be read is passed over. Left to itself, OpenSSL would ask the terminal for a
  // password.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  while (BIO_pending(pem.get()) > 0) {
    if (const Certificate trusted{PEM_read_bio_X509(pem.get(), nullptr, no_password, nullptr)})
      X509_STORE_add_cert(SSL_CTX_get_cert_store(context.get()), trusted.get());
  }

  X509_VERIFY_PARAM* const wanted = SSL_CTX_get0_param(context.get());
  // As in Go, any certificate of the bundle is trusted, whether or not it is a root.
  X509_VERIFY_PARAM_set_flags(wanted, X509_V_FLAG_PARTIAL_CHAIN);
  // Go also takes a host's name only from the alternative names, and never from the common name.
  X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str()) == 0)
    require(X509_VERIFY_PARAM_set1_host(wanted, host.c_str(), 0), "set up TLS");
  ERR_clear_error();
  return context;
}

int has_own_signature(const char* der, size_t size) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(der);
  const Owned<X509_REQ, X509_REQ_free> request(d2i_X509_REQ(nullptr, &bytes, static_cast<long>(size)));
  const bool is_right = request != nullptr && X509_REQ_verify(request.get(), X509_REQ_get0_pubkey(request.get())) == 1;
  // What is left here would be taken for an error of the next connection that this thread serves.
  ERR_clear_error();
  return is_right ? 1 : 0;
}

}  // namespace kubelith::serve
