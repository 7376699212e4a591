// Compiles what an agent stores (position, genes, vars and DNA), and the values that it has at
// birth.
#include <algorithm>
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/keys.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/topological_sort.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

ExprId draw(Context& context, RandomStreams& streams) {
  return context.model.exprs.add({.form = Form::Random, .stream = streams.next()});
}

/// `along` runs from 0 to 1 round the edge: bottom, right, top, left.
std::array<ExprId, 2> on_the_edge(Context& context, ExprId along, ExprId width, ExprId height) {
  const auto op = [&](Op code, ExprId a, ExprId b, ExprId c = kNoExpr) {
    return operation(context, code, a, b, c);
  };
  const ExprId half = op(Op::Add, width, height);
  const ExprId walked = op(Op::Multiply, along, op(Op::Add, half, half));
  const ExprId is_first_half = op(Op::Less, walked, half);
  const ExprId rest = op(Op::If, is_first_half, walked, op(Op::Subtract, walked, half));
  const ExprId is_level = op(Op::Less, rest, width);
  const ExprId zero = constant(context, 0);
  const ExprId upright_x = op(Op::If, is_first_half, width, zero);
  const ExprId level_y = op(Op::If, is_first_half, zero, height);
  return {op(Op::If, is_level, rest, upright_x),
          op(Op::If, is_level, level_y, op(Op::Subtract, rest, width))};
}

std::vector<Formula> compile_place(const Section& kind) {
  if (auto on_ground = place_on_ground(kind)) return std::move(*on_ground);
  const Value* place = kind.table().find("place");
  if (place != nullptr && place->type != Value::Type::Text) {
    return kind.tuple("place", 2, R"("random", "edge" or [x, y])");
  }
  Context& context = kind.context();
  const ExprId width = context.model.exprs.add({.form = Form::Width});
  const ExprId height = context.model.exprs.add({.form = Form::Height});
  RandomStreams streams = kind.streams("place");
  const ExprId first = draw(context, streams);
  if (kind.table().choice("place", keys::kPlaces) == 1U) {
    const SiteId site = kind.implied_site("place", "edge");
    const auto [x, y] = on_the_edge(context, first, width, height);
    return {{x, site}, {y, site}};
  }
  const SiteId site = kind.implied_site("place", "random");
  return {{operation(context, Op::Multiply, width, first), site},
          {operation(context, Op::Multiply, height, draw(context, streams)), site}};
}

Formula random_heading(const Section& kind) {
  Context& context = kind.context();
  RandomStreams streams = kind.streams("heading");
  const ExprId two = constant(context, 2);
  const ExprId doubled = operation(context, Op::Multiply, two, draw(context, streams));
  const ExprId centred = operation(context, Op::Subtract, doubled, constant(context, 1));
  return {operation(context, Op::Multiply, centred, constant(context, maths::kPi)),
          kind.implied_site("heading", "random")};
}

std::vector<uint8_t> read_letters(const Table& dna, Diagnostics& diagnostics) {
  const Value* start = dna.find("start", Value::Type::Text);
  if (start == nullptr) return {};
  std::vector<uint8_t> letters;
  for (const char letter : start->text) {
    const size_t worth = std::string_view("ACGTacgt").find(letter);
    if (worth == std::string_view::npos) {
      diagnostics.error(locate(*start, letters.size()), "DNA is spelt with A, C, G and T, not '{}'",
                        first_character(std::string_view(start->text).substr(letters.size())));
      letters.resize(start->text.size());
      break;
    }
    letters.push_back(static_cast<uint8_t>(worth % 4));
  }
  return letters;
}

}  // namespace

void mark_shaping_params(Model& model, ExprId expr) {
  std::vector<ExprId> pending = {expr};
  while (!pending.empty()) {
    for (const uint32_t index :
         indices_read(model.exprs, std::exchange(pending, {}), Form::Param)) {
      Param& param = model.params[index];
      if (!std::exchange(param.shapes_state, true)) pending.push_back(param.value);
    }
  }
}

std::vector<Slot> compile_slots(const Section& kind) {
  Context& context = kind.context();
  const KindId id = kind.scope().kind.value();
  const std::vector<Formula> place =
      context.model.kinds[id].grid ? place_cells(kind) : compile_place(kind);
  std::vector<Slot> slots = {
      unbounded_slot(context, "x", Slot::Role::X, place[0]),
      unbounded_slot(context, "y", Slot::Role::Y, place[1]),
      unbounded_slot(context, "heading", Slot::Role::Heading, random_heading(kind))};
  compile_vars(context, id, slots);
  return slots;
}

std::vector<uint32_t> start_order(Context& context, const std::vector<Slot>& slots, Form form) {
  std::vector<DependencyNode> list;
  list.reserve(slots.size());
  for (const Slot& slot : slots) {
    // A bag's goods bound each other, and go in one by one.
    std::vector<uint32_t> needs = indices_read(context.model.exprs, {slot.max}, form);
    std::erase_if(needs, [&](uint32_t need) { return slot.bag && slots[need].bag == slot.bag; });
    std::ranges::copy(indices_read(context.model.exprs, {slot.start.expr, slot.min}, form),
                      std::back_inserter(needs));
    std::ranges::sort(needs);
    needs.erase(std::unique(needs.begin(), needs.end()), needs.end());
    list.push_back({slot.name, context.model.sites[slot.site].location, needs});
  }
  return dependency_order(list, "start values and their bounds", context.diagnostics);
}

Dna compile_dna_shape(const Section& kind) {
  Context& context = kind.context();
  const Section section = kind.child("dna").in({.description = "a DNA's length", .running = false});
  section.table().allow(keys::kDna);
  Dna dna;
  dna.is_random = section.table().text("start") == "random";
  std::vector<uint8_t> letters;
  if (!dna.is_random) letters = read_letters(section.table(), context.diagnostics);
  dna.length = section.formula("length", static_cast<float>(letters.size()));
  mark_shaping_params(context.model, dna.length.expr);
  const std::optional<float> wanted = value_at_load(context, dna.length.expr);
  if (!kind.table().has("dna") || !wanted) return dna;

  const uint32_t length = maths::to_count(*wanted);
  if (length < 1 || length > limits::kDnaLetters) {
    section.error("length", "DNA needs a 'length' or a 'start' of 1 to {} letters, not {}",
                  limits::kDnaLetters, *wanted);
    return dna;
  }
  if (letters.size() > length) {
    section.error("start", "'start' has {} letters, but 'length' is {}", letters.size(), length);
  }
  letters.resize(length);
  dna.start = std::move(letters);
  return dna;
}

}  // namespace droves::loader
