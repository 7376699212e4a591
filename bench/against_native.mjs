// The WebAssembly module against the command on one thread, with the same runs.
//
//   node bench/against_native.mjs build-web/web build/droves
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const RUNS = [
  ["bench", "n", 1000, 2000],
  ["bench", "n", 100000, 100],
  ["boids", "birds", 10000, 200],
  ["wolf_sheep", "flock", 8000, 500],
  ["village", "villagers", 2000, 500],
  ["zone", "squads", 2500, 500],
];
const REPEATS = 3;

const [folder, command] = process.argv.slice(2);
const { Simulation } = await import(pathToFileURL(resolve(folder, "droves.mjs")));

function natively(scenario, param, size, ticks) {
  const flags = ["--set", `${param}=${size}`, "--ticks", ticks, "--threads", 1, "--backend", "cpu"];
  return JSON.parse(execFileSync(command, ["run", scenario, ...flags, "--json"], { stdio: "pipe" }));
}

function onTheWeb(scenario, param, size, ticks) {
  const sim = new Simulation();
  sim.load(scenario, 1, { [param]: size });
  const start = performance.now();
  sim.step(ticks);
  const run = { seconds: (performance.now() - start) / 1000, hash: sim.hash() };
  sim.destroy();
  return run;
}

const rows = RUNS.map((run) => {
  const [scenario, , size, ticks] = run;
  const pairs = Array.from({ length: REPEATS }, () => [natively(...run), onTheWeb(...run)]);
  if (pairs.some(([a, b]) => a.hash !== b.hash)) throw new Error(`${scenario} gave another hash`);
  const [native, web] = [0, 1].map((i) => (1000 * Math.min(...pairs.map((pair) => pair[i].seconds))) / ticks);
  const short = (value) => Number(value.toPrecision(2));
  return { scenario, size, "native ms": short(native), "web ms": short(web), ratio: short(web / native) };
});
console.table(rows);
