"""The same founders and food on 50 by 50: which runs die out, and how the others adapt."""

from figures import BLUE, GREEN, ORANGE, PURPLE, draw_each, draw_runs, panels, save
from runs import Run, averages, column, first_day_at_most, last, run_seeds, spread

DAYS = 100


def report(title: str, runs: list[Run]) -> None:
    ends = sorted(first_day_at_most(one["blob"], 0) for one in runs if one["blob"][-1] == 0)
    print(f"{title}: {len(ends)} of {len(runs)} died out, on days {ends}")
    if alive := [one for one in runs if one["blob"][-1] > 0]:
        print(f"  the rest, days 11 to 30: {spread(averages(alive, 'blob', 11, 30), 1)} blobs")
        print(f"  days 81 to 100: {spread(averages(alive, 'blob', 81, 100), 1)} blobs")
        for trait in ("mean_size", "mean_pace", "mean_sense"):
            print(f"  {trait} {spread(last(alive, trait))}")


def main() -> None:
    runs = run_seeds("desert", DAYS)
    report("as it is", runs)
    report("with no mutation", run_seeds("desert", DAYS, mutation=0))

    alive = [one for one in runs if one["blob"][-1] > 0]
    extinct = [one for one in runs if one["blob"][-1] == 0]
    figure, (population, traits) = panels("Blobs", "Mean traits in the runs that survive")
    draw_runs(population, column(alive, "blob"), BLUE, f"{len(alive)} survive")
    draw_each(population, column(extinct, "blob"), ORANGE, alpha=1)
    population.plot([], [], color=ORANGE, linewidth=1, label=f"{len(extinct)} die out")
    population.legend(loc="upper left")
    for trait, colour in (("sense", PURPLE), ("pace", GREEN), ("size", ORANGE)):
        draw_runs(traits, column(alive, f"mean_{trait}"), colour, trait)
    traits.legend(loc="lower left", ncols=3)
    save(figure, "desert")


if __name__ == "__main__":
    main()
