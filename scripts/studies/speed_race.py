"""One gene for speed: it rises, and the population falls."""

from figures import BLUE, GREY, ORANGE, draw_runs, panels, save
from runs import averages, column, last, run_seeds, spread

DAYS = 300


def main() -> None:
    runs = run_seeds("speed_race", DAYS)
    fixed = run_seeds("speed_race", DAYS, mutation=0)
    for title, group in (("as it is", runs), ("with no mutation", fixed)):
        early, late = averages(group, "blob", 11, 60), averages(group, "blob", 251, 300)
        fell = sum(after < before for before, after in zip(early, late, strict=True))
        print(f"{title}: mean_pace {spread(last(group, 'mean_pace'))}")
        print(f"  blobs on days 11 to 60: {spread(early, 1)}; 251 to 300: {spread(late, 1)}")
        print(f"  the population fell in {fell} seeds")

    figure, (pace, population) = panels("Mean pace", "Blobs")
    draw_runs(pace, column(runs, "mean_pace"), ORANGE, "10% mutation")
    draw_runs(pace, column(fixed, "mean_pace"), GREY, "no mutation")
    pace.legend(loc="upper left")
    draw_runs(population, column(fixed, "blob"), GREY, "no mutation")
    draw_runs(population, column(runs, "blob"), BLUE, "10% mutation")
    population.set_ylim(bottom=40)
    population.legend(loc="lower left", ncols=2)
    save(figure, "speed-race")


if __name__ == "__main__":
    main()
