// The dialog that offers the built-in scenarios as cards to choose from.
#pragma once

#include <deque>

#include "render/panels/panels.h"
#include "render/ui/background_task.h"

namespace droves::render {

class Picker {
 public:
  /// `wake` asks for a frame, from any thread.
  explicit Picker(const std::function<void()>& wake);
  ~Picker() { closing_ = true; }

  /// The name that was clicked or the path that was typed, or an empty name if the picker was
  /// closed.
  std::optional<std::string> draw(Painter& painter, bool closable);

 private:
  struct Card {
    std::string name;
    BackgroundTask<std::shared_ptr<const RenderState>> scene;
    Camera camera;
    CachedPicture picture;
  };

  static bool draw_card(Card& card, Painter& painter, float width);

  std::atomic<bool> closing_ = false;  ///< Tells the cards' threads to stop.
  std::deque<Card> cards_;
  std::string path_;
};

}  // namespace droves::render
