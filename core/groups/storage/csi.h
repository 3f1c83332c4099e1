// The kinds of storage.k8s.io that CSI drivers work with.
#pragma once

#include "core/gen/storage_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void check_csi_driver(Checker& c, storage::v1::CSIDriver driver, storage::v1::CSIDriver previous);
void prepare_csi_driver(Editor& e, storage::v1::CSIDriver driver, storage::v1::CSIDriver previous);
void check_csi_node(Checker& c, storage::v1::CSINode node, storage::v1::CSINode previous);
void check_attachment(Checker& c, storage::v1::VolumeAttachment attachment, storage::v1::VolumeAttachment previous);

}  // namespace kubelith
