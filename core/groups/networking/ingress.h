#pragma once

#include "core/gen/networking_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void check_ingress(Checker& c, networking::v1::Ingress ingress, networking::v1::Ingress previous);

void default_ingress_class(Editor& e, networking::v1::IngressClass ingress_class);
void check_ingress_class(Checker& c, networking::v1::IngressClass ingress_class, networking::v1::IngressClass previous);

}  // namespace kubelith
