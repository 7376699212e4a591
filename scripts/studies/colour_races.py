"""Whether blobs on desert and on forest come to differ in colour, with hunters and without."""

from runs import Run, averages, run_seeds, spread

DAYS = 150
SEEDS = range(1, 9)


def report(title: str, runs: list[Run]) -> None:
    print(title)
    for channel in ("red", "green"):
        desert, forest = (
            averages(runs, f"{biome}_{channel}", DAYS - 29, DAYS) for biome in ("desert", "forest")
        )
        gaps = [one - other for one, other in zip(desert, forest, strict=True)]
        print(f"  {channel}: desert {spread(desert, 0)}, forest {spread(forest, 0)}")
        print(
            f"    gap {spread(gaps, 1)}; above 0 in {sum(gap > 0 for gap in gaps)} of {len(gaps)}"
        )


def main() -> None:
    report("as it is", run_seeds("patchwork", DAYS, SEEDS))
    report("with no hunters", run_seeds("patchwork", DAYS, SEEDS, predation=10))


if __name__ == "__main__":
    main()
