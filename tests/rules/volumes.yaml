base:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec: {serviceAccountName: web, containers: [{name: app, image: app}]}
cases:
  - name: no source
    patch: {spec: {volumes: [{name: v}]}}
    warnings: []
    stored: {spec.volumes.0.emptyDir: {}}
  - name: no name
    patch: {spec: {volumes: [{emptyDir: {}}]}}
    errors: ['spec.volumes[0].name Required required']
  - name: repeated name
    patch: {spec: {volumes: [{name: v}, {name: v}]}}
    errors: ['spec.volumes[1].name Duplicate volume-name-repeated']
  - name: repeat of an invalid volume
    patch: {spec: {volumes: [{name: v, nfs: {}}, {name: v}]}}
    errors:
      - spec.volumes[0].nfs.path Invalid path-absolute
      - spec.volumes[0].nfs.path Required required
      - spec.volumes[0].nfs.server Required required
  - name: misspelt extra sources
    patch: {spec: {volumes: [{name: v, emptyDir: {}, cephfs: {}, downwardAPI: {}, gcePersistentDisk: {}}]}}
    errors:
      - spec.volumes[0].cephFS Forbidden volume-one-source
      - spec.volumes[0].downwarAPI Forbidden volume-one-source
      - spec.volumes[0].gcePersistentDisk Forbidden volume-one-source
  - name: negative size
    patch: {spec: {volumes: [{name: v, emptyDir: {sizeLimit: -1Gi}}]}}
    errors: ['spec.volumes[0].emptyDir.sizeLimit Forbidden empty-dir-size']
  - name: host path
    patch: {spec: {volumes: [{name: v, hostPath: {path: /a}}]}}
    warnings: []
    stored: {spec.volumes.0.hostPath.type: ""}
  - name: host path with a backstep
    patch: {spec: {volumes: [{name: v, hostPath: {path: /a/../b, type: Folder}}]}}
    errors: ['spec.volumes[0].hostPath.path Invalid path-backstep', 'spec.volumes[0].hostPath.type NotSupported allowed-values']
  - name: type without a path
    patch: {spec: {volumes: [{name: v, hostPath: {type: Folder}}]}}
    errors: ['spec.volumes[0].hostPath.path Required required']
  - name: git
    patch: {spec: {volumes: [{name: v, gitRepo: {repository: r}}]}}
    warnings: [git-repo-deprecated]
  - name: absolute git directory
    patch: {spec: {volumes: [{name: v, gitRepo: {directory: /a}}]}}
    errors: ['spec.volumes[0].gitRepo.directory Invalid path-relative', 'spec.volumes[0].gitRepo.repository Required required']
  - name: empty disks
    patch:
      spec:
        volumes: [{name: a, gcePersistentDisk: {partition: 256}}, {name: b, awsElasticBlockStore: {partition: -1}}]
    errors:
      - spec.volumes[0].persistentDisk.partition Invalid range
      - spec.volumes[0].persistentDisk.pdName Required required
      - spec.volumes[1].awsElasticBlockStore.partition Invalid range
      - spec.volumes[1].awsElasticBlockStore.volumeID Required required
  - name: empty network sources
    patch: {spec: {volumes: [{name: a, nfs: {}}, {name: b, glusterfs: {}}, {name: c, rbd: {}}, {name: d, cephfs: {}}]}}
    errors:
      - spec.volumes[0].nfs.path Invalid path-absolute
      - spec.volumes[0].nfs.path Required required
      - spec.volumes[0].nfs.server Required required
      - spec.volumes[1].glusterfs.endpoints Required required
      - spec.volumes[1].glusterfs.path Required required
      - spec.volumes[2].rbd.image Required required
      - spec.volumes[2].rbd.monitors Required required
      - spec.volumes[3].cephfs.monitors Required required
  - name: empty cloud sources
    patch: {spec: {volumes: [{name: a, azureFile: {}}, {name: b, azureDisk: {}}, {name: c, cinder: {secretRef: {}}}]}}
    errors:
      - spec.volumes[0].azureFile.secretName Required required
      - spec.volumes[0].azureFile.shareName Required required
      - spec.volumes[1].azureDisk.diskName Required required
      - spec.volumes[1].azureDisk.diskURI NotSupported azure-disk-uri
      - spec.volumes[1].azureDisk.diskURI Required required
      - spec.volumes[2].cinder.secretRef.name Required required
      - spec.volumes[2].cinder.volumeID Required required
  - name: empty vendor sources
    patch:
      spec:
        volumes:
          - {name: a, vsphereVolume: {}}
          - {name: b, photonPersistentDisk: {}}
          - {name: c, portworxVolume: {}}
          - {name: d, scaleIO: {}}
    errors:
      - spec.volumes[0].vsphereVolume.volumePath Required required
      - spec.volumes[1].photonPersistentDisk.pdID Required required
      - spec.volumes[2].portworxVolume.volumeID Required required
      - spec.volumes[3].scaleIO.gateway Required required
      - spec.volumes[3].scaleIO.system Required required
      - spec.volumes[3].scaleIO.volumeName Required required
  - name: removed driver
    patch: {spec: {volumes: [{name: v, rbd: {monitors: [m], image: i}}]}}
    warnings: [volume-driver-removed]
    stored: {spec.volumes.0.rbd.pool: rbd}
  - name: managed disk by URL
    patch:
      spec: {volumes: [{name: v, azureDisk: {diskName: d, diskURI: 'https://d', kind: Managed, cachingMode: Some}}]}
    errors: ['spec.volumes[0].azureDisk.cachingMode NotSupported allowed-values', 'spec.volumes[0].azureDisk.diskURI NotSupported azure-disk-uri']
  - name: iscsi names
    patch:
      spec:
        volumes:
          - name: a
            iscsi: {targetPortal: p, iqn: 'iqn.2001-04.com.example:a:b', initiatorName: eui-0123456789abcdeZ}
    warnings: []
  - name: iqn after other text
    patch: {spec: {volumes: [{name: a, iscsi: {targetPortal: p, iqn: "iqn, iqn.2001-04.a:b"}}]}}
    warnings: []
  - name: iqn without a target
    patch:
      spec: {volumes: [{name: a, iscsi: {targetPortal: p, iqn: 'iqn.2001-04.a:', initiatorName: 'iqn.2001-04.:b'}}]}
    errors: ['spec.volumes[0].iscsi.initiatorname Invalid iscsi-name', 'spec.volumes[0].iscsi.iqn Invalid iscsi-name']
  - name: iscsi without a secret
    patch: {spec: {volumes: [{name: a, iscsi: {iqn: naa.0123, lun: 256, chapAuthSession: true, initiatorName: ""}}]}}
    errors:
      - spec.volumes[0].iscsi.initiatorname Invalid iscsi-name
      - spec.volumes[0].iscsi.iqn Invalid iscsi-name
      - spec.volumes[0].iscsi.lun Invalid range
      - spec.volumes[0].iscsi.secretRef Required iscsi-chap-secret
      - spec.volumes[0].iscsi.targetPortal Required required
  - name: long iscsi interface
    patch:
      spec:
        volumes:
          - name: a23456789-123456789-123456789-12
            iscsi:
              targetPortal: a23456789-123456789-123456789-12
              iqn: eui.0123456789abcdef
              initiatorName: eui.0123456789abcdef
    errors: ['spec.volumes[0].name Invalid iscsi-interface-length']
  - name: fibre channel
    patch:
      spec:
        volumes:
          - {name: a, fc: {}}
          - {name: b, fc: {targetWWNs: [w], wwids: [w]}}
          - {name: c, fc: {wwids: [w], lun: 300}}
    errors:
      - spec.volumes[0].fc.targetWWNs Required fc-one-address
      - spec.volumes[1].fc.lun Required fc-lun
      - spec.volumes[1].fc.targetWWNs Invalid fc-one-address
  - name: flocker
    patch: {spec: {volumes: [{name: a, flocker: {}}, {name: b, flocker: {datasetName: a/b, datasetUUID: u}}]}}
    errors:
      - spec.volumes[0].flocker Required flocker-one-dataset
      - spec.volumes[1].flocker Invalid flocker-one-dataset
      - spec.volumes[1].flocker.datasetName Invalid flocker-dataset-name
  - name: reserved flex options
    patch:
      spec:
        volumes: [{name: v, flexVolume: {driver: d, options: {K8s.io/a: x, a.kubernetes.io: x, mykubernetes.io/a: x}}}]
    errors:
      - spec.volumes[0].flexVolume.options[K8s.io/a] Invalid flex-reserved-option
      - spec.volumes[0].flexVolume.options[a.kubernetes.io] Invalid flex-reserved-option
  - name: quobyte registries
    patch: {spec: {volumes: [{name: v, quobyte: {volume: v, registry: "a:1,[::1]:2,:"}}]}}
    warnings: [volume-driver-removed]
  - name: quobyte without a port
    patch:
      spec: {volumes: [{name: a, quobyte: {volume: v, registry: 'a:1,b'}}, {name: b, quobyte: {registry: '::1:2'}}]}
    errors:
      - spec.volumes[0].quobyte.registry Invalid quobyte-registry
      - spec.volumes[1].quobyte.registry Invalid quobyte-registry
      - spec.volumes[1].quobyte.volume Required required
  - name: storageos
    patch: {spec: {volumes: [{name: v, storageos: {volumeName: V, volumeNamespace: NS, secretRef: {}}}]}}
    errors:
      - spec.volumes[0].storageos.secretRef.name Required required
      - spec.volumes[0].storageos.volumeName Invalid dns-label
      - spec.volumes[0].storageos.volumeNamespace Invalid dns-label
  - name: csi in any case
    patch: {spec: {volumes: [{name: v, csi: {driver: CSI.Example.com}}]}}
    warnings: []
  - name: csi
    patch: {spec: {volumes: [{name: v, csi: {driver: "", nodePublishSecretRef: {name: A}}}]}}
    errors:
      - spec.volumes[0].csi.driver Invalid csi-driver-name
      - spec.volumes[0].csi.driver Required required
      - spec.volumes[0].csi.name Invalid dns-subdomain
  - name: config map
    patch: {spec: {volumes: [{name: v, configMap: {name: c}}]}}
    warnings: []
    stored: {spec.volumes.0.configMap.defaultMode: 420}
  - name: decimal mode
    patch: {spec: {volumes: [{name: v, secret: {defaultMode: 644, items: [{path: ..a, mode: -1}, {key: k}]}}]}}
    errors:
      - spec.volumes[0].secret.defaultMode Invalid file-mode
      - spec.volumes[0].secret.items[0].key Required required
      - spec.volumes[0].secret.items[0].mode Invalid file-mode
      - spec.volumes[0].secret.items[0].path Invalid volume-file-path
      - spec.volumes[0].secret.items[1].path Required required
      - spec.volumes[0].secret.secretName Required required
  - name: overlapping files
    patch:
      spec:
        volumes:
          - {name: v, secret: {secretName: s, items: [{key: k, path: a/b}, {key: k, path: a-b}, {key: k, path: a/}]}}
    warnings: [volume-paths-overlap]
  - name: files with one prefix
    patch:
      spec:
        volumes:
          - {name: v, secret: {secretName: s, items: [{key: k, path: a}, {key: k, path: ab}, {key: k, path: a.b/c}]}}
    warnings: []
  - name: downward files
    patch:
      spec:
        volumes:
          - name: v
            downwardAPI:
              items: [{path: /a}, {path: b, fieldRef: {fieldPath: spec.nodeName}, resourceFieldRef: {resource: x}}]
    errors:
      - spec.volumes[0].downwardAPI Invalid downward-one-source
      - spec.volumes[0].downwardAPI Required downward-one-source
      - spec.volumes[0].downwardAPI.fieldRef.fieldPath NotSupported downward-field
      - spec.volumes[0].downwardAPI.path Invalid volume-file-path
  - name: downward resource
    patch:
      spec:
        volumes: [{name: v, downwardAPI: {items: [{path: a, mode: 512, resourceFieldRef: {resource: limits.cpu}}]}}]
    errors:
      - spec.volumes[0].downwardAPI.mode Invalid file-mode
      - spec.volumes[0].downwardAPI.resourceFieldRef.containerName Required required
  - name: token
    patch: {spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}}
    warnings: []
    stored: {spec.volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds: 3600}
  - name: short token outside
    patch:
      spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: ../t, expirationSeconds: 599}}]}}]}
    errors:
      - spec.volumes[0].projected.path Invalid volume-file-path
      - spec.volumes[0].projected.sources[0].serviceAccountToken.expirationSeconds Invalid range
  - name: token over a file
    patch:
      spec:
        volumes:
          - name: v
            projected: {sources: [{serviceAccountToken: {path: t}}, {secret: {name: s, items: [{key: k, path: t}]}}]}
    warnings: [volume-paths-overlap]
  - name: two sources with one path
    patch:
      spec:
        volumes:
          - name: v
            projected: {sources: [{secret: {items: [{key: k, path: p}]}, downwardAPI: {items: [{path: p}]}}]}
    errors:
      - spec.volumes[0].projected Invalid projected-path-repeated
      - spec.volumes[0].projected.sources[0] Forbidden projection-one-source
      - spec.volumes[0].projected.sources[0].downwardAPI Required downward-one-source
      - spec.volumes[0].projected.sources[0].secret.name Required required
  - name: empty projection
    patch: {spec: {volumes: [{name: v, projected: {sources: [{}]}}]}}
    warnings: [projection-empty]
  - name: ephemeral without a template
    patch: {spec: {volumes: [{name: v, ephemeral: {}}]}}
    errors: ['spec.volumes[0].ephemeral.volumeClaimTemplate Required required']
  - name: ephemeral metadata
    patch:
      spec:
        volumes:
          - name: v
            ephemeral: {volumeClaimTemplate: {metadata: {name: a, uid: u, finalizers: [], labels: {a: b}}, spec: {}}}
    errors:
      - spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.finalizers Forbidden claim-template-metadata
      - spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.name Forbidden claim-template-metadata
      - spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.uID Forbidden claim-template-metadata
      - spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes Required required
      - spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources[storage] Required claim-size
  - name: use of an ephemeral claim
    patch:
      spec:
        volumes:
          - name: v
            ephemeral:
              volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
          - name: w
            persistentVolumeClaim: {claimName: web-v}
    errors: ['spec.volumes[1].persistentVolumeClaim.claimName Invalid ephemeral-claim-reused']
  - name: image with its gate off
    patch: {spec: {volumes: [{name: v, image: {reference: data}}]}}
    warnings: [advice-gated-field]
---
base: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: app}]}}
gates: {ImageVolume: true, ClusterTrustBundle: true, ClusterTrustBundleProjection: true, PodCertificateRequest: true}
cases:
  - name: image
    patch: {spec: {volumes: [{name: v, image: {reference: data}}]}}
    stored: {spec.volumes.0.image.pullPolicy: Always}
  - name: image without a reference
    patch: {spec: {volumes: [{name: v, image: {pullPolicy: Often}}]}}
    errors: ["spec.volumes[0].image.reference Required required", "spec.volumes[0].image.pullPolicy NotSupported allowed-values"]
  - name: trust bundle
    patch:
      spec:
        volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: 'example.com:signer:a', path: p}}]}}]
  - name: signer without a domain
    patch: {spec: {volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a/b, path: p}}]}}]}}
    errors: ["spec.volumes[0].projected.sources[0].clusterTrustBundle.signerName Invalid signer-name"]
  - name: certificate without a path
    patch:
      spec: {volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: a.b/c, keyType: ED25519}}]}}]}
    errors: ["spec.volumes[0].projected.sources[0].podCertificate Required certificate-path-required"]
