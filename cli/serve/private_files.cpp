#include "cli/serve/private_files.h"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/pipeline/schema_files.h"

namespace kubelith::serve {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOwnMark = "# Written by kubelith serve, and good for as long as that runs.\n";

[[noreturn]] void cannot_write(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), concat("cannot write ", path));
}

}  // namespace

void check_writable(const std::string& path) {
  if (fs::exists(path) && !fs::is_regular_file(path)) throw std::runtime_error(concat(path, " is not a plain file"));
  if (access(fs::absolute(path).parent_path().c_str(), W_OK) != 0) cannot_write(path);
}

void write_private_file(const std::string& path, std::string_view text) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) cannot_write(path);
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0) break;
    text.remove_prefix(written);
  }
  if (close(descriptor) == 0 && text.empty() && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  cannot_write(path);
}

Kubeconfig::Kubeconfig(const std::string& path) {
  if (path.empty()) {
    temporary_folder_ = fs::absolute(fs::temp_directory_path() / "kubelith-XXXXXX");
    if (mkdtemp(temporary_folder_.data()) == nullptr) cannot_write(temporary_folder_);
    path_ = temporary_folder_ + "/kubeconfig";
    return;
  }
  check_writable(path);
  path_ = fs::absolute(path);
  if (!fs::exists(path)) return;
  const std::string old = read_file(path);
  if (!old.starts_with(kOwnMark) && old.find("clusters") != std::string::npos)
    throw std::runtime_error(
        concat(path, " is the kubeconfig of something else, and would be lost; name another file"));
  // Whoever waits for the file must not take that of an earlier server for it.
  fs::remove(path);
}

Kubeconfig::~Kubeconfig() {
  std::error_code ignored;
  if (!temporary_folder_.empty()) fs::remove_all(temporary_folder_, ignored);
}

void Kubeconfig::write(uint16_t port, std::string_view certificate, std::string_view token) const {
  write_private_file(path_, concat(kOwnMark,
                                   "apiVersion: v1\n"
                                   "kind: Config\n"
                                   "current-context: kubelith\n"
                                   "contexts:\n"
                                   "- name: kubelith\n"
                                   "  context:\n"
                                   "    cluster: kubelith\n"
                                   "    user: admin\n"
                                   "clusters:\n"
                                   "- name: kubelith\n"
                                   "  cluster:\n"
                                   "    server: https://127.0.0.1:",
                                   port,
                                   "\n"
                                   "    certificate-authority-data: ",
                                   base64_encode(certificate),
                                   "\n"
                                   "users:\n"
                                   "- name: admin\n"
                                   "  user:\n"
                                   "    token: \"",
                                   token, "\"\n"));
}

}  // namespace kubelith::serve
