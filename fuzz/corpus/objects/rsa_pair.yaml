# Only the outline of a certificate and a key.
apiVersion: v1
kind: Secret
metadata: {name: tls}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MDEwKqADAgECAgEBMAAwADAAMAAwGDALBgkqhkiG9w0BAQEDCQAwBgIBIQIBAzAAAwEA
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MBoCAQAwCwYJKoZIhvcNAQEBBAgwBgIBAAIBIQ==
    -----END PRIVATE KEY-----
