#include "host/scenario/compile/looks.h"

#include <fmt/format.h>

#include "host/scenario/icons.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"
#include "host/scenario/text/encoding.h"
#include "host/terrain/pictures.h"

namespace droves::loader {
namespace {

constexpr uint32_t kDefaultColor = 0xe0e0e0;

/// The shortest name that has the word in it, or else one that is close in spelling.
std::string icon_suggestion(std::string_view word) {
  const Words names = names_of(all_icons());
  const std::string part = fmt::format("_{}_", word);
  std::string_view best;
  for (const std::string_view name : names) {
    const bool has_word = fmt::format("_{}_", name).find(part) != std::string::npos;
    if (has_word && (best.empty() || name.size() < best.size())) best = name;
  }
  return best.empty() ? suggestion(word, names) : fmt::format("; did you mean '{}'?", best);
}

// Only a warning, because each version of Unicode adds emoji, and a snapshot must open anywhere.
Sprite icon_sprite(Context& context, const Value& name) {
  if (!is_ascii(name.text) && name.text.size() <= limits::kNameLength) return {.emoji = name.text};
  if (const Icon* icon = find_named(all_icons(), name.text))
    return {.emoji = std::string(icon->emoji)};
  if (!all_icons().empty() && context.diagnostics.has_room_to_warn()) {
    context.diagnostics.warn(locate(name.at),
                             "`droves icons` lists no '{}', so the shape is drawn instead{}",
                             name.text, icon_suggestion(name.text));
  }
  return {};
}

Sprite image_sprite(Context& context, const Value& name) {
  const std::optional<Attachment> file = context.attachments.open(name, context.diagnostics);
  if (!file) return {};
  // No output may replace a file that has a site.
  add_site(context, {{file->name}, name.path, name.text});
  try {
    terrain::read_png(file->bytes, limits::kSpriteSide);
  } catch (const terrain::BadImage& error) {
    context.diagnostics.error(locate(name.at), "'{}' {}", name.text, error.what());
    return {};
  }
  // Kinds that get an image from a trait share its bytes.
  for (const Kind& kind : context.model.kinds) {
    for (const Sprite& sprite : kind.look.sprites) {
      if (sprite.png && *sprite.png == file->bytes) return sprite;
    }
  }
  return {.png = std::make_shared<const std::string>(file->bytes)};
}

std::vector<Sprite> compile_sprites(const Section& look, std::string_view key) {
  Context& context = look.context();
  const std::span<const Value> names = one_or_many(look.table().find(key));
  if (names.size() > limits::kFrames) {
    look.error(key, "'{}' may list at most {}, and has {}", key, limits::kFrames, names.size());
    return {};
  }
  size_t total = names.size();
  for (const Kind& kind : context.model.kinds) total += kind.look.sprites.size();
  if (total > limits::kSprites) {
    context.diagnostics.stop(look.table().location_of(key),
                             "the kinds may have at most {} icons and images in all",
                             limits::kSprites);
  }
  std::vector<Sprite> sprites;
  for (const Value& name : names) {
    Sprite& sprite = sprites.emplace_back();
    if (!expect(name, Value::Type::Text, context.diagnostics) || name.text.empty()) continue;
    sprite = key == "icon" ? icon_sprite(context, name) : image_sprite(context, name);
  }
  return sprites;
}

// An image is drawn in place of an icon, so that a file which extends another can bring its own
// art.
void add_sprites(const Section& section, Look& look) {
  const Table& table = section.table();
  const bool has_image = !one_or_many(table.find("image")).empty();
  const std::string_view key = has_image ? "image" : "icon";
  look.sprites = compile_sprites(section, key);
  const ExprId frame = section.expr("frame", 0);
  if (look.sprites.size() > 1) {
    look.frame = frame;
    if (!table.has("frame")) section.error(key, "a list needs a 'frame' that says which to draw");
  }
  const Look::Facing usual = has_image ? Look::Facing::Right : Look::Facing::Left;
  look.facing = static_cast<Look::Facing>(
      table.choice("facing", keys::kFacings).value_or(static_cast<size_t>(usual)));
  look.tints = table.flag("tint", table.has("color"));
}

}  // namespace

Look compile_look(const Section& kind, KindId id) {
  const Section section = kind.child("look").in({.description = "a look", .kind = id});
  section.table().allow(keys::kLook);
  const std::optional<Lattice> grid = kind.context().model.kinds[id].grid;
  const bool fills_cell = grid && !section.table().has("size");
  Look look = {static_cast<Look::Shape>(
                   section.table().choice("shape", keys::kShapes).value_or(grid ? 1 : 0)),
               fills_cell ? grid->side : section.expr("size", 1),
               section.color("color", kDefaultColor)};
  add_sprites(section, look);
  return look;
}

}  // namespace droves::loader
