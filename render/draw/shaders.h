// The GLSL. Agents' shaders are built three times, with one of QUADS, POINTS and DENSITY defined,
// and once more with both QUADS and SPRITES.
#pragma once

namespace droves::render::shaders {

inline constexpr const char* kCamera = R"(
uniform vec2 pixels;
uniform vec2 centre;
uniform float scale;

// OpenGL's pixels count up from the bottom.
const vec2 kFlip = vec2(1, -1);
vec2 to_pixel(vec2 place) { return 0.5 * pixels + (place - centre) * scale * kFlip; }
vec4 to_clip(vec2 pixel) { return vec4(2.0 * pixel / pixels - 1.0, 0, 1); }
vec2 corner(int vertex) { return vec2(vertex & 1, vertex >> 1); }
)";

/// Covers the part of the world that is in the picture.
inline constexpr const char* kWorldVertex = R"(
uniform vec2 world;
out vec2 place;
out vec2 across;

void main() {
  vec2 pixel = clamp(to_pixel(corner(gl_VertexID) * world), vec2(0), pixels);
  place = centre + (pixel - 0.5 * pixels) * kFlip / scale;
  across = pixel / pixels;
  gl_Position = to_clip(pixel);
}
)";

/// A faint chequer gives the eye something to hold on to while the picture moves.
inline constexpr const char* kGroundFragment = R"(
uniform vec3 ground;
uniform float tile;
in vec2 place;
out vec4 result;

void main() {
  vec2 wave = abs(fract(place / (2.0 * tile) + 0.25) - 0.5) - 0.25;
  vec2 side = clamp(wave * (4.0 * tile * scale), -1.0, 1.0);
  result = vec4(ground + (0.012 * ground + 0.004) * side.x * side.y, 1);
}
)";

/// Under tinted agents the land is dark and grey, so that their colours can be read.
inline constexpr const char* kLandFragment = R"(
uniform sampler2D relief;
uniform vec2 world;
uniform float fade;
in vec2 place;
out vec4 result;

void main() {
  vec3 color = texture(relief, place / world, -0.7).rgb;
  result = vec4(mix(color, 0.12 * color + 0.26 * dot(color, vec3(0.3, 0.6, 0.1)), fade), 1);
}
)";

inline constexpr const char* kAgentVertex = R"(
layout(location = 0) in float x;
layout(location = 1) in float y;
layout(location = 2) in float heading;
layout(location = 3) in float size;
layout(location = 4) in float red;
layout(location = 5) in float green;
layout(location = 6) in float blue;
layout(location = 7) in float frame;
layout(location = 8) in float tint;

uniform int paint;  // A `Paint`.
uniform vec2 tint_range;
uniform vec3 ramp[5];
uniform vec3 swatches[10];
uniform vec3 idle;
uniform bool turns;
uniform vec2 world;
uniform float cell;  // The side of a grid's cells, or 0.

flat out vec3 color;
flat out vec2 middle;
flat out vec2 facing;
flat out float radius;

#ifdef SPRITES
uniform int last_frame;
uniform int low_frames;  // A bit for each frame that has a sprite.
uniform int high_frames;
flat out int sprite;  // The frame, or -1 for the shape.

int sprite_of(float pixels_wide) {
  int chosen = clamp(int(clamp(frame, 0.0, 64.0)), 0, last_frame);
  int frames = chosen < 32 ? low_frames : high_frames;
  return pixels_wide >= SPRITES && (frames >> (chosen & 31) & 1) != 0 ? chosen : -1;
}
#endif

// density.cpp has the same for a software renderer.
vec3 painted() {
  if (paint == 1) {
    float width = tint_range.y - tint_range.x;
    float along = 4.0 * (width > 0.0 ? clamp((tint - tint_range.x) / width, 0.0, 1.0) : 0.5);
    int stop = min(int(along), 3);
    return mix(ramp[stop], ramp[stop + 1], along - float(stop));
  }
  if (paint == 2) return tint < 0.5 ? idle : swatches[int(tint - 0.5) % 10];
  vec3 own = clamp(vec3(red, green, blue) / 255.0, 0.0, 1.0);
  return paint == 3 ? 0.5 * mix(own, idle, 0.6) : own;
}

void main() {
  color = painted();
  // A cell that the world's edge cuts short is placed as a whole one, and then cut.
  middle = to_pixel(max(vec2(x, y), 2.0 * vec2(x, y) - world + 0.5 * cell));
  facing = turns ? vec2(cos(heading), -sin(heading)) : vec2(1, 0);
  radius = 0.5 * max(size, 0.0) * scale;
#ifndef DENSITY
  // Anything that has a size can be seen.
  if (radius > 0.0) radius = max(radius, 0.7);
#endif
#ifdef SPRITES
  sprite = sprite_of(2.0 * radius);
#endif
#ifdef QUADS
  gl_Position = to_clip(middle + (2.0 * corner(gl_VertexID) - 1.0) * (1.6 * radius + 1.0));
#else
  gl_Position = to_clip(middle);
#endif
#ifdef POINTS
  gl_PointSize = 2.5 * radius + 1.0;
#endif
}
)";

/// Colours come out multiplied by their alpha.
inline constexpr const char* kAgentFragment = R"(
uniform int shape;  // A `Look::Shape`.
uniform bool turns;
uniform vec2 world;
uniform float cell;

flat in vec3 color;
flat in vec2 middle;
flat in vec2 facing;
flat in float radius;
out vec4 result;

// From pixels to the agent's own frame: x ahead, y to either side, and 1 for its radius.
vec2 to_body(vec2 offset) {
  return vec2(dot(offset, facing), abs(offset.y * facing.x - offset.x * facing.y)) / radius;
}

// How far outside the outline a point of that frame is.
float outside(vec2 p) {
  if (shape == 0) return length(p) - 1.0;
  if (shape == 1) return length(max(abs(p) - 0.8, 0.0)) + min(max(abs(p.x), p.y) - 0.8, 0.0) - 0.2;
  if (shape == 2) return max(0.38 * p.x + 0.925 * p.y - 0.456, -0.96 * p.x - 0.28 * p.y - 0.58);
  return 0.707 * (abs(p.x) + p.y - 1.2);
}

float cover(float beyond) { return clamp(0.5 - beyond * radius, 0.0, 1.0); }

#ifdef QUADS
// A disc or a square shows its heading by its eyes.
vec3 with_eyes(vec3 skin, vec2 p) {
  float shown = turns && shape != 2 ? clamp(radius / 2.0 - 2.0, 0.0, 1.0) : 0.0;
  skin = mix(skin, vec3(0.97), shown * cover(distance(p, vec2(0.48, 0.33)) - 0.24));
  return mix(skin, vec3(0.07), shown * cover(distance(p, vec2(0.56, 0.32)) - 0.13));
}
#endif

// Flat, and if square with hard edges, so that no ground shows between neighbours.
vec4 tile(vec2 offset, float body) {
  if (shape == 1) body = step(max(abs(offset.x), abs(offset.y)), radius + 0.02);
  vec2 beyond = (gl_FragCoord.xy - to_pixel(world)) * kFlip;
  return vec4(color, 1) * body * step(max(beyond.x, beyond.y), 0.0);
}

#ifdef SPRITES
uniform sampler2D sheet;  // As sprite_sheet.h and sprite_cells.h describe it.
uniform vec2 sheet_cells;
uniform int points;  // A `Look::Facing`.
uniform bool tints;
flat in int sprite;

// The sprite's mean shade becomes the colour. A dark colour gets a light outline.
vec4 tinted(vec4 grey) {
  float shade = grey.r / max(grey.a, 1e-4);
  vec3 skin = shade < 0.75 ? color * shade / 0.75 : mix(color, vec3(1), 1.6 * (shade - 0.75));
  vec3 outline = vec3(dot(color, vec3(0.3, 0.6, 0.1)) < 0.25 ? 0.9 : 0.06);
  return vec4(mix(outline, skin, min(shade / 0.25, 1.0)), 1) * grey.a;
}

vec4 sprite_at(vec2 offset) {
  vec2 p = offset * kFlip;
  if (turns && points == 3) p = vec2(offset.x * facing.y - offset.y * facing.x, -dot(offset, facing));
  // One that goes straight up or down is not mirrored, whichever way its heading is rounded.
  if (turns && (points == 1 && facing.x > 0.01 || points == 2 && facing.x < -0.01)) p.x = -p.x;
  vec2 within = clamp(0.5 + p / (2.5 * radius), 0.05, 0.95);
  vec2 corner_cell = vec2(sprite % 8, 2 * (sprite / 8) + int(tints));
  vec4 texel = textureLod(sheet, (corner_cell + within) / sheet_cells, log2(48.0 / radius));
  if (max(abs(p.x), abs(p.y)) > 1.125 * radius + 0.5) return vec4(0);
  return tints ? tinted(texel) : texel;
}
#endif

void main() {
  if (radius <= 0.0) discard;
#ifdef SPRITES
  if (sprite >= 0) {
    result = sprite_at(gl_FragCoord.xy - middle);
    return;
  }
#endif
#ifdef DENSITY
  result = vec4(color, 1) * radius * radius;
#else
  vec2 offset = gl_FragCoord.xy - middle;
  vec2 p = to_body(offset);
  float edge = outside(p);
  float body = cover(edge);
  if (cell > 0.0) {
    result = tile(offset, body);
    return;
  }
#ifdef POINTS
  result = vec4(color, 1) * body;
#else
  const vec2 kLight = vec2(-0.5, 0.85);
  float lit = dot(offset, kLight) / radius;
  vec3 skin = lit > 0.0 ? mix(color, vec3(1), 0.22 * lit) : color * (1.0 + 0.2 * lit);
  float rim = (1.0 - cover(edge + 0.07)) * clamp(radius / 8.0, 0.0, 1.0);
  skin = with_eyes(mix(skin, 0.45 * color, rim), p);
  float shadow = 0.3 * (1.0 - smoothstep(-0.15, 0.2, outside(to_body(offset + 0.18 * radius * kLight))));
  result = vec4(skin * body, body + shadow * (1.0 - body));
#endif
#endif
}
)";

inline constexpr const char* kPictureVertex = R"(
void main() { gl_Position = to_clip(corner(gl_VertexID) * pixels); }
)";

/// Night covers all of the picture, as agents stick out of the world. Rain falls only inside. Its
/// streaks move with the tick, so a frame can be drawn again.
inline constexpr const char* kSkyFragment = R"(
uniform vec2 world;
uniform float light;
uniform float rain;
uniform float fallen;  // In pixels.
out vec4 result;

float chance(vec2 at) { return fract(sin(dot(mod(at, 289.0), vec2(12.9898, 78.233))) * 43758.5453); }
vec4 over(vec4 below, vec3 color, float alpha) { return mix(below, vec4(color, 1), alpha); }

float streak(vec2 pixel) {
  float across = (pixel.x - 0.25 * pixel.y) / 9.0;
  float along = (pixel.y + fallen) / 60.0 + 7.0 * chance(vec2(floor(across), 1));
  float falls = step(chance(floor(vec2(across, along))), 0.6 * rain);
  float line = clamp(1.0 - 9.0 * abs(fract(across) - 0.5), 0.0, 1.0);
  return falls * line * clamp(1.0 - fract(along) / 0.35, 0.0, 1.0);
}

void main() {
  vec2 place = centre + (gl_FragCoord.xy - 0.5 * pixels) * kFlip / scale;
  float wet = place == clamp(place, vec2(0), world) ? rain : 0.0;
  result = over(vec4(0), vec3(0.25, 0.29, 0.36), 0.3 * wet);
  result = over(result, vec3(0.02, 0.04, 0.16), 0.65 * (1.0 - light));
  if (wet > 0.0) result = over(result, vec3(0.8, 0.87, 1), 0.6 * streak(gl_FragCoord.xy));
}
)";

/// `cells` holds the sums of agents' areas, and of their colours weighted by area.
inline constexpr const char* kDensityFragment = R"(
uniform sampler2D cells;
uniform float usual;
in vec2 across;
out vec4 result;

void main() {
  vec4 sum = texture(cells, across);
  float crowding = sum.a / usual;
  vec3 color = sum.rgb / max(sum.a, 1e-30);
  // Once it hides the ground, a thicker crowd shows by growing paler.
  color = mix(color, vec3(1), 0.6 * smoothstep(2.0, 12.0, crowding));
  result = vec4(color, 1) * (1.0 - exp(-crowding));
}
)";

}  // namespace droves::render::shaders
