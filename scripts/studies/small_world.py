"""Ten founders and thirty food a day on 25 by 25: where the population and the traits go."""

from figures import BLUE, GREEN, GREY, ORANGE, PURPLE, draw_runs, panels, save
from runs import averages, column, last, run_seeds, spread

DAYS = 100


def main() -> None:
    runs = run_seeds("natural_selection", DAYS)
    peaceful = run_seeds("natural_selection", DAYS, predation=10)
    for title, group in (("as it is", runs), ("with no predation", peaceful)):
        print(f"{title}: population {spread(averages(group, 'blob', 1, DAYS), 1)}")
        for trait in ("mean_size", "mean_pace", "mean_sense"):
            finals = last(group, trait)
            print(f"  {trait} {spread(finals)}, above 1 in {sum(v > 1 for v in finals)} seeds")

    figure, (population, size, others) = panels("Blobs", "Mean size", "Mean pace and sense")
    draw_runs(population, column(runs, "blob"), BLUE)
    population.set_ylim(bottom=0)
    draw_runs(size, column(runs, "mean_size"), ORANGE, "as it is")
    draw_runs(size, column(peaceful, "mean_size"), GREY, "no predation")
    size.legend(loc="lower left")
    draw_runs(others, column(runs, "mean_sense"), PURPLE, "sense")
    draw_runs(others, column(runs, "mean_pace"), GREEN, "pace")
    others.legend(loc="lower right")
    save(figure, "small-world")


if __name__ == "__main__":
    main()
