#include "cli/truncation.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>

#include "cli/command.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

// A signal handler may take no lock and allocate nothing, so the message is made beforehand and the list only grows.
struct MappedFile {
  kl_str memory;
  std::string message;
  const MappedFile* older;
};

std::atomic<const MappedFile*> newest_mapped_file = nullptr;

void on_bus_error(int signal, siginfo_t* details, void* /*context*/) {
  const auto* address = static_cast<const char*>(details->si_addr);
  for (const MappedFile* file = newest_mapped_file; file != nullptr; file = file->older) {
    if (address < file->memory.data || address >= file->memory.data + file->memory.size) continue;
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, file->message.data(), file->message.size());
    _exit(kCannotRun);
  }
  std::signal(signal, SIG_DFL);
  raise(signal);
}

}  // namespace

void watch_mapped_file(void* /*context*/, const char* path, kl_str memory) {
  auto* file =
      new MappedFile{memory, concat("kubelith: ", printable(path), ": the file was truncated while it was read\n"),
                     newest_mapped_file};
  while (!newest_mapped_file.compare_exchange_weak(file->older, file)) {
  }
  if (file->older != nullptr) return;
  struct sigaction action {};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &action, nullptr);
}

}  // namespace kubelith::cli
