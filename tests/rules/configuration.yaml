base: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
cases:
  - name: keys
    patch: {data: {a/b: x, c: x}, binaryData: {c: eA==, ..d: eA==}}
    errors: ['binaryData[..d] Invalid config-key', 'data[a/b] Invalid config-key', 'data[c] Invalid config-key-repeated']
  - name: frozen map changes
    previous: {immutable: true, data: {a: b}}
    patch: {data: {a: c}, binaryData: {b: eA==}}
    errors: [binaryData Forbidden marked-immutable, data Forbidden marked-immutable, immutable Forbidden marked-immutable]
  - name: frozen map is labelled
    previous: {immutable: true}
    patch: {immutable: true, metadata: {labels: {a: b}}}
    warnings: []
  - name: frozen empty map
    previous: {immutable: true, data: {}}
    patch: {immutable: true, data: {}}
    warnings: []
  - name: frozen empty binary map
    previous: {immutable: true, binaryData: {}}
    patch: {immutable: true, binaryData: {}}
    errors: [binaryData Forbidden marked-immutable]
---
base: {apiVersion: v1, kind: Secret, metadata: {name: login}}
cases:
  - name: text wins
    patch: {data: {a: eA==, b: eA==}, stringData: {a: z}}
    warnings: []
    stored: {type: Opaque, data: {a: eg==, b: eA==}, stringData: null}
  - name: key of text
    patch: {stringData: {a b: x}}
    errors: ['data[a b] Invalid config-key']
  - name: token without an account
    patch: {type: kubernetes.io/service-account-token}
    errors: ['metadata.annotations[kubernetes.io/service-account.name] Required secret-account-name']
  - name: no docker config
    patch: {type: kubernetes.io/dockercfg}
    errors: ['data[.dockercfg] Required secret-type-key']
  - name: docker config is a list
    patch: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "[]"}}
    errors: ['data[.dockerconfigjson] Invalid secret-docker-json']
  - name: docker config is empty
    patch: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: ""}}
    errors: ['data[.dockerconfigjson] Invalid secret-docker-json']
  - name: docker config has a tail
    patch: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{} {}"}}
    errors: ['data[.dockerconfigjson] Invalid secret-docker-json']
  - name: docker config is null
    patch: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "null"}}
    warnings: []
  - name: docker config in Latin-1
    patch: {type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: eyLpIjoxfQ==}}
    warnings: []
  - name: no login
    patch: {type: kubernetes.io/basic-auth}
    errors: ['data[password] Required secret-type-key', 'data[username] Required secret-type-key']
  - name: empty password
    patch: {type: kubernetes.io/basic-auth, data: {password: ""}}
    warnings: []
  - name: empty ssh key
    patch: {type: kubernetes.io/ssh-auth, data: {ssh-privatekey: ""}}
    errors: ['data[ssh-privatekey] Required secret-type-key']
  - name: no key pair
    patch: {type: kubernetes.io/tls}
    errors: ['data[tls.crt] Required secret-type-key', 'data[tls.key] Required secret-type-key']
  - name: placeholder key pair
    patch: {type: kubernetes.io/tls, stringData: {tls.crt: x, tls.key: x}}
    warnings: [secret-key-pair]
  - name: type changes
    previous: {}
    patch: {type: example.com/other}
    errors: [type Invalid immutable]
  - name: frozen secret as text
    previous: {immutable: true, data: {a: eA==}}
    patch: {immutable: true, stringData: {a: x}}
    warnings: []
  - name: frozen secret changes
    previous: {immutable: true, data: {a: eA==}}
    patch: {immutable: false, stringData: {a: z}}
    errors: [data Forbidden marked-immutable, immutable Forbidden marked-immutable]
