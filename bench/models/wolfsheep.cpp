// The twin of wolfsheep.toml. The sheep take turns in a random order, and then the wolves do. Each
// moves, eats, and then starves or may breed.
#include <algorithm>

#include "bench/models/models.h"

namespace plain {
namespace {

class WolfSheep final : public Model {
 public:
  WolfSheep(const Params& params, Random random)
      : random_(random),
        side_(params.get("side", 1, kMaxSide)),
        regrowth_(params.get("regrowth", 1, 1'000'000)),
        sheep_births_(params.get("sheep_births", 0.0F, 1.0F)),
        wolf_births_(params.get("wolf_births", 0.0F, 1.0F)),
        grown_at_(side_ * side_),
        first_sheep_(side_ * side_, kNone) {
    for (int& tick : grown_at_) tick = random_.below(2) ? 0 : 1 + random_.below(regrowth_);
    sheep_ = founders(params.get("sheep0", 0, kMaxAgents), kSheepGain);
    wolves_ = founders(params.get("wolves0", 0, kMaxAgents), kWolfGain);
  }

  void step() override {
    animal_ticks_ += static_cast<double>(sheep_.size() + wolves_.size());
    step_sheep();
    step_wolves();
    ++tick_;
  }

  /// The mean number of animals at the start of a step.
  double check() const override { return animal_ticks_ / tick_; }

 private:
  static constexpr int kSheepGain = 5, kWolfGain = 13;  // The energy in a meal.
  static constexpr int kNone = -1;
  static constexpr int kStepX[] = {-1, 0, 1, -1, 1, -1, 0, 1};
  static constexpr int kStepY[] = {-1, -1, -1, 0, 0, 1, 1, 1};

  struct Animal {
    int x, y;
    double energy;  // Below zero, it is dead.
  };
  using Animals = std::vector<Animal>;

  Animals founders(int count, int gain) {
    Animals animals(count);
    for (Animal& animal : animals) {
      animal = {random_.below(side_), random_.below(side_), 1.0 + random_.below(2 * gain)};
    }
    return animals;
  }

  int cell_of(const Animal& animal) const { return animal.y * side_ + animal.x; }

  static void remove_dead(Animals& animals) {
    std::erase_if(animals, [](const Animal& animal) { return animal.energy < 0; });
  }

  /// `eat` takes a meal from a cell if there is one, and gives its energy.
  void take_turns(Animals& animals, float births, auto eat) {
    Random random = random_;  // A copy stays in a register.
    const int side = side_;
    random.shuffle(animals);
    for (size_t i = 0, parents = animals.size(); i < parents; ++i) {
      Animal& animal = animals[i];
      const int way = random.below(8);
      animal.x = std::clamp(animal.x + kStepX[way], 0, side - 1);
      animal.y = std::clamp(animal.y + kStepY[way], 0, side - 1);
      animal.energy += eat(animal.y * side + animal.x) - 1;
      if (animal.energy >= 0 && random.uniform() < births) {
        animal.energy /= 2;
        animals.push_back(Animal(animal));
      }
    }
    remove_dead(animals);
    random_ = random;
  }

  void step_sheep() {
    take_turns(sheep_, sheep_births_, [this, now = tick_, regrown = tick_ + regrowth_](int cell) {
      if (grown_at_[cell] > now) return 0;
      grown_at_[cell] = regrown;
      return kSheepGain;
    });
  }

  void step_wolves() {
    next_sheep_.resize(sheep_.size());
    for (int i = 0; i < static_cast<int>(sheep_.size()); ++i) {
      next_sheep_[i] = std::exchange(first_sheep_[cell_of(sheep_[i])], i);
    }
    take_turns(wolves_, wolf_births_, [this](int cell) {
      const int prey = first_sheep_[cell];
      if (prey == kNone) return 0;
      first_sheep_[cell] = next_sheep_[prey];
      sheep_[prey].energy = -1;
      return kWolfGain;
    });
    for (const Animal& sheep : sheep_) first_sheep_[cell_of(sheep)] = kNone;
    remove_dead(sheep_);
  }

  Random random_;
  int side_, regrowth_;
  float sheep_births_, wolf_births_;
  std::vector<int> grown_at_;  // The tick from which each cell has grass, so that none counts down.
  std::vector<int> first_sheep_, next_sheep_;  // A linked list of the sheep in each cell.
  Animals sheep_, wolves_;
  int tick_ = 0;
  double animal_ticks_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_wolfsheep(const Params& params, Random random) {
  return std::make_unique<WolfSheep>(params, random);
}

}  // namespace plain
