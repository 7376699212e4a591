// The twin of configs/schelling.toml. People take turns in a random order, and each sees the moves
// of those before.
#include "bench/models/models.h"

namespace plain {
namespace {

/// A person's neighbours are those in the square that reaches `kRange` cells each way.
template <int kRange>
class Schelling final : public Model {
 public:
  /// A border of cells where nobody lives saves testing for the edges.
  Schelling(int side, int people, int wanted, Random random)
      : random_(random), wanted_(wanted), pitch_(side + 2 * kRange), group_(pitch_ * pitch_) {
    vacant_.reserve(side * side);
    for (int y = kRange; y < side + kRange; ++y) {
      for (int x = kRange; x < side + kRange; ++x) vacant_.push_back(y * pitch_ + x);
    }
    random_.shuffle(vacant_);
    homes_.assign(vacant_.rbegin(), vacant_.rbegin() + people);
    vacant_.resize(vacant_.size() - people);
    for (int i = 0; i < people; ++i) group_[homes_[i]] = 1 + i % 2;
  }

  void step() override {
    // Members are copied, since the compiler must assume that storing a byte may change them.
    Random random = random_;
    const int pitch = pitch_, wanted = wanted_, vacancies = static_cast<int>(vacant_.size());
    uint8_t* groups = group_.data();
    int* vacant = vacant_.data();
    int happy = 0;
    random.shuffle(homes_);
    for (int& home : homes_) {
      const uint8_t group = groups[home];
      if (count_alike(groups + home, pitch) >= wanted) {
        ++happy;
        continue;
      }
      groups[home] = kNobody;
      std::swap(home, vacant[random.below(vacancies)]);
      groups[home] = group;
    }
    happy_ = happy;
    random_ = random;
  }

  /// The share of the people who were happy on the last step.
  double check() const override { return happy_ / static_cast<double>(homes_.size()); }

 private:
  static constexpr uint8_t kNobody = 0;

  static int count_alike(const uint8_t* home, int pitch) {
    int alike = -1;  // The square includes the person.
    for (int dy = -kRange; dy <= kRange; ++dy) {
      for (int dx = -kRange; dx <= kRange; ++dx) alike += home[dy * pitch + dx] == *home;
    }
    return alike;
  }

  Random random_;
  int wanted_;
  int pitch_;
  std::vector<uint8_t> group_;  // For each cell: kNobody, 1 or 2.
  std::vector<int> homes_, vacant_;
  int happy_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_schelling(const Params& params, Random random) {
  const int side = params.get("side", 2, kMaxSide);
  const int people = params.get("people", 1, side * side - 1);
  const int wanted = params.get("wanted", 0, 24);
  // The scenario's sight is a circle. These two hold just the squares of 3 by 3 and of 5 by 5.
  const float sight = params.get("sight", 1.5F, 2.9F);
  if (sight == 1.5F) return std::make_unique<Schelling<1>>(side, people, wanted, random);
  if (sight == 2.9F) return std::make_unique<Schelling<2>>(side, people, wanted, random);
  throw std::invalid_argument("sight must be 1.5 or 2.9");
}

}  // namespace plain
