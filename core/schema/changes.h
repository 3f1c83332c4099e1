// What changed in the server from one release to the next, other than by a feature gate or a field of the schema.
// Each change is named once, here, and rules ask `c.since(Change::Name)`.
#pragma once

#include "core/schema/schema.h"

namespace kubelith {

// The value is the first release that has the change.
enum class Change : Release {
  // 1.33
  AdminAccessByNamespace = 33,         // needs a label on the namespace
  AmbiguousAddressWarnings = 33,       // of addresses and ranges that programs read differently
  CanonicalIpv6Endpoints = 33,         // an EndpointSlice's IPv6 addresses have one spelling
  CostOfParsing = 33,                  // CEL's estimate counts the argument of ip(), cidr() and their like
  CsiNodeDriversAtList = 33,           // a changed driver is reported at spec.drivers
  DevicesWithoutBasic = 33,            // `basic` is optional, and in no finding's path
  EndpointFamilyAtList = 33,           // an address of the wrong family is reported at its list
  EndpointsDeprecated = 33,            // in favour of EndpointSlice
  ImageVolumeSubPaths = 33,            // a mount can pick a part of an image
  NodeSelectorValuesChecked = 33,      // they must be label values
  PodGeneration = 33,                  // pods count changes of their spec
  PodLevelHugePages = 33,              // among a pod's own resources
  QuotaOfNewScope = 33,                // a pod that gains a deadline is charged to the quotas of its new scope
  RepeatedPodCidrsByFamily = 33,       // a node's repeated range is no Duplicate, only two of one family
  RequestAlternatives = 33,            // a request has `exactly` or `firstAvailable`
  ServiceCidrGainsFamily = 33,         // an update may add a range of the other family
  SidecarResizePolicy = 33,            // a sidecar can have one
  StatefulSetServiceNameChecked = 33,  // it must be a DNS label
  StoredEndpointsForgiven = 33,        // an update is not refused for addresses that it leaves alone

  // 1.34
  AppArmorFieldsNotAnnotated = 34,    // a pod's profiles are no longer copied into annotations
  AttributesClassRemovable = 34,      // from a claim, until it has been applied
  BadIdentifierIsInvalid = 34,        // an attribute's name, where it was TypeInvalid
  ConditionPatternDefault = 34,       // a CronJob's failure policy gets the default that a Job's had
  ContainerRestartRules = 34,         // a container has its own restart policy and rules
  CostOfIntOrString = 34,             // CEL's estimate heeds the maxLength of an int-or-string
  HeadlessServiceWarnings = 34,       // of fields that a headless Service ignores
  NoPodLevelResourcesOnWindows = 34,  // they are refused
  PodLevelHugePageLimits = 34,        // a pod's limit must cover its containers'
  ScaleTargetVersionChecked = 34,     // an autoscaler's references need a well-formed apiVersion
  SpreadKeysMerged = 34,              // matchLabelKeys go into a spread constraint's selector
  StatefulSetTemplatesChecked = 34,   // its pod spec and claim templates
  StaticPodsWithoutClaims = 34,       // a mirror pod cannot have resourceClaims
  StoredServiceNamesForgiven = 34,    // a stored name of a Service may start with a digit
  UnknownFormatWarning = 34,          // of a string format in a CRD that the server ignores
  UserNamespacesWithoutDevices = 34,  // hostUsers: false rules out volumeDevices
  ZeroStructsOmitted = 34,            // a response heeds Go's omitzero

  // 1.35
  CounterSlices = 35,                     // shared counters have slices of their own, with other limits
  DeclarativeDevices = 35,                // the rules of resource.k8s.io take the fields and reasons of their tags
  DriverCaseWarning = 35,                 // of capitals in a slice's driver
  EmptyCsiDriverOnlyRequired = 35,        // and no longer Invalid too
  FewerAdvancedDevices = 35,              // a slice with taints or counters holds half as many devices
  GatedClaimFieldsDropped = 35,           // tolerations and distinctAttribute, when their gates are off
  GeneratedNameAlone = 35,                // some kinds check the generated name, and not generateName
  InvalidPoolsSkipped = 35,               // the scheduler passes over them, where it gave up
  NoDevicesLeftOut = 35,                  // older versions of a slice no longer write `devices: null`
  PoolsCountedWhole = 35,                 // a request for all devices counts a pool's slices on other nodes too
  PreferCloseDeprecated = 35,             // in favour of PreferSameZone
  QuotaRequestsAboveLimitsWarning = 35,   // of a quota that allows more requests than limits
  RestartRulesOfInitContainers = 35,      // they need a policy, and a sidecar may have them
  ShortLivedKubernetesCertificates = 35,  // a kubernetes.io signer's pod certificates last a day at most
  SixteenDeviceTaints = 35,               // in place of four
  StoredSelectableFieldsForgiven = 35,    // a CRD keeps selectable fields that are invalid
  TaintEffectNone = 35,                   // of a device's taint
  TaintRulesHaveOwnGate = 35,             // DRADeviceTaintRules, beside DRADeviceTaints
  TolerationComparisons = 35,             // the operators Lt and Gt
  TolerationsInAllocation = 35,           // an allocation repeats its request's tolerations
  UserNamespacesOnHostNetwork = 35,       // behind a gate, and kept in an update

  // 1.36
  AttributeLists = 36,              // a device's attribute may be a list, behind a gate
  AttributeValueLimit = 36,         // on the values of a device's attributes, lists included
  CustomStatusOwnsNoMetadata = 36,  // a write to a custom resource's status does not come to own any metadata
  DeclarativeStorage = 36,          // storage classes and attachments take the fields and reasons of their tags
  ExternalIpsDeprecated = 36,       // a Service's externalIPs get a warning
  InitContainersResized = 36,       // so their resize policy cannot ask for a restart
  LevelTypeRequired = 36,           // a priority level without a type is Required, not NotSupported
  MaxReplicasRequired = 36,         // an autoscaler without it is Required, not Invalid
  PodCertificateKeyOrRequest = 36,  // a PodCertificateRequest has exactly one of the two
  PoliciesMergeRepeatedKeys = 36,   // an apply configuration fits an object whose list repeats a key
  PositiveCapacityStep = 36,        // a range of capacity cannot have a negative step
  PreventSchedulingDefault = 36,    // a CSIDriver's preventPodSchedulingIfMissing is false
  RuntimeHandlerRequired = 36,      // a RuntimeClass without it is Required, not Invalid
  SharedDeviceOncePerRequest = 36,  // the scheduler gives one request no two shares of a device
  StaticAdmissionNames = 36,        // .static.k8s.io is kept for what the server loads from files
  TagsEnforced = 36,                // the errors of +k8s: tags count, and are not only compared with the others
  TypedFormats = 36,  // a CRD's format counts only with a type that it suits, and numbers have formats too
  UnknownFormatWarningForAnyType = 36,  // and not only for strings
  ZeroTargetValueForgiven = 36,         // in autoscaling/v1's annotation, beside an average

  // 1.37
  AllocatedConfigurationOnce = 37,  // an allocation has each configuration once, and names no requests if it is for all
  CapacityDefaultAtOwnField = 37,   // a default outside its range is reported as the default
  ClaimTemplateOnlyImmutable = 37,  // an update does not check its spec again
  CompoundSetWarning = 37,          // of a CRD's set of objects or lists
  CostOfNames = 37,                 // CEL's estimate knows how long an object's name can be
  DeclarativeConditions = 37,       // conditions take the fields and reasons of their tags
  DevicesWithoutNodeStorage = 37,   // ephemeral-storage is no resource that a device can stand for
  EventNamespaceAsMetadata = 37,    // it has no rule of its own
  FileOwners = 37,                  // a volume's files can have a user, behind a gate
  ImageReferenceInTemplates = 37,   // an image volume needs its reference there too
  ManagedOperationRequired = 37,    // an operation in managedFields is Required or NotSupported
  ObjectsNestInPatches = 37,        // a policy's JSON patch may have an Object{} in a list or map
  OwnersIndexed = 37,               // findings name the owner reference, and what it lacks is Required
  ProviderIdChangeIsInvalid = 37,   // where it was Forbidden
  QosClassAlwaysComputed = 37,      // the class that a client sends is ignored
  RestartRulesTooMany = 37,         // the reason for too long a list, where it was TooLong
  ReviewAttributesAtSpec = 37,      // an access review with both or neither is reported at spec
  RuntimeTolerationsAtOwnField = 37,  // and not at tolerations.tolerations
  SharedProcessesAtOwnField = 37,     // shareProcessNamespace is not reported under securityContext
  StatefulSetFieldsImmutable = 37,    // each is reported, where the whole spec was Forbidden
  StoredCapacityForgiven = 37,        // an update does not check a device's unchanged capacity
  StoredJobSelectorForgiven = 37,     // an update does not check the generated labels again
  StoredSysAdminForgiven = 37,        // CAP_SYS_ADMIN without escalation may stay in an update

  // 1.38
  AnyGroupPriority = 38,           // a group's priority has no upper bound
  CapacityClassRequired = 38,      // a CSIStorageCapacity without a class is Required, not Invalid
  CompositeGangResized = 38,       // minGroupCount can change
  DeeperWorkloads = 38,            // templates nest five levels deep
  DevicesWithNodeStorage = 38,     // it is one again
  PriorityChangeIsInvalid = 38,    // a PriorityClass's value, where it was Forbidden
  SchemaMinimumsHaveReasons = 38,  // minLength is TooShort, and minItems and minProperties TooFew, not Invalid
};

}  // namespace kubelith
