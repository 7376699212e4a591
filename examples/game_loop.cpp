// The shape of a game's loop: the world steps on a worker thread while the last frame is drawn.
#include <droves.hpp>
#include <iostream>

int main() try {
  droves::Sim sim("wolf_sheep");
  const uint64_t player = sim.spawn("wolf", {{"x", 10}, {"y", 10}});
  std::vector<float> x;
  std::vector<float> y;
  for (int frame = 0; frame < 5; ++frame) {
    sim.wait();
    if (sim.is_alive("wolf", player)) sim.move("wolf", player, 10 + static_cast<float>(frame), 10);
    sim.read("sheep", DROVES_ANY_ORDER, droves::Into("x", x), droves::Into("y", y));
    sim.step_async();

    std::cout << "drawing " << x.size() << " sheep\n";
  }
} catch (const droves::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
