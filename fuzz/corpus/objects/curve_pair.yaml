# Only the outline of a certificate and a key.
apiVersion: v1
kind: Secret
metadata: {name: tls}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MCowI6ADAgECAgEBMAAwADAAMAAwETAJBgcqhkjOPQIBAwQABAECMAADAQA=
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN EC PRIVATE KEY-----
    MBACAQEEAQGgAKEGAwQABAEC
    -----END EC PRIVATE KEY-----
