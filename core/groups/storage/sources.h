// The kinds of storage that a pod's volume or a PersistentVolume can name.
#pragma once

#include <string_view>

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

void check_source(Checker& c, core::v1::AWSElasticBlockStoreVolumeSource source);
void check_source(Checker& c, core::v1::AzureDiskVolumeSource source);
void check_source(Checker& c, core::v1::AzureFileVolumeSource source);
void check_source(Checker& c, core::v1::AzureFilePersistentVolumeSource source);
void check_source(Checker& c, core::v1::CephFSVolumeSource source);
void check_source(Checker& c, core::v1::CephFSPersistentVolumeSource source);
void check_source(Checker& c, core::v1::CinderVolumeSource source);
void check_source(Checker& c, core::v1::CinderPersistentVolumeSource source);
void check_source(Checker& c, core::v1::CSIVolumeSource source);
void check_source(Checker& c, core::v1::CSIPersistentVolumeSource source);
void check_source(Checker& c, core::v1::EmptyDirVolumeSource source);
void check_source(Checker& c, core::v1::FCVolumeSource source);
void check_source(Checker& c, core::v1::FlexVolumeSource source);
void check_source(Checker& c, core::v1::FlexPersistentVolumeSource source);
void check_source(Checker& c, core::v1::FlockerVolumeSource source);
void check_source(Checker& c, core::v1::GCEPersistentDiskVolumeSource source);
void check_source(Checker& c, core::v1::GitRepoVolumeSource source);
void check_source(Checker& c, core::v1::GlusterfsVolumeSource source);
void check_source(Checker& c, core::v1::GlusterfsPersistentVolumeSource source);
void check_source(Checker& c, core::v1::HostPathVolumeSource source);
void check_source(Checker& c, core::v1::ISCSIVolumeSource source);
void check_source(Checker& c, core::v1::ISCSIPersistentVolumeSource source);
void check_source(Checker& c, core::v1::LocalVolumeSource source);
void check_source(Checker& c, core::v1::NFSVolumeSource source);
void check_source(Checker& c, core::v1::PersistentVolumeClaimVolumeSource source);
void check_source(Checker& c, core::v1::PhotonPersistentDiskVolumeSource source);
void check_source(Checker& c, core::v1::PortworxVolumeSource source);
void check_source(Checker& c, core::v1::QuobyteVolumeSource source);
void check_source(Checker& c, core::v1::RBDVolumeSource source);
void check_source(Checker& c, core::v1::RBDPersistentVolumeSource source);
void check_source(Checker& c, core::v1::ScaleIOVolumeSource source);
void check_source(Checker& c, core::v1::ScaleIOPersistentVolumeSource source);
void check_source(Checker& c, core::v1::StorageOSVolumeSource source);
void check_source(Checker& c, core::v1::StorageOSPersistentVolumeSource source);
void check_source(Checker& c, core::v1::VsphereVirtualDiskVolumeSource source);

// A volume has one source. The server checks the first that it meets and forbids the others, so the order in which
// they are offered here decides the findings.
class SourceChoice {
 public:
  SourceChoice(Checker& checker, View volume) : checker_(checker), volume_(volume) {}

  // Whether `source` is set and the first. `misspelling` is the server's name for it when it forbids it.
  bool takes(View source, std::string_view misspelling = {}) {
    if (!source.is_set()) return false;
    if (chosen_.is_set()) {
      forbid(source, misspelling);
      return false;
    }
    chosen_ = source;
    return true;
  }

  template <class Source>
  void offer(Source source, std::string_view misspelling = {}) {
    if (takes(source, misspelling)) check_source(checker_, source);
  }

  // For a source that the server checks even if it is not the first.
  template <class Source>
  void force(Source source) {
    if (!source.is_set()) return;
    chosen_ = source;
    check_source(checker_, source);
  }

  void require_one() const;

 private:
  void forbid(View source, std::string_view misspelling) const;

  Checker& checker_;
  View volume_;
  View chosen_;
};

// Required, TooLong or Invalid: a DNS name of up to 63 bytes, in any case.
void check_csi_driver_name(Checker& c, String name);

// With an initiator of its own, an iSCSI volume gets an interface named after the volume and the portal.
template <class Source>
void check_iscsi_interface_name(Checker& c, const Path& at, std::string_view volume_name, Source source) {
  if (source.initiator_name().is_set() && volume_name.size() + source.target_portal().size() > 63) {
    c.invalid(at, "iscsi-interface-length"_rule,
              "with initiatorName, the volume's name and targetPortal may take 63 bytes together: shorten one");
  }
}

// Warns of a driver that nodes have not had since the release 1.`removed`.
void warn_of_removed_driver(Checker& c, View source, int removed);

// The removed drivers that the server warns of both in pods and in PersistentVolumes.
template <class Volume>
void warn_of_removed_drivers(Checker& c, Volume volume) {
  const auto warn = [&c](View source, int removed) {
    if (source.is_set()) warn_of_removed_driver(c, source, removed);
  };
  warn(volume.photon_persistent_disk(), 16);
  warn(volume.scale_io(), 22);
  warn(volume.storageos(), 25);
  warn(volume.glusterfs(), 26);
  warn(volume.cephfs(), 31);
  warn(volume.rbd(), 31);
}

}  // namespace kubelith
