// How findings and results name their object.
#pragma once

#include <initializer_list>
#include <vector>

#include "core/document/document.h"
#include "core/rules/finding.h"

namespace kubelith {

ObjectName name_of(const Object& object);

// Gives each finding that has no object this one.
void name_findings(const ObjectName& object, std::initializer_list<std::vector<Finding>*> lists);

}  // namespace kubelith
