// Droves for a browser or Node: a class over the WebAssembly build of the C library.
// Each method is the function of its name in droves.h. docs/engines.md is the manual.
import instantiate from "./libdroves.mjs";

const library = await instantiate();

export const Events = { born: 1, died: 2, actionBegan: 4, actionEnded: 8, emitted: 16 };

const LISTS = { kinds: 1, params: 2, vars: 3, metrics: 4, columns: 6, actions: 7 };
const ARRAYS = { 1: Float32Array, 2: Uint32Array, 3: BigUint64Array };
const FLOAT64 = 4;
const BY_ID = 1;
const NO_KIND = 0xffffffff;

export class DrovesError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// The heap is replaced whenever it grows, so no view of it may be kept across a call.
const heap = () => new DataView(library.HEAPU8.buffer);
const word = (at) => heap().getUint32(at, true);
const long = (at) => heap().getBigUint64(at, true);
const real = (at) => heap().getFloat64(at, true);
const textAt = (at) => library.UTF8ToString(word(at));
const copyOf = (Type, first, count) => new Type(library.HEAPU8.buffer, first, count).slice();

/** Memory of the library's that lasts for one call. */
class Scratch {
  #blocks = [];

  room(size) {
    const at = library._malloc(Math.max(size, 8));
    if (at === 0) throw new RangeError("not enough memory");
    this.#blocks.push(at);
    return at;
  }

  bytes({ buffer, byteOffset, byteLength }) {
    const at = this.room(byteLength);
    library.HEAPU8.set(new Uint8Array(buffer, byteOffset, byteLength), at);
    return at;
  }

  text(text) {
    return text == null ? 0 : this.bytes(new TextEncoder().encode(`${text}\0`));
  }

  /** The arguments for an array of droves_value. */
  values(byName) {
    const entries = Object.entries(byName);
    const first = this.room(16 * entries.length);
    entries.forEach(([name, value], i) => {
      const text = this.text(name);
      heap().setUint32(first + 16 * i, text, true);
      heap().setFloat64(first + 16 * i + 8, value, true);
    });
    return [first, entries.length];
  }

  /** The arguments for an array of droves_column, from each one's name, address and type. */
  columns(all) {
    const words = all.flatMap(([name, data, type]) => [this.text(name), data, type]);
    return [this.bytes(Uint32Array.from(words)), all.length];
  }

  free() {
    for (const at of this.#blocks) library._free(at);
  }
}

/** One running world. Ids may be numbers or BigInts, and come back as BigInts. */
export class Simulation {
  #sim;
  #out = library._malloc(64); // Where a call leaves its results.

  constructor() {
    if (library._droves_create(this.#out) !== 0) throw new RangeError("not enough memory");
    this.#sim = word(this.#out);
  }

  /** Frees the world, which the garbage collector cannot. */
  destroy() {
    library._droves_destroy(this.#sim);
    library._free(this.#out);
    this.#sim = this.#out = 0;
  }

  /** `list` gives the arguments, of which strings and nulls become C strings. */
  #call(name, list, result = () => undefined) {
    const scratch = new Scratch();
    try {
      const given = (Array.isArray(list) ? list : list(scratch)).map((each) =>
        typeof each === "string" || each == null ? scratch.text(each) : each,
      );
      const status = library[`_droves_${name}`](this.#sim, ...given);
      if (status === 0) return result(this.#out);
      throw new DrovesError(status, library.UTF8ToString(library._droves_error(this.#sim)));
    } finally {
      scratch.free();
    }
  }

  /** For a function whose last arguments are an array and its length. */
  #list(name, list, result) {
    const all = [...list, this.#out, this.#out + 8];
    return this.#call(name, all, (out) => result(word(out), word(out + 8)));
  }

  #withText(name, text, more, result) {
    const bytes = new TextEncoder().encode(text);
    return this.#call(name, (s) => [s.bytes(bytes), bytes.length, null, ...more(s)], result);
  }

  /** Makes a file, such as a map, that scenarios can then name. */
  static addFile(path, contents) {
    library.FS.mkdirTree(path.slice(0, path.lastIndexOf("/") + 1));
    library.FS.writeFile(path, contents);
  }

  load(name, seed = 1, params = {}) {
    this.#call("load", (s) => [name, BigInt(seed), ...s.values(params)]);
  }

  loadText(text, seed = 1, params = {}) {
    this.#withText("load_text", text, (s) => [BigInt(seed), ...s.values(params)]);
  }

  update(name, params = {}) {
    return this.#call("update", (s) => [name, ...s.values(params), this.#out], textAt);
  }

  updateText(text, params = {}) {
    return this.#withText("update_text", text, (s) => [...s.values(params), this.#out], textAt);
  }

  save() {
    return this.#list("save", [], (first, size) => copyOf(Uint8Array, first, size));
  }

  restore(bytes) {
    this.#call("restore", (s) => [s.bytes(bytes), bytes.byteLength]);
  }

  step(ticks = 1) {
    if (ticks >>> 0 !== ticks) throw new RangeError(`cannot step ${ticks} ticks`);
    this.#call("step", [ticks]);
  }

  /** `list` is "kinds", "params", "vars" or "metrics", or a kind's "columns" or "actions". */
  names(list, kind = null) {
    return this.#list("names", [LISTS[list] ?? 0, kind], (first, count) =>
      Array.from({ length: count }, (_, i) => textAt(first + 4 * i)),
    );
  }

  world() {
    heap().setUint32(this.#out, 64, true);
    return this.#call("get_world", [this.#out], (at) => {
      const [width, height] = copyOf(Float32Array, at + 24, 2);
      return { tick: word(at + 4), day: word(at + 8), width, height };
    });
  }

  hash() {
    return this.#call("hash", [this.#out], long).toString(16).padStart(16, "0");
  }

  takeWarnings() {
    return this.#call("take_warnings", [this.#out], textAt);
  }

  getParam(name) {
    return this.#call("get_param", [name, this.#out], real);
  }

  getVar(name) {
    return this.#call("get_var", [name, this.#out], real);
  }

  count(kind) {
    return this.#call("count", [kind, this.#out], word);
  }

  get(kind, id, name) {
    return this.#call("get", [kind, BigInt(id), name, this.#out], real);
  }

  /** Returns a typed array for each of these columns, by name, in order of id. */
  read(kind, ...names) {
    const rows = this.count(kind);
    const types = names.map((name) => this.#call("column_type", [kind, name, this.#out], word));
    let columns;
    const list = (s) => {
      columns = names.map((name, i) => [name, s.room(8 * rows), types[i]]);
      return [kind, ...s.columns(columns), BY_ID, rows, this.#out];
    };
    const entry = ([name, data, type]) => [name, copyOf(ARRAYS[type], data, rows)];
    return this.#call("read", list, () => Object.fromEntries(columns.map(entry)));
  }

  explain(kind, id) {
    return this.#call("explain", [kind, BigInt(id), 0, this.#out], textAt);
  }

  setParam(name, value) {
    this.#call("set_param", [name, Number(value)]);
  }

  setVar(name, value) {
    this.#call("set_var", [name, Number(value)]);
  }

  set(kind, id, name, value) {
    this.#call("set", [kind, BigInt(id), name, Number(value)]);
  }

  /** `byName` has an array for each column, with a value for each id. */
  setMany(kind, ids, byName) {
    const list = (s) => {
      const columns = Object.entries(byName).map(([name, values]) => {
        if (values.length !== ids.length) throw new RangeError(`'${name}' needs a value for each id`);
        return [name, s.bytes(Float64Array.from(values, Number)), FLOAT64];
      });
      return [kind, s.bytes(BigUint64Array.from(ids, BigInt)), ids.length, ...s.columns(columns)];
    };
    this.#call("set_many", list);
  }

  move(kind, id, x, y) {
    this.#call("move", [kind, BigInt(id), Number(x), Number(y)]);
  }

  slide(kind, id, byX, byY) {
    this.#call("slide", [kind, BigInt(id), Number(byX), Number(byY), 0]);
  }

  order(kind, id, action) {
    this.#call("order", [kind, BigInt(id), action]);
  }

  orderAt(kind, id, action, targetKind, targetId) {
    this.#call("order_at", [kind, BigInt(id), action, targetKind, BigInt(targetId)]);
  }

  endAction(kind, id, action, hasFinished = true) {
    this.#call("end_action", [kind, BigInt(id), action, hasFinished ? 1 : 0]);
  }

  spawn(kind, values = {}) {
    return this.#call("spawn", (s) => [kind, ...s.values(values), null, this.#out], long);
  }

  kill(kind, ids) {
    this.#call("kill", (s) => [kind, s.bytes(BigUint64Array.from(ids, BigInt)), ids.length]);
  }

  watch(kind, types) {
    this.#call("watch", [kind, types]);
  }

  takeEvents() {
    const events = this.#list("take_events", [], (first, count) =>
      Array.from({ length: count }, (_, i) => {
        const at = first + 48 * i;
        const [x, y] = copyOf(Float32Array, at + 16, 2);
        const [type, tick, outcome] = [word(at + 8), word(at + 12), word(at + 24)];
        const [kind, name] = [textAt(at + 40), textAt(at + 44)];
        return { type, tick, kind, id: long(at), name, outcome, x, y };
      }),
    );
    const kinds = this.names("kinds");
    return this.#list("event_details", [], (first) =>
      events.map((event, i) => {
        const at = first + 24 * i;
        const [x, y, value] = copyOf(Float32Array, at + 8, 3);
        const kind = word(at + 20);
        const other = kind === NO_KIND ? null : { kind: kinds[kind], id: long(at), x, y };
        return { ...event, other, value };
      }),
    );
  }
}
