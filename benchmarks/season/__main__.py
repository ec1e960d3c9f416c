"""`make bench-season` measures on the test photos. `--tune` compares settings, on validation photos only."""

import itertools
import json
import random
from pathlib import Path

import click

from benchmarks.season import scenes
from benchmarks.season.replay import SEASONS, Camera, by_rule, every_detection, grow, scouted, summarise
from benchmarks.season.scenes import Pools, Scene
from paddyrules.evidence import RULES, Rule, Sensitivity

ROOT = Path(__file__).parents[2]
SEED = 1
RESAMPLES = 40
FALSE, CAUGHT = "false_outbreaks_per_season", "caught_within_5_days"

UNSEEN = "balanced, healthy photos of an unseen source"
HEADINGS = {
    FALSE: "false",
    "false_visits_per_season": "visits",
    CAUGHT: "5 days",
    "caught_within_6_days": "6 days",
    "opened_within_5_days": "any name",
    "before_staff_within_5_days": "or visit",
    "caught_by_harvest": "ever",
    "texts_per_farmer_healthy": "well",
    "texts_per_farmer_infected": "ill",
    "texts_at_once_healthy": "well",
    "texts_at_once_infected": "ill",
    "misnamed_at_once_infected": "misnamed",
}

OTHER_CAMERAS = {
    "scenes last 5 to 10 days": Camera((5, 10), (5, 10)),
    "disease changes the scene daily": Camera(infected_days=(1, 1)),
    "wind rearranges every frame": Camera(in_wind=True),
    "one view all season": Camera(keeps_its_view=True),
}


@click.command(help=__doc__)
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared" / "data")
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="By default the shipped one.")
@click.option("--split", type=click.Choice(["test", "val"]), default="test")
@click.option("--tune", is_flag=True)
def main(data: Path, model: Path | None, split: str, tune: bool) -> None:
    if not data.is_dir():
        raise click.ClickException(f"This needs the data sets in {data}.")
    reader = scenes.Reader(ROOT / "build" / "season", model)
    if tune:
        _tune(reader.pools(data, "val"))
    else:
        # The unseen source is a test set too.
        _measure(
            reader.pools(data, split), reader.labelled(data, scenes.UNSEEN) if split == "test" else {}, split
        )


def _measure(pools: Pools, unseen: dict[str, list[Scene]], split: str) -> None:
    for source, labels in pools.items():
        click.echo(
            f"{source}/{split}: " + ", ".join(f"{len(found)} {label}" for label, found in labels.items())
        )
    seasons = grow(pools, Camera(), SEED)
    default = by_rule(RULES[Sensitivity.BALANCED])
    rows = {
        "alert on every detection": summarise(seasons, every_detection),
        **{str(name): summarise(seasons, by_rule(rule)) for name, rule in RULES.items()},
    }
    for source in pools:
        rows[f"balanced, {source} only"] = summarise([s for s in seasons if s.source == source], default)
    for name, camera in OTHER_CAMERAS.items():
        rows[f"balanced, {name}"] = summarise(grow(pools, camera, SEED, whole=not camera.in_wind), default)
    for leaves in (10, 40):
        rows[f"balanced, no camera, {leaves} photos a week"] = summarise(
            scouted(pools, SEED, leaves), default
        )
    if unseen:
        rows[UNSEEN] = summarise(grow({"unseen": unseen}, Camera(), SEED), default)

    click.echo(f"\n{SEASONS} healthy and {SEASONS} infected seasons")
    click.echo(" " * 46 + f"{'healthy':^18}{'infections caught in':^45}{'texts':^18}{'texts, at once':^27}")
    click.echo(" " * 46 + "".join(f"{heading:>9}" for heading in HEADINGS.values()))
    for name, figures in rows.items():
        click.echo(
            f"{name:46}" + "".join(f"{figures[key]:9.2f}" if key in figures else " " * 9 for key in HEADINGS)
        )
    result: dict[str, object] = {
        "split": split,
        "intervals_90": _intervals(pools),
        "baseline": rows["alert on every detection"],
    }
    result["unseen_source"] = rows.get(UNSEEN, {})
    click.echo(json.dumps(rows[Sensitivity.BALANCED] | result))


def _intervals(pools: Pools) -> dict[str, list[float]]:
    """The seasons reuse a few hundred photos, so it is the photos that are resampled."""
    runs = []
    for seed in range(RESAMPLES):
        chance = random.Random(seed)
        drawn = {
            source: {label: chance.choices(found, k=len(found)) for label, found in labels.items()}
            for source, labels in pools.items()
        }
        runs.append(summarise(grow(drawn, Camera(), seed, whole=False), by_rule(RULES[Sensitivity.BALANCED])))
    tail = RESAMPLES // 20
    ranked = {name: sorted(run[name] for run in runs) for name in (FALSE, CAUGHT)}
    return {name: [values[tail], values[-1 - tail]] for name, values in ranked.items()}


def _tune(pools: Pools) -> None:
    """Prints the settings that no other beats on both false outbreaks and early catches."""
    seasons = [season for seed in range(2) for season in grow(pools, Camera(), seed, whole=False)]
    tried = []
    for weakest, excuse, needed in itertools.product((0.1, 0.3), (0.25, 0.5, 1.0), (2, 4, 6, 8, 10, 12, 15)):
        rule = Rule(needed / 10, weakest, excuse)
        figures = summarise(seasons, by_rule(rule))
        tried.append((figures[FALSE], figures[CAUGHT], rule))
    best = -1.0
    for false, caught, rule in sorted(tried, key=lambda row: (row[0], -row[1])):
        if caught > best:
            best = caught
            click.echo(f"{false:6.2f} false {caught:6.2f} caught  {rule}")
    figures = summarise(seasons, by_rule(RULES[Sensitivity.BALANCED]))
    click.echo(json.dumps({"split": "val", FALSE: figures[FALSE], CAUGHT: figures[CAUGHT]}))


main()
