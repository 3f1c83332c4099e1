#include "cli/inputs.h"
#include "cli/output.h"

namespace kubelith::cli {
namespace {

constexpr Flag kPackageFlag{"package", "NAME", "The Go package; crds if not given"};
constexpr Flag kExactFlag{"exact", "", "For Python: type an optional field as T | None, which must then be checked"};

int generate(const Arguments& arguments) {
  const std::span<const std::string_view> operands = arguments.operands();
  if (operands.empty() || (operands[0] != "python" && operands[0] != "go"))
    throw Failure("name the language first: python or go");
  if (operands.size() == 1 && !arguments.has(kSchemaFlag)) throw Failure("give the CRDs: a file, a folder or -");
  const std::vector<LoadedObject> inputs =
      operands.size() > 1 ? load_objects(operands.subspan(1)) : std::vector<LoadedObject>();
  const std::vector<Validator> validators = make_validators(arguments, load_options(arguments), inputs);
  if (arguments.has(kExactFlag) && operands[0] != "python") throw Failure("only Python source has --exact");
  const std::string language(arguments.has(kExactFlag) ? "python-exact" : operands[0]);
  const std::string package(arguments.value(kPackageFlag));
  kl_buffer* source = nullptr;
  kl_error* error = nullptr;
  check(kl_validator_generate(validators.front().handle(), language.c_str(),
                              arguments.has(kPackageFlag) ? package.c_str() : nullptr, &source, &error),
        error);
  return print(take_text(source));
}

constexpr const Flag* kGenerateFlags[] = {&kPackageFlag, &kExactFlag, &kSchemaFlag, &kReleaseFlag};

}  // namespace

constexpr Command kGenerateCommand{
    .name = "generate",
    .operands = "python|go PATH...",
    .summary = "Write typed source code for CRDs",
    .details =
        "One file goes to standard output, with a type for each served version of each CRD.\n\n"
        "Examples:\n"
        "  kubelith generate python crds/ > crds.py\n"
        "  kubelith generate go --package widgets widget-crd.yaml > widgets/types.go\n",
    .flags = kGenerateFlags,
    .run = generate,
};

}  // namespace kubelith::cli
