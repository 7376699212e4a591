// Tries each method of the JavaScript class, and returns the hashes of some runs. It runs under Node
// and in a browser. `files` has the text of pasture.toml and guards.toml.
import { DrovesError, Events, Simulation } from "./droves.mjs";

function same(got, wanted) {
  const text = (value) => JSON.stringify(value, (_, each) => (typeof each === "bigint" ? `${each}n` : each));
  if (text(got) !== text(wanted)) throw new Error(`${text(got)} is not ${text(wanted)}`);
}

function refused(status, words, call) {
  try {
    call();
  } catch (error) {
    return same([error instanceof DrovesError, error.status, error.message.includes(words)], [true, status, true]);
  }
  throw new Error(`nothing was refused for "${words}"`);
}

function checkPasture(sim, text) {
  refused(7, "", () => sim.step());
  refused(4, ":1:", () => sim.loadText("kinds = 3"));
  sim.loadText(text, 1, { gain: 2 });
  same(sim.names("kinds"), ["barn", "cow", "fly"]);
  sim.step(3);
  same(sim.world(), { tick: 3, day: 0, width: 100, height: 50 });
  const cows = sim.read("cow", "id", "x", "milk", "age");
  same([...cows.id, ...cows.x, cows.milk[0], cows.age[0]], [0n, 1n, 2n, 3n, 10, 20, 30, 40, 6, 3]);

  const [saved, hash] = [sim.save(), sim.hash()];
  sim.setParam("gain", 3);
  sim.setVar("gold", 9);
  sim.set("cow", 0, "milk", 40);
  sim.setMany("cow", [1, 2n], { milk: [11, 12] });
  sim.move("cow", 3, 70, 20);
  sim.slide("cow", 3, 2, 0);
  same([sim.getParam("gain"), sim.getVar("gold"), sim.get("cow", 3, "x")], [3, 9, 72]);
  same([...sim.read("cow", "milk").milk], [40, 11, 12, 6]);
  same(sim.spawn("cow", { x: 1, y: 2 }), 4n);
  sim.kill("cow", [0, 1]);
  same(sim.count("cow"), 3);
  refused(3, "cow 0", () => sim.get("cow", 0, "x"));
  same(sim.explain("cow", 2).includes("graze"), true);
  sim.restore(saved);
  same(sim.hash(), hash);

  Simulation.addFile("farm/pasture.toml", text);
  Simulation.addFile("farm/next.toml", 'extends = "pasture.toml"\nkinds.cow.vars.cream = { updated = "milk / 2" }');
  sim.update("farm/next.toml");
  same(sim.get("cow", 0, "cream"), 3);
  same(sim.updateText(text).includes("cream"), true);
}

function checkGuards(sim, text) {
  sim.loadText(text);
  same(sim.takeWarnings(), "");
  sim.watch(null, Events.died);
  sim.order("guard", 0, "wave");
  sim.step(2);
  sim.endAction("guard", 0, "wave");
  sim.step();
  same(sim.get("guard", 0, "waves"), 1);
  sim.orderAt("guard", 0, "hunt", "bat", 1);
  sim.step(10);
  const deaths = sim.takeEvents().map(({ kind, id, y, other }) => [kind, id, y, other.kind, other.id]);
  same(deaths, [["bat", 1n, 30, "guard", 0n]]);
}

export function check(files, runs) {
  const sim = new Simulation();
  checkPasture(sim, files.pasture);
  checkGuards(sim, files.guards);
  const hashes = runs.map(([scenario, seed, ticks]) => {
    sim.load(scenario, seed);
    sim.step(ticks);
    return sim.hash();
  });
  sim.destroy();
  return hashes.join(" ");
}
