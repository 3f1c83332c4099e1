base:
  apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  metadata: {name: Jane}
  spec:
    signerName: example.com/people
    usages: [client auth]
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISU1IRUNBUUF3RHpFTk1Bc0dBMVVFQXd3RWFtRnVaVEJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSApBMElBQkRCenF0OUVWVElOeG1yRHlDZUhCS2FFTFBDOVFMU29EZlhENlNWSFJONHVqODVYSUpWbmFQUnlKdnZMClVVaGJrdFh6OWhSeTVBUDM0WjgzbER6K0M1T2dBREFLQmdncWhrak9QUVFEQWdOSEFEQkVBaUE5cngyN01IaG4KYXZCMHhxQ0ZraUxiK2tZaGMwaG5NRmgxNXQvcGhBMUYxUUlnRFFEcEtBVHNPRFhwTEFQYitnUVRhb0dUT1IzRQp3TWJ3NERycG1qNlppTDQ9Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
cases:
  - {name: a request}
  - {name: not PEM, patch: {spec: {request: aGk=}}, errors: [spec.request Invalid csr-request]}
  - {name: usages, patch: {spec: {usages: [any, any, all]}}, errors: ["spec.usages[1] Duplicate csr-usage-repeated", "spec.usages[2] NotSupported allowed-values"]}
  - {name: too brief, patch: {spec: {expirationSeconds: 599}}, errors: [spec.expirationSeconds Invalid range]}
  - {name: a change is ignored, previous: {}, patch: {spec: {usages: [all]}}, warnings: [advice-ignored-change]}
---
base:
  apiVersion: certificates.k8s.io/v1beta1
  kind: ClusterTrustBundle
  metadata: {name: "example.com:people:live"}
  spec:
    signerName: example.com/people
    trustBundle: |
      -----BEGIN CERTIFICATE-----
      MIIBgTCCASegAwIBAgIUOOOWC3UORNeOcgjTbJZkFck/DiAwCgYIKoZIzj0EAwIw
      FTETMBEGA1UEAwwKZXhhbXBsZS1jYTAgFw0yNjEyMjUyMTI1NTNaGA8yMTI2MTIw
      MTIxMjU1M1owFTETMBEGA1UEAwwKZXhhbXBsZS1jYTBZMBMGByqGSM49AgEGCCqG
      SM49AwEHA0IABDBzqt9EVTINxmrDyCeHBKaELPC9QLSoDfXD6SVHRN4uj85XIJVn
      aPRyJvvLUUhbktXz9hRy5AP34Z83lDz+C5OjUzBRMB0GA1UdDgQWBBTnADJvAFCi
      VG7WXcpsfLR1Jq500TAfBgNVHSMEGDAWgBTnADJvAFCiVG7WXcpsfLR1Jq500TAP
      BgNVHRMBAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQDVYqjhFiydz/wOryTy
      fix7txhnTZKJ9jqYyuRfuvQNYgIgL8JtvVdjd00m01DbFmW0NFonHaTWmSOVdeOz
      gmo8ov0=
      -----END CERTIFICATE-----
cases:
  - {name: a bundle}
  - {name: not named for its signer, patch: {metadata: {name: live}}, errors: [metadata.name Invalid trust-bundle-name]}
  - name: not an authority
    errors: [spec.trustBundle Invalid trust-bundle]
    patch:
      spec:
        trustBundle: |
          -----BEGIN CERTIFICATE-----
          MIIBbzCCARWgAwIBAgIUNuSuu3fOHBl5lIH7UNzwbZl/+qkwCgYIKoZIzj0EAwIw
          DzENMAsGA1UEAwwEbGVhZjAgFw0yNjEyMjUyMTI1NTRaGA8yMTI2MTIwMTIxMjU1
          NFowDzENMAsGA1UEAwwEbGVhZjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABDBz
          qt9EVTINxmrDyCeHBKaELPC9QLSoDfXD6SVHRN4uj85XIJVnaPRyJvvLUUhbktXz
          9hRy5AP34Z83lDz+C5OjTTBLMB0GA1UdDgQWBBTnADJvAFCiVG7WXcpsfLR1Jq50
          0TAfBgNVHSMEGDAWgBTnADJvAFCiVG7WXcpsfLR1Jq500TAJBgNVHRMEAjAAMAoG
          CCqGSM49BAMCA0gAMEUCIBBx2pv9UBTQxFxtk3U7lwyhcbkskzukNGQzJq4tloRj
          AiEA/1N05Sn9nKu2YgXUO4gGxPpv4hTHwa1lJoYPW3GZDnw=
          -----END CERTIFICATE-----
---
base:
  apiVersion: certificates.k8s.io/v1alpha1
  kind: PodCertificateRequest
  metadata: {name: web}
  spec:
    signerName: example.com/web
    podName: web
    podUID: '1'
    serviceAccountName: default
    serviceAccountUID: '2'
    nodeName: node-1
    nodeUID: '3'
    pkixPublicKey: YQ==
gates: {AllAlpha: true, AllBeta: true}
cases:
  - {name: a pod's request with no real key, errors: [spec.pkixPublicKey Invalid public-key]}
  - name: a pod's request with wrong names
    patch: {spec: {podName: Web, nodeUID: '', signerName: web, maxExpirationSeconds: 60}}
    errors:
      - spec.maxExpirationSeconds Invalid range
      - spec.nodeUID Invalid required
      - spec.pkixPublicKey Invalid public-key
      - spec.podName Invalid dns-subdomain
      - spec.signerName Invalid signer-name
