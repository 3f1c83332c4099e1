base: {apiVersion: v1, kind: Event, metadata: {name: Any_Name}, involvedObject: {}}
cases:
  - name: old style
    warnings: []
  - name: object elsewhere
    patch: {involvedObject: {namespace: shop}}
    errors: [involvedObject.namespace Invalid]
  - name: cluster object
    patch: {metadata: {namespace: kube-system}}
    errors: [involvedObject.namespace Invalid]
  - name: new style
    patch: {eventTime: "2025-01-02T03:04:05.000000Z", metadata: {namespace: kube-system}}
    errors:
      - action Required
      - reason Required
      - reportingComponent Invalid
      - reportingComponent Required
      - reportingInstance Required
  - name: old style changes
    previous: {}
    patch: {reason: Other}
    warnings: []
---
base:
  apiVersion: events.k8s.io/v1
  kind: Event
  metadata: {name: started}
  eventTime: '2025-01-02T03:04:05.000000Z'
  type: Normal
  action: a
  reason: r
  reportingController: c
  reportingInstance: i
cases:
  - name: complete
    warnings: []
  - name: no time
    patch: {eventTime: null, type: Info, regarding: {namespace: shop}}
    errors: [eventTime Required, involvedObject.namespace Invalid, type Invalid]
  - name: no reporter
    patch: {reportingController: null, series: {count: 1}}
    errors:
      - reportingController Invalid
      - reportingController Required
      - series.count Invalid
      - series.lastObservedTime Required
  - name: deprecated fields
    patch: {deprecatedCount: 1, deprecatedSource: {host: h}, deprecatedFirstTimestamp: "2025-01-02T03:04:05Z"}
    errors: [count Invalid, firstTimestamp Invalid, source Invalid]
  - name: series grows
    previous: {}
    patch: {series: {count: 2, lastObservedTime: "2025-01-02T03:04:06.000000Z"}}
    warnings: []
  - name: story changes
    previous: {}
    patch: {note: other, regarding: {name: a}, related: {}, type: Warning, deprecatedCount: 1}
    errors: [count Invalid, involvedObject Invalid, message Invalid, related Invalid, type Invalid]
  - name: microsecond later
    previous: {}
    patch: {eventTime: "2025-01-02T03:04:05.000001Z"}
    errors: [eventTime Invalid]
  - name: time of zero
    patch: {eventTime: "0001-01-01T00:00:00.000000Z"}
    warnings: []
    stored: {eventTime: null}
