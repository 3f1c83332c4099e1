// What `kubelith explain` shares with the language server.
#pragma once

#include <string>

#include "cli/decide.h"

namespace kubelith::cli {

// Where pip puts it for this program's own environment, or for a Python on the PATH. Empty if it is not there.
std::string installed_python_client();

// "list of Container"
std::string type_text(Value field);
// Of an answer of kl_validator_explain().
std::string explanation_text(Value answer, bool is_recursive);

}  // namespace kubelith::cli
