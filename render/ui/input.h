// The keyboard and the mouse as Dear ImGui sees them. Its interface for these changed in 1.87, and
// only this file knows. A key goes by its GLFW code.
#pragma once

#include "render/draw/gl.h"

namespace droves::render {

/// Before any input is given to the current context.
void connect_input();
void give_pointer(Point at);
void give_wheel(float turns);
void give_button(int button, bool down);
void give_modifiers(bool control, bool shift);
/// Keys that neither a text box nor a shortcut uses are ignored.
void give_key(int key, bool down);

/// Whether it went down on this frame or, if `repeats`, has been held long enough to count again.
bool is_key_pressed(int key, bool repeats = false);

}  // namespace droves::render
