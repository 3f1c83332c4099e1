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
    errors: ['spec.volumes[0].name Required']
  - name: repeated name
    patch: {spec: {volumes: [{name: v}, {name: v}]}}
    errors: ['spec.volumes[1].name Duplicate']
  - name: repeat of an invalid volume
    patch: {spec: {volumes: [{name: v, nfs: {}}, {name: v}]}}
    errors:
      - spec.volumes[0].nfs.path Invalid
      - spec.volumes[0].nfs.path Required
      - spec.volumes[0].nfs.server Required
  - name: misspelt extra sources
    patch: {spec: {volumes: [{name: v, emptyDir: {}, cephfs: {}, downwardAPI: {}, gcePersistentDisk: {}}]}}
    errors:
      - spec.volumes[0].cephFS Forbidden
      - spec.volumes[0].downwarAPI Forbidden
      - spec.volumes[0].gcePersistentDisk Forbidden
  - name: negative size
    patch: {spec: {volumes: [{name: v, emptyDir: {sizeLimit: -1Gi}}]}}
    errors: ['spec.volumes[0].emptyDir.sizeLimit Forbidden']
  - name: host path
    patch: {spec: {volumes: [{name: v, hostPath: {path: /a}}]}}
    warnings: []
    stored: {spec.volumes.0.hostPath.type: ""}
  - name: host path with a backstep
    patch: {spec: {volumes: [{name: v, hostPath: {path: /a/../b, type: Folder}}]}}
    errors: ['spec.volumes[0].hostPath.path Invalid', 'spec.volumes[0].hostPath.type NotSupported']
  - name: type without a path
    patch: {spec: {volumes: [{name: v, hostPath: {type: Folder}}]}}
    errors: ['spec.volumes[0].hostPath.path Required']
  - name: git
    patch: {spec: {volumes: [{name: v, gitRepo: {repository: r}}]}}
    warnings: [git-repo-deprecated]
  - name: absolute git directory
    patch: {spec: {volumes: [{name: v, gitRepo: {directory: /a}}]}}
    errors: ['spec.volumes[0].gitRepo.directory Invalid', 'spec.volumes[0].gitRepo.repository Required']
  - name: empty disks
    patch:
      spec:
        volumes: [{name: a, gcePersistentDisk: {partition: 256}}, {name: b, awsElasticBlockStore: {partition: -1}}]
    errors:
      - spec.volumes[0].persistentDisk.partition Invalid
      - spec.volumes[0].persistentDisk.pdName Required
      - spec.volumes[1].awsElasticBlockStore.partition Invalid
      - spec.volumes[1].awsElasticBlockStore.volumeID Required
  - name: empty network sources
    patch: {spec: {volumes: [{name: a, nfs: {}}, {name: b, glusterfs: {}}, {name: c, rbd: {}}, {name: d, cephfs: {}}]}}
    errors:
      - spec.volumes[0].nfs.path Invalid
      - spec.volumes[0].nfs.path Required
      - spec.volumes[0].nfs.server Required
      - spec.volumes[1].glusterfs.endpoints Required
      - spec.volumes[1].glusterfs.path Required
      - spec.volumes[2].rbd.image Required
      - spec.volumes[2].rbd.monitors Required
      - spec.volumes[3].cephfs.monitors Required
  - name: empty cloud sources
    patch: {spec: {volumes: [{name: a, azureFile: {}}, {name: b, azureDisk: {}}, {name: c, cinder: {secretRef: {}}}]}}
    errors:
      - spec.volumes[0].azureFile.secretName Required
      - spec.volumes[0].azureFile.shareName Required
      - spec.volumes[1].azureDisk.diskName Required
      - spec.volumes[1].azureDisk.diskURI NotSupported
      - spec.volumes[1].azureDisk.diskURI Required
      - spec.volumes[2].cinder.secretRef.name Required
      - spec.volumes[2].cinder.volumeID Required
  - name: empty vendor sources
    patch:
      spec:
        volumes:
          - {name: a, vsphereVolume: {}}
          - {name: b, photonPersistentDisk: {}}
          - {name: c, portworxVolume: {}}
          - {name: d, scaleIO: {}}
    errors:
      - spec.volumes[0].vsphereVolume.volumePath Required
      - spec.volumes[1].photonPersistentDisk.pdID Required
      - spec.volumes[2].portworxVolume.volumeID Required
      - spec.volumes[3].scaleIO.gateway Required
      - spec.volumes[3].scaleIO.system Required
      - spec.volumes[3].scaleIO.volumeName Required
  - name: removed driver
    patch: {spec: {volumes: [{name: v, rbd: {monitors: [m], image: i}}]}}
    warnings: [volume-driver-removed]
    stored: {spec.volumes.0.rbd.pool: rbd}
  - name: managed disk by URL
    patch:
      spec: {volumes: [{name: v, azureDisk: {diskName: d, diskURI: 'https://d', kind: Managed, cachingMode: Some}}]}
    errors: ['spec.volumes[0].azureDisk.cachingMode NotSupported', 'spec.volumes[0].azureDisk.diskURI NotSupported']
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
    errors: ['spec.volumes[0].iscsi.initiatorname Invalid', 'spec.volumes[0].iscsi.iqn Invalid']
  - name: iscsi without a secret
    patch: {spec: {volumes: [{name: a, iscsi: {iqn: naa.0123, lun: 256, chapAuthSession: true, initiatorName: ""}}]}}
    errors:
      - spec.volumes[0].iscsi.initiatorname Invalid
      - spec.volumes[0].iscsi.iqn Invalid
      - spec.volumes[0].iscsi.lun Invalid
      - spec.volumes[0].iscsi.secretRef Required
      - spec.volumes[0].iscsi.targetPortal Required
  - name: long iscsi interface
    patch:
      spec:
        volumes:
          - name: a23456789-123456789-123456789-12
            iscsi:
              targetPortal: a23456789-123456789-123456789-12
              iqn: eui.0123456789abcdef
              initiatorName: eui.0123456789abcdef
    errors: ['spec.volumes[0].name Invalid']
  - name: fibre channel
    patch:
      spec:
        volumes:
          - {name: a, fc: {}}
          - {name: b, fc: {targetWWNs: [w], wwids: [w]}}
          - {name: c, fc: {wwids: [w], lun: 300}}
    errors:
      - spec.volumes[0].fc.targetWWNs Required
      - spec.volumes[1].fc.lun Required
      - spec.volumes[1].fc.targetWWNs Invalid
  - name: flocker
    patch: {spec: {volumes: [{name: a, flocker: {}}, {name: b, flocker: {datasetName: a/b, datasetUUID: u}}]}}
    errors:
      - spec.volumes[0].flocker Required
      - spec.volumes[1].flocker Invalid
      - spec.volumes[1].flocker.datasetName Invalid
  - name: reserved flex options
    patch:
      spec:
        volumes: [{name: v, flexVolume: {driver: d, options: {K8s.io/a: x, a.kubernetes.io: x, mykubernetes.io/a: x}}}]
    errors:
      - spec.volumes[0].flexVolume.options[K8s.io/a] Invalid
      - spec.volumes[0].flexVolume.options[a.kubernetes.io] Invalid
  - name: quobyte registries
    patch: {spec: {volumes: [{name: v, quobyte: {volume: v, registry: "a:1,[::1]:2,:"}}]}}
    warnings: [volume-driver-removed]
  - name: quobyte without a port
    patch:
      spec: {volumes: [{name: a, quobyte: {volume: v, registry: 'a:1,b'}}, {name: b, quobyte: {registry: '::1:2'}}]}
    errors:
      - spec.volumes[0].quobyte.registry Invalid
      - spec.volumes[1].quobyte.registry Invalid
      - spec.volumes[1].quobyte.volume Required
  - name: storageos
    patch: {spec: {volumes: [{name: v, storageos: {volumeName: V, volumeNamespace: NS, secretRef: {}}}]}}
    errors:
      - spec.volumes[0].storageos.secretRef.name Required
      - spec.volumes[0].storageos.volumeName Invalid
      - spec.volumes[0].storageos.volumeNamespace Invalid
  - name: csi in any case
    patch: {spec: {volumes: [{name: v, csi: {driver: CSI.Example.com}}]}}
    warnings: []
  - name: csi
    patch: {spec: {volumes: [{name: v, csi: {driver: "", nodePublishSecretRef: {name: A}}}]}}
    errors:
      - spec.volumes[0].csi.driver Invalid
      - spec.volumes[0].csi.driver Required
      - spec.volumes[0].csi.name Invalid
  - name: config map
    patch: {spec: {volumes: [{name: v, configMap: {name: c}}]}}
    warnings: []
    stored: {spec.volumes.0.configMap.defaultMode: 420}
  - name: decimal mode
    patch: {spec: {volumes: [{name: v, secret: {defaultMode: 644, items: [{path: ..a, mode: -1}, {key: k}]}}]}}
    errors:
      - spec.volumes[0].secret.defaultMode Invalid
      - spec.volumes[0].secret.items[0].key Required
      - spec.volumes[0].secret.items[0].mode Invalid
      - spec.volumes[0].secret.items[0].path Invalid
      - spec.volumes[0].secret.items[1].path Required
      - spec.volumes[0].secret.secretName Required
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
      - spec.volumes[0].downwardAPI Invalid
      - spec.volumes[0].downwardAPI Required
      - spec.volumes[0].downwardAPI.fieldRef.fieldPath NotSupported
      - spec.volumes[0].downwardAPI.path Invalid
  - name: downward resource
    patch:
      spec:
        volumes: [{name: v, downwardAPI: {items: [{path: a, mode: 512, resourceFieldRef: {resource: limits.cpu}}]}}]
    errors:
      - spec.volumes[0].downwardAPI.mode Invalid
      - spec.volumes[0].downwardAPI.resourceFieldRef.containerName Required
  - name: token
    patch: {spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: t}}]}}]}}
    warnings: []
    stored: {spec.volumes.0.projected.sources.0.serviceAccountToken.expirationSeconds: 3600}
  - name: short token outside
    patch:
      spec: {volumes: [{name: v, projected: {sources: [{serviceAccountToken: {path: ../t, expirationSeconds: 599}}]}}]}
    errors:
      - spec.volumes[0].projected.path Invalid
      - spec.volumes[0].projected.sources[0].serviceAccountToken.expirationSeconds Invalid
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
      - spec.volumes[0].projected Invalid
      - spec.volumes[0].projected.sources[0] Forbidden
      - spec.volumes[0].projected.sources[0].downwardAPI Required
      - spec.volumes[0].projected.sources[0].secret.name Required
  - name: empty projection
    patch: {spec: {volumes: [{name: v, projected: {sources: [{}]}}]}}
    warnings: [projection-empty]
  - name: ephemeral without a template
    patch: {spec: {volumes: [{name: v, ephemeral: {}}]}}
    errors: ['spec.volumes[0].ephemeral.volumeClaimTemplate Required']
  - name: ephemeral metadata
    patch:
      spec:
        volumes:
          - name: v
            ephemeral: {volumeClaimTemplate: {metadata: {name: a, uid: u, finalizers: [], labels: {a: b}}, spec: {}}}
    errors:
      - spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.finalizers Forbidden
      - spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.name Forbidden
      - spec.volumes[0].ephemeral.volumeClaimTemplate.metadata.uID Forbidden
      - spec.volumes[0].ephemeral.volumeClaimTemplate.spec.accessModes Required
      - spec.volumes[0].ephemeral.volumeClaimTemplate.spec.resources[storage] Required
  - name: use of an ephemeral claim
    patch:
      spec:
        volumes:
          - name: v
            ephemeral:
              volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
          - name: w
            persistentVolumeClaim: {claimName: web-v}
    errors: ['spec.volumes[1].persistentVolumeClaim.claimName Invalid']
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
    errors: ["spec.volumes[0].image.reference Required", "spec.volumes[0].image.pullPolicy NotSupported"]
  - name: trust bundle
    patch:
      spec:
        volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {name: 'example.com:signer:a', path: p}}]}}]
  - name: signer without a domain
    patch: {spec: {volumes: [{name: v, projected: {sources: [{clusterTrustBundle: {signerName: a/b, path: p}}]}}]}}
    errors: ["spec.volumes[0].projected.sources[0].clusterTrustBundle.signerName Invalid"]
  - name: certificate without a path
    patch:
      spec: {volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: a.b/c, keyType: ED25519}}]}}]}
    errors: ["spec.volumes[0].projected.sources[0].podCertificate Required"]
