// The program behind `kubelith serve`, which has read the flags and passes them as NAME=VALUE, then "--" and a command.
#include <event2/thread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef KUBELITH_STATIC_GLIBC
#include <nss.h>
#endif

#include <csignal>
#include <cstdio>
#include <cstring>
#include <vector>

#include "cli/serve/listener.h"
#include "cli/serve/private_files.h"
#include "cli/serve/tls.h"
#include "cli/serve/webhook_client.h"
#include "core/base/text.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

namespace kubelith::serve {
namespace {

constexpr int kCannotRun = 2;
// As shells have them.
constexpr int kCommandNotFound = 127;
constexpr int kKilledBySignal = 128;

struct Settings {
  Owned<kl_options, kl_options_free> options;
  unsigned flags = KL_SERVER_REQUIRE_TOKEN;
  uint16_t port = 0;
  std::string kubeconfig;
  std::string save;
  char** command = nullptr;

  void set(std::string_view name, const std::string& value) {
    kl_error* error = nullptr;
    if (name == "kubernetes-version") check(kl_options_set_release(options.get(), value.c_str(), &error), error);
    if (name == "schema") check(kl_options_add_schema_path(options.get(), value.c_str(), &error), error);
    if (name == "cluster") check(kl_options_add_server_path(options.get(), value.c_str(), &error), error);
    if (name == "disable-admission-plugins")
      check(kl_options_disable_server_plugin(options.get(), value.c_str(), &error), error);
    if (name == "feature-gates") set_gate(value);
    if (name == "port") set_port(value);
    if (name == "kubeconfig") kubeconfig = value;
    if (name == "save") check_writable(save = value);
    if (name == "controllers") flags |= KL_SERVER_CONTROLLERS;
    if (name == "all-apis") flags |= KL_SERVER_ALL_APIS;
    if (name == "no-admission") flags |= KL_SERVER_NO_ADMISSION;
  }

  void set_gate(std::string_view setting) const {
    const bool is_on = setting.ends_with("=true");
    if (!is_on && !setting.ends_with("=false"))
      throw std::runtime_error(concat("write the feature gate ", quote(setting), " as Name=true or Name=false"));
    kl_error* error = nullptr;
    check(kl_options_set_feature_gate(options.get(), std::string(setting.substr(0, setting.rfind('='))).c_str(),
                                      is_on ? 1 : 0, &error),
          error);
  }

  void set_port(std::string_view text) {
    const int64_t number = parse_int64(text).value_or(-1);
    if (number < 0 || number > UINT16_MAX) throw std::runtime_error(concat(quote(text), " is not a port"));
    port = static_cast<uint16_t>(number);
  }
};

Settings read_settings(char** words) {
  kl_options* options = nullptr;
  kl_error* error = nullptr;
  check(kl_options_new(&options, &error), error);
  Settings settings;
  settings.options.reset(options);
  for (; *words != nullptr && std::strchr(*words, '=') != nullptr; ++words) {
    const std::string_view word = *words;
    settings.set(word.substr(0, word.find('=')), std::string(word.substr(word.find('=') + 1)));
  }
  if (*words == nullptr || std::string_view(*words) != "--") throw std::runtime_error("run this as `kubelith serve`");
  if (words[1] != nullptr) settings.command = words + 1;
  return settings;
}

// Ends the serving when the command ends or, if there is none, at a signal.
class Supervisor {
 public:
  Supervisor(event_base* loop, Listener& listener) : listener_(listener) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) {
      // That is how nohup asks for the server, and its command, to outlive the terminal.
      if (number == SIGHUP && std::signal(SIGHUP, SIG_IGN) == SIG_IGN) continue;
      const auto handle = [](evutil_socket_t signal, short, void* self) {
        static_cast<Supervisor*>(self)->on_signal(signal);
      };
      signals_.emplace_back(require(evsignal_new(loop, number, handle, this), "handle signals"));
      event_add(signals_.back().get(), nullptr);
    }
  }

  void start(char** command, const std::string& kubeconfig) {
    setenv("KUBECONFIG", kubeconfig.c_str(), 1);
    setenv("USE_EXISTING_CLUSTER", "true", 1);
    // The server ignores a broken pipe, which the command must not inherit.
    std::signal(SIGPIPE, SIG_DFL);
    const int failure = posix_spawnp(&child_, command[0], nullptr, nullptr, command, environ);
    std::signal(SIGPIPE, SIG_IGN);
    if (failure == 0) return;
    std::fprintf(stderr, "kubelith: cannot run %s: %s\n", quote(command[0]).c_str(), std::strerror(failure));
    finish(kCommandNotFound);
  }

  int status() const { return status_; }

 private:
  void on_signal(int number) {
    if (child_ == 0) return number == SIGCHLD ? void() : finish(status_);
    // A terminal interrupts the command itself, and many commands take a second interrupt as an order not to clean up.
    const bool is_from_terminal = number == SIGINT && tcgetpgrp(STDIN_FILENO) == getpgrp();
    if (number != SIGCHLD && !is_from_terminal) kill(child_, number);
    int outcome = 0;
    if (waitpid(child_, &outcome, WNOHANG) == child_)
      finish(WIFEXITED(outcome) ? WEXITSTATUS(outcome) : kKilledBySignal + WTERMSIG(outcome));
  }

  void finish(int status) {
    status_ = status;
    child_ = 0;
    listener_.stop();
  }

  Listener& listener_;
  std::vector<Owned<event, event_free>> signals_;
  pid_t child_ = 0;
  int status_ = 0;
};

// Each watch is a connection of its own.
void allow_many_connections() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Owned<event_base, event_base_free> new_loop() {
  const Owned<event_config, event_config_free> config(require(event_config_new(), "start an event loop"));
  // Each request switches reading and writing on and off several times. This tells the kernel only what comes of that.
  event_config_set_flag(config.get(), EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
  return Owned<event_base, event_base_free>(require(event_base_new_with_config(config.get()), "start an event loop"));
}

void save_objects(const kl_server* server, const std::string& path) {
  kl_buffer* text = nullptr;
  kl_error* error = nullptr;
  check(kl_server_save(server, &text, &error), error);
  const Owned<kl_buffer, kl_buffer_free> owned(text);
  write_private_file(path, view(kl_buffer_text(text)));
}

int run(Settings settings) {
  const Kubeconfig kubeconfig(settings.kubeconfig);
  kl_server* made = nullptr;
  kl_error* error = nullptr;
  check(kl_server_new(settings.options.get(), settings.flags, &made, &error), error);
  const Owned<kl_server, kl_server_free> server(made);
  settings.options.reset();
  kl_server_set_webhook_caller(server.get(), post_to_webhook, nullptr);
  kl_server_set_signature_verifier(server.get(), has_own_signature);

  evthread_use_pthreads();
  // It would print a warning for each client that hangs up. After an error, it ends the process.
  event_set_log_callback([](int severity, const char* message) {
    if (severity == EVENT_LOG_ERR) std::fprintf(stderr, "kubelith: %s\n", message);
  });
  const ServerIdentity identity = make_identity();
  const Owned<event_base, event_base_free> loop = new_loop();
  Listener listener(loop.get(), server.get(), identity.context.get(), settings.port);
  Supervisor supervisor(loop.get(), listener);
  kubeconfig.write(listener.port(), identity.authority, view(kl_server_token(server.get())));
  if (settings.command != nullptr) {
    supervisor.start(settings.command, kubeconfig.path());
  } else {
    std::fprintf(stderr, "Serving on https://127.0.0.1:%u with KUBECONFIG=%s\n", listener.port(),
                 kubeconfig.path().c_str());
  }
  allow_many_connections();
  event_base_dispatch(loop.get());
  if (!settings.save.empty()) save_objects(server.get(), settings.save);
  return supervisor.status();
}

}  // namespace
}  // namespace kubelith::serve

int main(int /*count*/, char** words) {
  using namespace kubelith::serve;
  std::signal(SIGPIPE, SIG_IGN);
#ifdef KUBELITH_STATIC_GLIBC
  // Any other way to look up a webhook's host would load a module of the system's glibc, which may be another release.
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("protocols", "files");
#endif
  try {
    return run(read_settings(words + 1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kubelith: %s\n", error.what());
    return kCannotRun;
  }
}
