import { Engine } from "./engine.js";
import { KubelithError } from "./errors.js";
import { type Source, sourcesOf } from "./inputs.js";
import { parse, tagOf } from "./json.js";
import { type System, systemWithOneFile } from "./system.js";
import type * as api from "./types.js";

const Role = { input: 0, previous: 1, cluster: 2 } as const;

/** A setting of a run, by the name of the command's flag. */
type Setting = [name: string, value: string];

/** All that it takes to make a validator again. */
interface Recipe {
  settings: Setting[];
  schemas: Source[];
  cluster: Source[];
}

/** An engine, and in it a run that has the schemas and the cluster loaded. Each call works on a copy of that. */
interface Prepared {
  engine: Engine;
  run: number;
}

/** The core knows the names and the values that there are. */
function settingsOf(options: object): Setting[] {
  return Object.entries(options).flatMap(([key, given]) => {
    const name = key === "release" ? "kubernetes-version" : key.replace(/[A-Z]/g, (upper) => `-${upper.toLowerCase()}`);
    return (given === undefined ? [] : [given].flat()).map((value): Setting => {
      // As a number, the release 1.40 would be 1.4.
      if (typeof value === "string" || typeof value === "boolean") return [name, String(value)];
      throw new TypeError(`the option ${key} takes strings or a boolean, not ${tagOf(value)}`);
    });
  });
}

function configure(engine: Engine, run: number, settings: Setting[]): void {
  for (const [name, value] of settings) {
    engine.check("kl_run_set", run, name, value);
    // Any number that the command takes means one: the module would wait for ever on a thread that cannot start.
    if (name === "jobs") engine.check("kl_run_set", run, name, "1");
  }
}

function optionsOf<Options extends object>(given: Options | undefined): Partial<Options> {
  if (given === undefined || tagOf(given) === "Object") return given ?? {};
  throw new TypeError(`options must be an object, not ${tagOf(given)}`);
}

function recipeOf({ schemas, cluster, featureGates, wasm: _, ...settings }: api.ValidatorOptions): Recipe {
  const kept = (input: api.Input | undefined, name: string) =>
    sourcesOf(input ?? [], name).map((source) => (source.bytes ? { ...source, bytes: source.bytes.slice() } : source));
  const gates = Object.entries(optionsOf(featureGates)).map(([name, isOn]) => `${name}=${isOn}`);
  return {
    settings: settingsOf({ pairLone: true, allowEmptyLists: true, ...settings, featureGates: gates }),
    schemas: kept(schemas, "schemas"),
    cluster: kept(cluster, "cluster"),
  };
}

function addSources(engine: Engine, run: number, role: number, sources: Source[]): void {
  for (const { name, bytes } of sources) {
    if (bytes) engine.check("kl_run_add_text", run, role, name, bytes, 0);
    else engine.check("kl_run_add_path", run, role, name);
  }
}

// Nothing is freed here: the handles last as long as the engine.
function prepare(engine: Engine, { settings, schemas, cluster }: Recipe): Prepared {
  const options = engine.make("kl_options_new");
  for (const { name, bytes } of schemas) {
    if (bytes) engine.check("kl_options_add_schemas", options, name, bytes);
    else engine.check("kl_options_add_schema_path", options, name);
  }
  const run = engine.make("kl_run_new", schemas.length > 0 ? engine.make("kl_validator_new", options) : 0);
  configure(engine, run, settings);
  addSources(engine, run, Role.cluster, cluster);
  engine.check("kl_run_prepare", run);
  return { engine, run };
}

function takeJson(engine: Engine, buffer: number): unknown {
  return engine.with("kl_buffer_free", buffer, () => parse(engine.text("kl_buffer_text", buffer)));
}

function listOf(at: (index: number) => string | undefined): string[] {
  const all: string[] = [];
  for (let next = at(0); next !== undefined; next = at(all.length)) all.push(next);
  return all;
}

class WasmValidator implements api.Validator {
  readonly releases: readonly string[];
  readonly #recipe: Recipe;
  readonly #restart: () => Engine;
  #prepared: Prepared;

  constructor(recipe: Recipe, engine: Engine, restart: () => Engine) {
    this.#recipe = recipe;
    this.#restart = restart;
    this.#prepared = prepare(engine, recipe);
    this.releases = Object.freeze(
      listOf((index) => engine.optionalText("kl_run_release_at", this.#prepared.run, index)),
    );
  }

  validate(input: api.Input, options?: api.CallOptions): api.Report {
    return this.#judge(input, optionsOf(options), "");
  }

  dryRun(input: api.Input, options?: api.CallOptions): api.DryRunReport {
    this.#needOneRelease("dryRun");
    const report = this.#judge<api.DryRunResult>(input, optionsOf(options), "stored");
    return { ...report, stored: report.objects.flatMap(({ stored }) => stored ?? []) };
  }

  diff(input: api.Input, options?: api.DiffOptions): api.DiffReport {
    this.#needOneRelease("diff");
    const given = optionsOf(options);
    if (given.previous === undefined && this.#recipe.cluster.length === 0) {
      throw new KubelithError("argument", "diff needs the objects as they are now; give previous or cluster");
    }
    const hasMethod = this.#recipe.settings.some(([name]) => name === "method");
    const method = given.method ?? (hasMethod ? undefined : "apply");
    // As in the command, an object with a new name is one to create and one to delete, and never a refused update.
    const report = this.#judge<api.DiffResult>(input, { ...given, method, pairLone: false }, "changes");
    return {
      ...report,
      changed: report.objects.some((each) => each.changes.length > 0 || each.operation === "delete"),
    };
  }

  explain(path: string, options?: api.ExplainOptions): api.Explanation {
    const { apiVersion = "", recursive, descriptions, ...unknown } = optionsOf(options);
    for (const key of Object.keys(unknown)) throw new KubelithError("argument", `explain has no option "${key}"`);
    const [source, ...more] = sourcesOf(descriptions ?? [], "descriptions");
    if (more.length > 0) throw new KubelithError("argument", "descriptions must be one input");

    const { engine } = this.#ready();
    const { system } = engine;
    if (source?.bytes) engine.system = systemWithOneFile(source.bytes);
    try {
      const question = [String(path), String(apiVersion), source?.name ?? "", recursive ? -1 : 1];
      return this.#ask("kl_validator_explain", ...question) as api.Explanation;
    } finally {
      engine.system = system;
    }
  }

  kinds(): api.Resource[] {
    return (this.#ask("kl_validator_kinds") as { kinds: api.Resource[] }).kinds;
  }

  supportedReleases(): string[] {
    const { engine } = this.#ready();
    return listOf((index) => engine.optionalText("kl_release_at", index));
  }

  #ready(): Prepared {
    if (this.#prepared.engine.isBroken) this.#prepared = prepare(this.#restart(), this.#recipe);
    return this.#prepared;
  }

  #needOneRelease(method: string): void {
    if (this.releases.length > 1) throw new KubelithError("argument", `${method} needs a validator of one release`);
  }

  #ask(name: string, ...question: (string | number)[]): unknown {
    const { engine, run } = this.#ready();
    return engine.with("kl_validator_free", engine.make("kl_run_validator", run), (validator) =>
      engine.with("kl_document_free", engine.make(name, validator, ...question), (answer) =>
        takeJson(engine, engine.make("kl_document_write", answer, 0)),
      ),
    );
  }

  #judge<Each extends api.Result>(
    input: api.Input,
    { previous, ...options }: api.CallOptions & { pairLone?: boolean },
    keep: "" | "stored" | "changes",
  ): api.Report<Each> {
    for (const key of ["release", "featureGates", "schemas", "cluster", "inputMode"]) {
      if (key in options) throw new KubelithError("argument", `${key} is an option of createValidator`);
    }
    // These may run the caller's code, so they come before anything is held.
    const settings = settingsOf({ ...options, keep });
    const inputs = sourcesOf(input, "input");
    const before = sourcesOf(previous ?? [], "previous");

    const { engine, run: prepared } = this.#ready();
    const { objects, notices } = engine.with("kl_run_free", engine.make("kl_run_copy", prepared), (run) => {
      configure(engine, run, settings);
      addSources(engine, run, Role.input, inputs);
      addSources(engine, run, Role.previous, before);
      const answer = takeJson(engine, engine.make("kl_js_execute", run, Number(keep === "changes")));
      return answer as { objects: Each[]; notices: string[] };
    });
    const errors = objects.flatMap((each) => each.errors);
    const warnings = objects.flatMap((each) => each.warnings);
    const pods = objects.flatMap((each) => each.pods);
    const valid = errors.length === 0;
    return { valid, ok: valid && pods.length === 0, errors, warnings, pods, objects, notices };
  }
}

/** What Node and browsers each do in their own way. */
export interface Platform {
  system: System;
  /** With no location, the package's own file. */
  load(location: string | undefined): Promise<WebAssembly.Module>;
}

const loaded = new Map<string | undefined, Promise<WebAssembly.Module>>();

async function moduleOf(wasm: api.ValidatorOptions["wasm"], platform: Platform): Promise<WebAssembly.Module> {
  if (tagOf(wasm) === "WebAssembly.Module") return wasm as WebAssembly.Module;
  if (typeof wasm === "object" && tagOf(wasm) !== "URL") return WebAssembly.compile(wasm as BufferSource);
  const location = wasm?.toString();
  const module = loaded.get(location) ?? platform.load(location);
  loaded.set(location, module);
  try {
    return await module;
  } catch (cause) {
    loaded.delete(location);
    const advice = "if a bundler has moved it, give its place as the option wasm";
    throw new KubelithError("io", `cannot load kubelith.wasm (${cause}); ${advice}`, { cause });
  }
}

export async function create(options: api.ValidatorOptions | undefined, platform: Platform): Promise<api.Validator> {
  const recipe = recipeOf(optionsOf(options));
  const module = await moduleOf(options?.wasm, platform);
  // An instance of its own, so that the garbage collector sees all that a validator holds, and frees it at once.
  const engine = await Engine.start(module, platform.system);
  return new WasmValidator(recipe, engine, () => Engine.startNow(module, platform.system));
}
