// `kubelith serve`. The work is done by a second program, so that no other command loads libevent and OpenSSL.

#include <system_error>

#include "cli/command.h"
#include "cli/flags.h"
#include "cli/system/process.h"
#include "core/base/text.h"
#include "core/system/files.h"

namespace kubelith::cli {
namespace {

constexpr Flag kServedClusterFlag{"cluster", "PATH", "Objects to start with: exports or manifests; repeatable"};
constexpr Flag kKubeconfigFlag{"kubeconfig", "FILE", "Where to write the kubeconfig, once the server is ready"};
constexpr Flag kSaveFlag{"save", "FILE", "Where to write all objects at the end, for --cluster"};
constexpr Flag kPortFlag{"port", "NUMBER", "On 127.0.0.1; a free one if not given"};
constexpr Flag kControllersFlag{"controllers", "", "Collect garbage by owner, and empty deleted namespaces"};
constexpr Flag kAllApisFlag{"all-apis", "", "Serve alpha and beta APIs too"};
constexpr Flag kNoAdmissionFlag{"no-admission", "", "Run no admission plugin"};
constexpr Flag kDisablePluginsFlag{"disable-admission-plugins", "NAMES", "Such as ServiceAccount, with commas"};

constexpr const Flag* kServeFlags[] = {&kReleaseFlag,     &kSchemaFlag,         &kServedClusterFlag, &kKubeconfigFlag,
                                       &kSaveFlag,        &kPortFlag,           &kControllersFlag,   &kAllApisFlag,
                                       &kNoAdmissionFlag, &kDisablePluginsFlag, &kFeatureGatesFlag};

std::string serving_program() {
  const std::string own = system::own_program_path();
  if (own.empty()) throw Failure("cannot find kubelith-serve, since /proc is not mounted");
  std::string program = concat(own.substr(0, own.rfind('/') + 1), "kubelith-serve", system::kProgramSuffix);
  if (!system::status_of(program)) {
    throw Failure(concat("`serve` was left out of this installation: there is no ", program,
                         ". The archives for Linux have it, and so does a build on Linux or macOS that finds "
                         "libevent and OpenSSL"));
  }
  return program;
}

// The other program takes each setting as NAME=VALUE, then "--" and the command.
int serve(const Arguments& arguments) {
  const std::string program = serving_program();
  std::vector<std::string> words{program};
  for (const Flag* flag : kServeFlags) {
    const bool is_list = flag == &kDisablePluginsFlag || flag == &kFeatureGatesFlag;
    for (const std::string_view value : is_list ? arguments.list(*flag) : arguments.all(*flag))
      words.push_back(concat(flag->name, '=', value));
  }
  words.emplace_back("--");
  words.insert(words.end(), arguments.operands().begin(), arguments.operands().end());

  try {
    system::become_program(words);
  } catch (const std::system_error& error) {
    throw Failure(concat("cannot run ", program, ": ", error.code().message()));
  }
}

}  // namespace

constexpr Command kServeCommand{
    .name = "serve",
    .operands = "[-- COMMAND...]",
    .summary = "Run an API server on loopback, for tests and rehearsals",
    .details =
        "It keeps everything in memory, and is no cluster: nothing is scheduled and nothing runs.\n"
        "With a command, it runs that with KUBECONFIG and USE_EXISTING_CLUSTER=true set, and exits as it does.\n"
        "Without one, it serves until it is interrupted.\n\n"
        "Examples:\n"
        "  kubelith serve -- go test ./...\n"
        "  kubelith serve --cluster export.yaml -- kubectl apply -f deploy/\n"
        "  kubelith serve --kubeconfig test.kubeconfig &\n",
    .flags = kServeFlags,
    .run = serve,
};

}  // namespace kubelith::cli
