base: {apiVersion: v1, kind: Event, metadata: {name: Any_Name}, involvedObject: {}}
cases:
  - name: old style
    warnings: []
  - name: object elsewhere
    patch: {involvedObject: {namespace: shop}}
    errors: [involvedObject.namespace Invalid event-namespace]
  - name: cluster object
    patch: {metadata: {namespace: kube-system}}
    errors: [involvedObject.namespace Invalid event-namespace]
  - name: new style
    patch: {eventTime: "2025-01-02T03:04:05.000000Z", metadata: {namespace: kube-system}}
    errors:
      - action Required required
      - reason Required required
      - reportingComponent Invalid qualified-name
      - reportingComponent Required required
      - reportingInstance Required required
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
    errors: [eventTime Required required, involvedObject.namespace Invalid event-namespace, type Invalid event-type]
  - name: no reporter
    patch: {reportingController: null, series: {count: 1}}
    errors:
      - reportingController Invalid qualified-name
      - reportingController Required required
      - series.count Invalid range
      - series.lastObservedTime Required required
  - name: deprecated fields
    patch: {deprecatedCount: 1, deprecatedSource: {host: h}, deprecatedFirstTimestamp: "2025-01-02T03:04:05Z"}
    errors: [count Invalid event-deprecated-field, firstTimestamp Invalid event-deprecated-field, source Invalid event-deprecated-field]
  - name: series grows
    previous: {}
    patch: {series: {count: 2, lastObservedTime: "2025-01-02T03:04:06.000000Z"}}
    warnings: []
  - name: story changes
    previous: {}
    patch: {note: other, regarding: {name: a}, related: {}, type: Warning, deprecatedCount: 1}
    errors: [count Invalid immutable, involvedObject Invalid immutable, message Invalid immutable, related Invalid immutable, type Invalid immutable]
  - name: microsecond later
    previous: {}
    patch: {eventTime: "2025-01-02T03:04:05.000001Z"}
    errors: [eventTime Invalid immutable]
  - name: time of zero
    patch: {eventTime: "0001-01-01T00:00:00.000000Z"}
    warnings: []
    stored: {eventTime: null}
