// The files that a server leaves, which hold its token or its Secrets and so are for their owner's eyes alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kubelith::serve {

// It appears whole or not at all. Throws std::system_error.
void write_private_file(const std::string& path, std::string_view text);
// Throws now what that would throw later, as far as can be told.
void check_writable(const std::string& path);

class Kubeconfig {
 public:
  // With no path, it is a temporary file, which goes when this does. Throws if the file is another's kubeconfig.
  explicit Kubeconfig(const std::string& path);
  Kubeconfig(const Kubeconfig&) = delete;
  Kubeconfig& operator=(const Kubeconfig&) = delete;
  ~Kubeconfig();

  void write(uint16_t port, std::string_view certificate, std::string_view token) const;
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string temporary_folder_;
};

}  // namespace kubelith::serve
