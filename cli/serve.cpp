// `kubelith serve`. The work is done by a second program, so that no other command loads libevent and OpenSSL.
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "cli/command.h"
#include "cli/flags.h"
#include "core/base/text.h"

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

// The other program takes each setting as NAME=VALUE, then "--" and the command.
int serve(const Arguments& arguments) {
  const std::string program = std::filesystem::canonical("/proc/self/exe").replace_filename("kubelith-serve");
  std::vector<std::string> words{program};
  for (const Flag* flag : kServeFlags) {
    const bool is_list = flag == &kDisablePluginsFlag || flag == &kFeatureGatesFlag;
    for (const std::string_view value : is_list ? arguments.list(*flag) : arguments.all(*flag))
      words.push_back(concat(flag->name, '=', value));
  }
  words.emplace_back("--");
  words.insert(words.end(), arguments.operands().begin(), arguments.operands().end());

  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execv(program.c_str(), pointers.data());
  throw Failure(concat("cannot run ", program, ": ", std::strerror(errno),
                       "; it comes with the release archive and with a build from source, and not with the wheel"));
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
        "  kubelith serve --cluster export.yaml -- helm upgrade shop ./chart\n"
        "  kubelith serve --kubeconfig test.kubeconfig &\n",
    .flags = kServeFlags,
    .run = serve,
};

}  // namespace kubelith::cli
