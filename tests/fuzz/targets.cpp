#include "tests/fuzz/targets.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "host/save/agent_file.h"
#include "host/save/envelope.h"
#include "host/save/hash.h"
#include "host/save/recording.h"
#include "host/scenario/text/attachments.h"
#include "host/scenario/text/document.h"
#include "host/scenario/text/syntax.h"
#include "host/sim/simulation.h"
#include "host/terrain/ground.h"
#include "host/terrain/pictures.h"
#include "host/verify/compare.h"
#include "host/verify/random_scenario.h"

namespace droves::fuzz {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

// ---- What the targets share

constexpr uint64_t kBudget = 32'000'000;
/// The reference looks at all pairs, so a boom must stop it early.
constexpr uint64_t kReferenceBudget = 400'000;
constexpr uint32_t kMostTiles = 6000;
/// In a folder that does not exist, so that no input finds another file by a relative name.
constexpr const char* kFile = DROVES_SOURCE_DIR "/tests/fuzz/nowhere/input";

void require(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

template <class Read>
Outcome unless_refused(const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    require(!error.faults().empty() && !error.faults()[0].message.empty(), "a silent refusal");
    return Outcome::Refused;
  } catch (const OutOfMemory&) {
    return Outcome::Refused;
  }
}

std::string contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// Of the files with this extension in a folder of the project, in the order of their paths.
Texts samples(std::string_view folder, std::string_view extension) {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(DROVES_SOURCE_DIR) / folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  Texts all(paths.size());
  std::ranges::transform(paths, all.begin(), contents);
  return all;
}

Texts between(std::string_view text, std::string_view open, std::string_view close) {
  Texts pieces;
  for (size_t at = 0; (at = text.find(open, at)) != std::string_view::npos;) {
    const size_t first = at + open.size();
    at = std::min(text.find(close, first), text.size());
    pieces.emplace_back(text.substr(first, at - first));
    at += close.size();
  }
  return pieces;
}

/// Refuses what may name a file of this machine.
Scenario load(std::string_view text, const Overrides& overrides = {}) {
  const std::string_view toml = loader::without_attachments(text);
  if (toml.find("\"/") != std::string_view::npos || toml.find("'/") != std::string_view::npos)
    throw InputError({}, "an absolute path");
  return parse_scenario(text, kFile, overrides);
}

const std::string& world_text() {
  static const std::string kText = contents(DROVES_SOURCE_DIR "/tests/fuzz/world.toml");
  return kText;
}

bool has_small_map(const Model& model) {
  return !model.terrain || model.terrain->recipe.extent.tiles() <= kMostTiles;
}

Outcome run(const InitialState& initial) {
  if (!has_small_map(initial.model())) return Outcome::Read;
  const std::shared_ptr<const Model>& model = initial.scenario.model;
  const std::array<Contender, 2> contenders = {
      {{"ref", make_engine(Backend::Ref, model, {.memory_budget = kReferenceBudget})},
       {"cpu", make_engine(Backend::Cpu, model, {.memory_budget = kBudget})}}};
  try {
    const Comparison result = compare(initial, contenders, {2, Length::Unit::Ticks});
    if (result.divergence) throw std::logic_error(describe(*result.divergence));
  } catch (const OutOfMemory&) {
    return Outcome::Read;
  }
  return Outcome::Ran;
}

/// Gives the commands one by one, whatever their ticks. Those that are refused change nothing.
Outcome run_after(const InitialState& initial, const std::vector<LoggedCommand>& log) {
  constexpr size_t kMostCommands = 20;
  if (log.empty()) return run(initial);
  Simulation simulation(initial, {Backend::Cpu, 1, kBudget / 8});
  for (const LoggedCommand& entry : std::span(log).first(std::min(log.size(), kMostCommands))) {
    const uint64_t before = simulation.hash();
    try {
      const auto* change = std::get_if<ChangeScenario>(&entry.command);
      if (change == nullptr || has_small_map(*load(change->text, change->overrides).model))
        simulation.apply({&entry.command, 1});
    } catch (const InputError&) {
      require(simulation.hash() == before, "a command was refused, and changed the world");
    }
  }
  return run(simulation.here());
}

// ---- Scenarios

Outcome read_scenario(std::string_view text) {
  return unless_refused([&] {
    const Scenario scenario = load(text);
    try {
      require(parse_scenario(scenario.text, kFile).text == scenario.text, "its full text changes");
    } catch (const InputError& error) {
      throw std::logic_error(std::string("its full text does not load: ") + error.what());
    }
    return run({scenario});
  });
}

Texts scenario_seeds() {
  Texts all = samples("configs", ".toml");
  for (const std::string& text : samples("tests", ".toml")) all.push_back(text);
  for (const std::string& source : samples("tests", ".cpp")) {
    for (const std::string& text : between(source, "R\"toml(", ")toml\"")) all.push_back(text);
  }
  for (const std::string& page : samples("docs", ".md")) {
    for (const std::string& text : between(page, "```toml\n", "```")) all.push_back(text);
  }
  for (uint64_t seed = 1; seed <= 12; ++seed) all.push_back(random_scenario(seed));
  return all;
}

// ---- Expressions: a letter for the place in the world's text, then an expression or a statement

constexpr std::array<std::string_view, 12> kPlaces = {
    "actions.a = {{ target = 'near', weight = 2, do = {} }}",
    "actions.a = {{ target = 'peer', weight = 2, reach = 20, claim = {} }}",
    "actions.a = {{ target = 'near', consider = {} }}",
    "rules = [{{ on = 'birth', do = {} }}]",
    "rules = [{{ do = 'energy = d' }}]\nderived.d = {}",
    "rules = [{{ do = 'energy = s.count' }}]\nsenses.s = {{ of = 'thing', within = 9, where = {} "
    "}}",
    "speed = {0}\nactions.a = {{ to = [{0}, 1], lasts = {0}, weight = 2 }}",
    "[kinds.person.vars.v]\nmax = {}",
    "[metrics]\nm = {}",
    "[events.e]\nat = true\ndo = {}",
    "[expect]\ne = {}",
    "[kinds.turf.derived]\nd = {}"};

Outcome read_expression(std::string_view input) {
  if (input.empty()) return Outcome::Refused;
  const std::string_view text = input.substr(1);
  const auto parses = [&](auto parse) {
    try {
      parse(text);
      return true;
    } catch (const loader::SyntaxError& error) {
      require(error.offset() <= text.size(), "a fault lies beyond the text");
      return false;
    }
  };
  const bool is_expression = parses(loader::parse_expression);
  if (!parses(loader::parse_statement) && !is_expression) return Outcome::Refused;
  const std::string_view place = kPlaces[static_cast<unsigned char>(input[0]) % kPlaces.size()];
  const std::string quoted =
      loader::write_inline({.type = loader::Value::Type::Text, .text = std::string(text)});
  return unless_refused(
      [&] { return run({load(world_text() + fmt::format(fmt::runtime(place), quoted))}); });
}

Texts expression_seeds() {
  const std::vector<std::pair<char, Texts>> own = {
      {0,
       {"target.size += 1", "kill(target)", "breed(2, energy = index, bag['ore'] = 1, pal = self)",
        "bag[each] = world.stock[each] + 1", "die('old')", "shift_dna(1, energy)", "pal = peer",
        "conceive(peer)", "spawn(hut, 1, x = x + normal())", "world.stock[job] -= 1"}},
      {1, {"mate = target", "world.gold -= 1", "target.bag[job] += 2", "home = near"}},
      {2, {"rise(target.distance / 9) * (not tired or target == pal)", "target.free + target.dx"}},
      {3, {"energy = dna(0, 3) * pace ^ 2 % 3", "job = best(trades, luck() + each)"}},
      {4,
       {"near.sum(other.size * distance) / peer.mean(other.energy)", "home.folk.sum(other.x)",
        "room(bag['ore']) + total(bag)", "if(job == 'smith', turf.grass, pal.pal.energy)",
        "doing(visit) + moved + noise(x, y) + clamp(tick, day, time) + ground.red"}},
      {5, {"other.size <= energy and distance > random() and other != self"}},
      {6, {"min(world.width, max(sqrt(energy), -1e3, atan2(y, x)))"}},
      {7, {"energy + 2 * gain"}},
      {8, {"quantile(person, energy, 0.5, tired) + sd(thing, size) + count(hut, folk)"}},
      {9, {"gold = highest(person, x) - lowest(hut, y)", "end_day()", "spawn(person, gold)"}},
      {10, {"person > 0 and mean(person, energy) >= gain"}},
      {11, {"around(grass, 8) - grass"}}};
  Texts all;
  const auto add = [&](size_t place, const std::string& text) {
    all.push_back(static_cast<char>(4 * kPlaces.size() + place) + text);
  };
  for (const auto& [place, texts] : own) {
    for (const std::string& text : texts) add(static_cast<size_t>(place), text);
  }
  for (const std::string& text : samples("configs", ".toml")) {
    const Texts strings = between(text, "\"", "\"");
    for (size_t i = 0; i < strings.size(); i += 16) add(all.size() % kPlaces.size(), strings[i]);
  }
  return all;
}

// ---- Snapshots: the scenario, a zero byte, and the rest of the contents. Or else a whole snapshot
// or recording, whose checksum is put right.

constexpr std::string_view kSnapshotMark = "\211DROVES\n";
constexpr std::string_view kRecordingMark = "\211DROVIN\n";
constexpr size_t kWordBytes = sizeof(uint64_t);

std::string with_checksum(std::string_view bytes, size_t from_end) {
  if (bytes.size() < from_end) return std::string(bytes);
  std::string sealed(bytes.substr(0, bytes.size() - from_end));
  sealed += to_bytes(hash_bytes(sealed));
  return sealed.append(bytes.substr(sealed.size()));
}

std::string packed(std::string_view input) {
  const size_t end = std::min(input.find('\0'), input.size());
  std::string bytes;
  write_envelope([&](std::string_view part) { bytes += part; },
                 [&](Encoder& out) {
                   out(input.substr(0, end));
                   for (const char byte : input.substr(std::min(end + 1, input.size())))
                     out(static_cast<uint8_t>(byte));
                 });
  return bytes;
}

std::string unpacked(const std::string& bytes) {
  const auto length = from_bytes<uint64_t>(bytes.substr(bytes.size() - 3 * kWordBytes));
  EnvelopeDecoder in(bytes, kFile, UINT64_MAX);
  std::string input = in.next<std::string>() + '\0';
  while (input.size() + kWordBytes - 1 < length) input += static_cast<char>(in.next<uint8_t>());
  in.finish();
  return input;
}

const InitialState& plain_world() {
  static const InitialState kOrigin = {load(world_text())};
  return kOrigin;
}

Outcome read_stored(std::string_view input) {
  return unless_refused([&] {
    if (input.starts_with(kRecordingMark))
      return run_after(plain_world(), decode_recordings(with_checksum(input, kWordBytes)).inputs);
    Snapshot snapshot = decode_snapshot(
        input.starts_with(kSnapshotMark) ? with_checksum(input, 2 * kWordBytes) : packed(input),
        kFile, kBudget / 8);
    Scenario scenario = load(snapshot.scenario, loaded_overrides(snapshot.inputs));
    if (!has_small_map(*scenario.model)) return Outcome::Read;
    const InitialState initial = resumed_state(std::move(snapshot), kFile, std::move(scenario));
    return run_after(initial, initial.inputs.log);
  });
}

Texts stored_seeds() {
  Texts files = samples("tests", ".snap");
  const auto save = [&](const Simulation& simulation) {
    std::string& bytes = files.emplace_back();
    encode_snapshot(simulation.snapshot(), [&](std::string_view part) { bytes += part; });
  };
  const Genome genome = {"person", {{"pace", 2.0F}}, "TTGGCC"};
  const std::vector<Command> commands = {
      SetParam{"gain", 2},
      Reseed{7},
      SetVar{"gold", 5},
      SetValue{"person", 0, "pal", 1},
      SetValues{"person", {2, 1}, {"x", "pal"}, {4, 5, 0, -1}},
      MoveAgent{"person", 1, 2, 3},
      Order{"person", 2, "visit", {{"energy", 1.0F}, {"pal", 1}}},
      Spawn{"person", {{"x", 1}, {"pal", 0}}, "AAAAAA"},
      Kill{"person", {3}}};
  Simulation simulation(plain_world(), {Backend::Cpu, 1, kBudget});
  simulation.step();
  simulation.apply(commands);
  const std::string recording = encode_recording(simulation.inputs().log);
  save(simulation);
  simulation.apply(std::vector<Command>{DropAgent{genome, 1, 1}, RemoveAgent{"hut", 0},
                                        Populate{genome, 3},
                                        ChangeScenario{world_text() + "speed = 2"}});
  save(simulation);
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    Simulation random({load(random_scenario(seed))}, {Backend::Cpu, 1});
    for (int tick = 0; tick < 3; ++tick) random.step();
    save(random);
  }
  Texts all = {files.front(), recording};
  for (const std::string& bytes : files) {
    // `packed` would give the contents of an earlier format today's number.
    const bool is_current =
        EnvelopeDecoder(bytes, kFile, UINT64_MAX).reads_version(kSnapshotVersion);
    all.push_back(is_current ? unpacked(bytes) : bytes);
  }
  return all;
}

// ---- Agents: a saved one if it has the word "kind", and otherwise a CSV table of them

Outcome read_agents(std::string_view input) {
  return unless_refused([&] {
    if (input.find("kind") == std::string_view::npos) {
      std::string text = world_text();
      text.replace(text.find("start = 4"), 9, "start.file = 'people.csv'");
      return run({load(text + loader::attached("kinds.person.start.file", input))});
    }
    const Genome genome = parse_agent(input, kFile);
    require(parse_agent(agent_text(genome), kFile) == genome, "saved again, it is another agent");
    return run_after(plain_world(),
                     {{0, Populate{parse_agent(input, kFile, &plain_world().model()), 2}}});
  });
}

Texts agent_seeds() {
  Texts all = {agent_text({"person", {{"pace", 2.5F}}, "TTGGCC"}), "kind = 'hut'\r\ngenes = {}\r\n",
               "x,y,job,bag[ore],energy,age,dna\n1,2,smith,3,0.5,40,ACGTAA\n\"2\",1,,,true\n",
               "\xef\xbb\xbfsep=;\r\nX;pace;# note;generation\r\n1,5;1.200;\"a \"\"b\"\"\";2\r\n",
               std::string("\xff\xfex\0\t\0y\0\n\0"
                           "1\0\t\0"
                           "2\0",
                           16)};
  for (const std::string& text : samples("tests/session", ".toml")) all.push_back(text);
  for (const std::string& text : samples("tests/sim", ".csv")) all.push_back(text);
  return all;
}

// ---- Maps: a PNG, whose checksums are put right. Or else a byte each for the width, the height,
// the kind of pixel and the use of the map, and then the rows before compression.

constexpr std::string_view kPngMark = "\x89PNG\r\n\x1a\n";

std::string big_endian(uint64_t number) {
  const std::string bytes = to_bytes(static_cast<uint32_t>(number));
  return {bytes.rbegin(), bytes.rend()};
}

std::string chunk(const std::string& body) {
  const uLong sum =
      crc32(0, reinterpret_cast<const Bytef*>(body.data()), static_cast<uInt>(body.size()));
  return big_endian(body.size() - 4) + body + big_endian(sum);
}

std::string with_chunk_sums(std::string_view rest) {
  std::string bytes(kPngMark);
  rest.remove_prefix(kPngMark.size());
  while (rest.size() >= 12) {
    const size_t length = from_bytes<uint32_t>(big_endian(from_bytes<uint32_t>(rest)));
    if (length > rest.size() - 12) break;
    bytes += chunk(std::string(rest.substr(4, length + 4)));
    rest.remove_prefix(length + 12);
  }
  return bytes.append(rest);
}

std::string png_from(std::string_view input) {
  // Bit depths and colour types.
  constexpr std::array<std::array<char, 2>, 10> kPixels = {
      {{1, 0}, {2, 0}, {8, 0}, {16, 0}, {8, 2}, {16, 2}, {2, 3}, {8, 3}, {8, 4}, {16, 6}}};
  const auto byte = [&](size_t at) -> size_t { return static_cast<unsigned char>(input[at]); };
  const auto [depth, type] = kPixels[byte(2) / 2 % kPixels.size()];
  const size_t width = byte(0) % 48;
  const size_t height = byte(1) % 48;
  std::string rows(input.substr(4));
  rows.resize((8 * width + 8) * height);
  uLongf size = compressBound(rows.size());
  std::string deflated(size, '\0');
  compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
            reinterpret_cast<const Bytef*>(rows.data()), rows.size(), Z_NO_COMPRESSION);
  const std::string form = {depth, type, 0, 0, static_cast<char>(byte(2) % 2)};
  return std::string(kPngMark) + chunk("IHDR" + big_endian(width) + big_endian(height) + form) +
         (type == 3 ? chunk("PLTEzzz!!~~!!") + chunk("tRNS!") : "") +
         chunk("IDAT" + deflated.substr(0, size)) + chunk("IEND");
}

Outcome read_map(std::string_view input) {
  constexpr std::array<std::string_view, 4> kUses = {
      "terrain = { height = 'a', blocked = 'ground.height > 0.5', sea = 0 }",
      "terrain = { height = 'a', blocked = 'ground.height > 0.5', sea = 0 }\nworld.edges = 'wrap'",
      "terrain = { height = 'a', colors = 'a', blocked = 'ground.water', pace = '1 - ground.slope' "
      "}",
      "terrain = { colors = 'a', starts = [[0, 0]], legend = { meadow = '#000000', lake = "
      "'#ffffff' } }\n"
      "kinds.tree.place = { rings = [1, 1], width = 2 }"};
  constexpr std::string_view kWalkers = R"(
      [kinds.walker]
      start = 6
      speed = 9
      radius = 0.2
      vars.sum = "ground.fresh_distance + ground.biome + ground.red + ground.slope"
      senses.other_one = { of = "kin", within = "inf" }
      actions.meet = { target = "other_one", weight = "id % 2" }
      actions.cross = { to = ["world.width - x", "world.height - y"], weight = 0.5 })";
  if (input.size() < 4) return Outcome::Refused;
  const bool is_whole = input.starts_with(kPngMark);
  const std::string png = is_whole ? with_chunk_sums(input) : png_from(input);
  const std::string_view use = kUses[static_cast<unsigned char>(input[3]) % kUses.size()];
  try {
    if (terrain::read_png(png).extent.tiles() > kMostTiles) return Outcome::Read;
  } catch (const terrain::BadImage&) {
    return Outcome::Refused;
  }
  return unless_refused([&] {
    return run({load(fmt::format("{}{}{}{}", use, kWalkers, loader::attached("terrain.height", png),
                                 loader::attached("terrain.colors", png)))});
  });
}

Texts map_seeds() {
  Texts all = samples("tests", ".png");
  for (char pixels = 0; pixels < 20; ++pixels) {
    std::string& input = all.emplace_back(std::string{7, 9, pixels, static_cast<char>(pixels / 2)});
    // A row begins with a filter, of which there are five.
    for (int i = 0; i < 200; ++i) input += static_cast<char>(i * i % 7 % 5);
    if (pixels % 3 == 0) all.push_back(png_from(input));
  }
  for (char use = 0; use < 4; ++use) {
    std::string& maze = all.emplace_back(std::string{24, 20, 0, use});
    for (int i = 0; i < 80; ++i) maze += static_cast<char>(i % 4 == 0 ? 0 : i * 37 & i * 11 & 0x7f);
  }
  return all;
}

// ---- Editors' maps: a map or a project. Or else a tileset, a template or a level, which takes the
// place of the one that a sample names.

std::string editor_sample(const std::string& name) {
  return contents(DROVES_SOURCE_DIR "/tests/cli/data/editors/" + name);
}

/// The scenario's keys, and its attached files.
std::pair<std::string, std::string> editor_scenario(std::string_view input) {
  const auto has = [&](std::string_view word) { return input.find(word) != std::string::npos; };
  std::string own;
  if (has("<template")) {
    own = "parts/guard.tx";
  } else if (has("<tileset") && !has("<map")) {
    own = "parts/dungeon.tsx";
  } else if (has("layerInstances") && !has("defs")) {
    own = "parts/Cellar.ldtkl";
  }
  const bool is_level = own.ends_with("ldtkl");
  std::string files = loader::attached(
      "terrain.map", own.empty() ? input : editor_sample(is_level ? "keep.ldtk" : "keep.tmx"));
  for (const std::string name :
       {"parts/guard.tx", "parts/dungeon.tsx", "parts/dungeon.png", "parts/Cellar.ldtkl"})
    files += loader::attached("terrain.map:" + name, name == own ? input : editor_sample(name));
  return {is_level ? "terrain = { map = 'a', level = 'Cellar' }" : "terrain.map = 'a'", files};
}

Outcome read_editor_map(std::string_view input) {
  constexpr size_t kMostValues = 30;
  constexpr std::string_view kGuards = R"(
      labels.jobs = ["idle", "archer", "pike man"]
      [kinds.guard]
      blocked = "ground.water"
      vars = { max_health = { max = 25 }, job = { label = "jobs" }, post_x = 0, width = 1 }
      links.boss = { of = "guard", mutual = true }
      actions.cross = { to = ["world.width - x", "world.height - y"] }
      [metrics]
      )";
  return unless_refused([&] {
    auto [text, files] = editor_scenario(input);
    text += kGuards;
    const Scenario plain = load(text + files);
    if (!has_small_map(*plain.model)) return Outcome::Read;
    const std::vector<CustomLayer>& layers = plain.model->terrain->custom_layers;
    for (size_t i = 0; i < std::min(layers.size(), kMostValues); ++i)
      text += fmt::format("m{} = 'ground.{}(1, 1)'\n", i, layers[i].name);
    return run({load(text + files)});
  });
}

Texts editor_seeds() {
  Texts all = {R"(<map width="2" height="2" tilewidth="8" tileheight="8" infinite="1">
<tileset firstgid="1" tilewidth="8" tileheight="8"/>
<layer name="a" offsetx="3"><data encoding="base64" compression="zlib">
<chunk x="-2" y="0" width="2" height="2">eJxjZIAAJiBmBmIAADwABw==</chunk></data></layer>
<layer name="b" width="2" height="2"><data encoding="base64" compression="zstd">
<chunk x="0" y="1" width="2" height="2">KLUv/SAQgQAAAQAAAAAAAAACAAAAAwAAAA==</chunk></data></layer>
<objectgroup name="c" opacity="0.5">
<object x="1" y="2" width="9" height="20" rotation="30"><ellipse/></object>
<object x="1" y="2"><polygon points="0,0 9,1 -3,12"/></object>
<object x="1" y="2"><polyline points="0,0 9,1 -3,12"/></object>
</objectgroup></map>)"};
  for (const char* extension : {".tmx", ".tmj", ".tsx", ".tx", ".ldtk", ".ldtkl"}) {
    for (const std::string& text : samples("tests", extension)) all.push_back(text);
  }
  return all;
}

constexpr std::array<Target, 6> kTargets = {{{"expression", read_expression, expression_seeds},
                                             {"scenario", read_scenario, scenario_seeds},
                                             {"snapshot", read_stored, stored_seeds},
                                             {"agent", read_agents, agent_seeds},
                                             {"map", read_map, map_seeds},
                                             {"editor", read_editor_map, editor_seeds}}};

}  // namespace

const Target& target_named(std::string_view name) {
  const auto found = std::ranges::find(kTargets, name, &Target::name);
  if (found == kTargets.end())
    throw std::invalid_argument(fmt::format("there is no target '{}'", name));
  return *found;
}

}  // namespace droves::fuzz
