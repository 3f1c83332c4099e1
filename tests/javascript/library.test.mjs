// The library, as a program that has installed it sees it. test_package.py runs this.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { createValidator, fromPath, KubelithError, named } from "kubelith";

const require = createRequire(import.meta.url);
const validator = await createValidator({ release: "1.34" });

const SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: shöp}\nspec:\n  ports: [{port: 80, protocol: HTTP}]\n";
const configMap = (name, data) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });
const widget = (spec) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec });
const rules = (findings) => findings.map(({ rule }) => rule);
const failure = (code, message) => ({ name: "KubelithError", code, message });

function deployment(image = "web:1", pod = {}) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image }], ...pod } };
  const spec = { selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec };
}

function widgets(spec = { type: "object", "x-kubernetes-preserve-unknown-fields": true }) {
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

test("a finding says what, where and in which object", () => {
  const { valid, ok, errors } = validator.validate(named("shop.yaml", SERVICE));
  assert.deepEqual([valid, ok, errors.length], [false, false, 2]);
  const { message, rule, ...finding } = errors.find(({ field }) => field.endsWith("protocol"));
  assert.match(message, /HTTP/);
  assert.match(rule, /^[a-z-]+$/);
  assert.deepEqual(finding, {
    field: "spec.ports[0].protocol",
    reason: "FieldValueNotSupported",
    stage: "validation",
    file: "shop.yaml",
    line: 5,
    column: 32,
    path: ["spec", "ports", 0, "protocol"],
    object: { apiVersion: "v1", kind: "Service", namespace: "", name: "shöp" },
  });
});

test("text, bytes and objects give the same verdict", () => {
  const object = configMap("Upper");
  const text = JSON.stringify(object);
  const bytes = new TextEncoder().encode(`  ${text}`);
  const foreign = runInNewContext(`(${text})`);
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  const inputs = [text, `\ufeff${text}\r\n`, bytes.subarray(2), bytes.buffer, utf16, object, [object], foreign];
  inputs.push({ toJSON: () => object }, [[text]]);
  for (const input of inputs) assert.equal(validator.validate(input).errors[0].field, "metadata.name");
});

test("objects in an array are a line each, and a CRD among them counts", () => {
  const { objects, errors } = validator.validate([widget({}), configMap("Upper"), widgets()]);
  assert.deepEqual(
    objects.map(({ kind, valid }) => `${kind} ${valid}`),
    ["Widget true", "ConfigMap false", "CustomResourceDefinition true"],
  );
  assert.equal(errors[0].line, 2);
  assert.deepEqual([validator.validate([]).valid, validator.validate([]).objects], [true, []]);
});

test("text that cannot be read is a finding", () => {
  for (const text of ["", "a: [", '{"a": "\0"', new Uint8Array([0xff, 0x61]), "\ud800"]) {
    const { valid, errors } = validator.validate(text);
    assert.equal(valid, false);
    assert.ok(errors[0].message);
  }
});

test("what JSON would lose is refused, with its place", () => {
  const loop = {};
  loop.self = loop;
  for (const value of [Number.NaN, -Infinity, new Map([["a", "b"]]), new Set(), new Uint8Array(1), loop]) {
    assert.throws(() => validator.validate(widget({ list: [value] })), { name: "TypeError", message: /"list",0/ });
  }
  for (const input of [undefined, null, 3, Promise.resolve(""), [null], named("a", undefined)]) {
    assert.throws(() => validator.validate(input), TypeError);
  }
});

test("integers of 64 bits arrive and come back whole", async () => {
  const spec = { type: "object", additionalProperties: { "x-kubernetes-preserve-unknown-fields": true } };
  const own = await createValidator({ schemas: widgets(spec) });
  const values = {
    max: 2n ** 63n - 1n,
    min: -(2n ** 63n),
    safe: 2 ** 53 - 1,
    real: 0.12345678901234568,
    list: [2n ** 53n],
  };
  values.text = '":9223372036854775807, \\';
  assert.deepEqual(own.dryRun(widget(values)).stored[0].spec, values);
  const { changes } = own.diff(widget({ n: 2n ** 62n + 1n }), { previous: widget({ n: 2n ** 62n }) }).objects[0];
  assert.deepEqual(changes, [{ type: "change", path: "spec.n", before: 2n ** 62n, after: 2n ** 62n + 1n }]);
});

test("a key such as __proto__ stays a key", () => {
  const { data } = validator.dryRun(
    '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"__proto__":"x"}}',
  ).stored[0];
  assert.deepEqual(Object.entries(validator.dryRun(configMap("a", data)).stored[0].data), [["__proto__", "x"]]);
});

test("1,000 levels fit the stack, and more are refused", async () => {
  const own = await createValidator({ schemas: widgets() });
  const head = JSON.stringify(widget(0)).slice(0, -2);
  const forms = [
    (n, leaf) => `${head}{"a":${"[".repeat(n)}${leaf}${"]".repeat(n)}}}`,
    (n, leaf) => `${head}${'{"a":'.repeat(n + 1)}${leaf}${"}".repeat(n + 2)}`,
    (n, leaf) => `# YAML\n${head}{a: ${"[".repeat(n)}${leaf}${"]".repeat(n)}}}`,
    (n, leaf) => widget(Array.from({ length: n + 1 }).reduce((inner) => ({ a: inner }), leaf)),
  ];
  for (const form of forms) {
    assert.equal(own.dryRun(form(998, 1)).stored.length, 1);
    for (const method of ["apply", "server-side"]) {
      assert.equal(own.diff(form(990, 1), { previous: form(990, 2), method, forceConflicts: true }).changed, true);
    }
    for (const levels of [999, 100_000]) assert.deepEqual(rules(own.validate(form(levels, 1)).errors), ["too-deep"]);
  }
});

test("a validator outlives an overflow of the engine's stack", async () => {
  const own = await createValidator({ schemas: widgets() });
  const deep = `${JSON.stringify(widget(0)).slice(0, -2)}{"a":${"[".repeat(990)}${"]".repeat(990)}}}`;
  let stopped = 0;
  // From the very end of the stack, back up to where the call has room.
  (function descend() {
    try {
      descend();
    } catch {
      if (stopped > 0) return;
      try {
        own.dryRun(deep);
      } catch (error) {
        if (error.code !== "internal") throw error;
        stopped += 1;
      }
    }
  })();
  assert.equal(stopped, 1);
  assert.equal(own.dryRun(deep).valid, true);
});

test("dry run gives the server's defaults", () => {
  const { stored, objects } = validator.dryRun([deployment(), configMap("Upper")]);
  assert.deepEqual(
    stored.map(({ spec }) => spec.strategy.type),
    ["RollingUpdate"],
  );
  assert.equal(objects[1].stored, undefined);
});

test("previous objects make an update", () => {
  const previous = { ...configMap("a", { k: "1" }), immutable: true };
  const report = validator.validate({ ...previous, data: { k: "2" } }, { previous });
  assert.deepEqual([report.objects[0].operation, report.errors[0].field], ["update", "data"]);
  assert.throws(() => validator.validate(previous, { previous: "a: [" }), { code: "input" });
});

test("diff lists changes, restarts and what is gone", () => {
  const previous = [deployment(), configMap("same"), configMap("gone")];
  const { changed, objects } = validator.diff([deployment("web:2"), configMap("same"), configMap("new")], {
    previous,
    prune: true,
  });
  assert.equal(changed, true);
  assert.deepEqual(
    objects.map(({ operation }) => operation),
    ["update", "unchanged", "create", "delete"],
  );
  assert.equal(objects[0].restartsPods, true);
  assert.deepEqual(
    objects[0].changes.map(({ before, after }) => [before, after]),
    [["web:1", "web:2"]],
  );
  assert.equal(validator.diff(deployment(), { previous }).changed, false);
  assert.throws(() => validator.diff(deployment()), failure("argument", /previous or cluster/));
});

test("a diff shows no value of a Secret", () => {
  const secret = (password) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "a" },
    stringData: { password },
  });
  const report = validator.diff(secret("after-value"), { previous: secret("before-value") });
  assert.equal(report.changed, true);
  assert.doesNotMatch(JSON.stringify(report), new RegExp(`-value|${btoa("after-val")}|${btoa("before-va")}`));
});

test("admission judges a workload's pods, by a cluster's own labels", async () => {
  const labels = { "pod-security.kubernetes.io/enforce": "baseline" };
  const own = await createValidator({
    cluster: { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop", labels } },
  });
  const privileged = deployment("web:1", { hostNetwork: true });
  const { valid, ok, pods } = own.validate(privileged, { namespace: "shop" });
  assert.deepEqual([valid, ok, pods.map(({ stage }) => stage)], [true, false, ["PodSecurity"]]);
  assert.equal(validator.validate(privileged, { podSecurity: "baseline" }).ok, false);
  assert.equal(validator.validate(privileged).ok, true);
});

test("several releases", async () => {
  const all = validator.supportedReleases();
  assert.deepEqual((await createValidator()).releases, all.slice(-1));
  const own = await createValidator({ release: all, featureGates: {} });
  const { errors } = own.validate({
    apiVersion: "resource.k8s.io/v1",
    kind: "DeviceClass",
    metadata: { name: "a" },
    spec: {},
  });
  assert.deepEqual(
    errors.flatMap(({ releases }) => releases),
    ["1.32", "1.33"],
  );
  assert.throws(() => own.dryRun(deployment()), failure("argument", /one release/));
  assert.match((await createValidator({ release: "1.99" })).validate(deployment()).notices[0], /1\.99/);
});

test("explain, with descriptions that are loaded apart", async () => {
  assert.equal(validator.explain("deploy.spec.replicas").field.default, 1);
  const properties = { replicas: { description: "How many." } };
  const descriptions = { definitions: { "io.k8s.api.apps.v1.DeploymentSpec": { properties } } };
  assert.equal(validator.explain("deploy.spec.replicas", { descriptions }).field.description, "How many.");
  assert.throws(() => validator.explain("deploy.spec.replica"), failure("argument", /replicas/));
  const own = await createValidator({ schemas: widgets({ type: "integer", description: "Its size." }) });
  assert.equal(own.explain("Widget.spec").field.description, "Its size.");
  assert.deepEqual(
    own
      .kinds()
      .filter(({ custom }) => custom)
      .map(({ kind }) => kind),
    ["Widget"],
  );
});

test("files and folders", async () => {
  const folder = mkdtempSync("files-");
  mkdirSync(`${folder}/crds`);
  writeFileSync(`${folder}/crds/widgets.json`, JSON.stringify(widgets()));
  writeFileSync(`${folder}/widget.json`, JSON.stringify(widget({})));
  const own = await createValidator({ schemas: fromPath(`${folder}/crds`) });
  const { ok, objects } = own.validate(fromPath(folder), { exclude: "crds" });
  assert.deepEqual([ok, objects.map(({ file }) => file)], [true, [`${folder}/widget.json`]]);
  assert.throws(() => own.validate(fromPath("missing.yaml")), failure("io", "missing.yaml: No such file or directory"));
});

test("any number of jobs means one", () => {
  const schema = `${mkdtempSync("jobs-")}/widgets.json`;
  writeFileSync(schema, JSON.stringify(widgets()));
  assert.equal(validator.validate(widget({}), { schema, jobs: "2" }).ok, true);
  assert.throws(() => validator.validate("", { jobs: "many" }), failure("argument", /jobs/));
});

test("the memory grows in a call, and never to where an address would be negative", async () => {
  const { instantiate } = WebAssembly;
  let memory;
  WebAssembly.instantiate = async (...given) => {
    const instance = await instantiate(...given);
    memory = instance.exports.memory;
    return instance;
  };
  const own = await createValidator();
  WebAssembly.instantiate = instantiate;
  const { buffer } = memory;
  const maps = Array.from({ length: 10 }, (_, index) => configMap(`a${index}`, { k: "v".repeat(900_000) }));
  assert.deepEqual(own.dryRun(maps).stored[9].data, maps[9].data);
  assert.equal(buffer.byteLength, 0);
  const pagesLeft = (2 ** 31 - memory.buffer.byteLength) / 2 ** 16;
  assert.throws(() => memory.grow(pagesLeft + 1), RangeError);
});

test("a wrong option says what is wrong", async () => {
  await assert.rejects(createValidator({ release: "banana" }), failure("argument", /banana/));
  await assert.rejects(createValidator({ release: 1.34 }), TypeError);
  await assert.rejects(createValidator("1.34"), TypeError);
  await assert.rejects(createValidator({ featureGates: { NoSuchGate: true } }), failure("argument", /NoSuchGate/));
  await assert.rejects(createValidator({ schemas: named("crds.yaml", "a: [") }), failure("input", /^crds\.yaml:/));
  assert.throws(() => validator.validate("", { methd: "apply" }), failure("argument", /did you mean method/));
  assert.throws(() => validator.validate("", { method: "post" }), KubelithError);
  assert.throws(() => validator.validate("", { namespace: "a\0b" }), failure("argument", /NUL/));
  assert.throws(() => validator.validate("", { cluster: "" }), failure("argument", /createValidator/));
  assert.equal(validator.validate(deployment()).ok, true);
});

test("the module can be given in other ways", async () => {
  const path = require.resolve("kubelith/kubelith.wasm");
  const bytes = readFileSync(path);
  for (const wasm of [
    path,
    new URL(import.meta.resolve("kubelith/kubelith.wasm")),
    bytes,
    new WebAssembly.Module(bytes),
  ]) {
    assert.equal((await createValidator({ wasm })).validate(deployment()).ok, true);
  }
  await assert.rejects(createValidator({ wasm: "missing.wasm" }), failure("io", /option wasm/));
});

test("require gives the same library", async () => {
  const required = require("kubelith");
  assert.deepEqual(
    (await required.createValidator({ release: "1.34" })).validate(named("a", SERVICE)),
    validator.validate(required.named("a", SERVICE)),
  );
});

test("calls leak nothing, and a validator's memory goes with it", async () => {
  const { instantiate } = WebAssembly;
  let memory;
  WebAssembly.instantiate = async (...given) => {
    const instance = await instantiate(...given);
    memory = new WeakRef(instance.exports.memory);
    return instance;
  };
  await (async () => {
    const own = await createValidator();
    WebAssembly.instantiate = instantiate;
    const large = configMap("a", { k: "v".repeat(20_000) });
    const sizeAfter = (rounds) => {
      for (let round = 0; round < rounds; round++) {
        own.dryRun([large, SERVICE, "a: ["], { previous: large });
        own.diff(large, { previous: configMap("a") });
        own.explain("Pod.spec");
        assert.throws(() => own.validate(large, { previous: [large, "a: ["] }));
      }
      return memory.deref().buffer.byteLength;
    };
    assert.equal(sizeAfter(10), sizeAfter(300));
  })();
  await sleep(0);
  globalThis.gc();
  assert.equal(memory.deref(), undefined);
});
