"""`make bench-season` measures on the test photos. `--tune` compares settings, on validation photos only."""

import itertools
import json
import random
from pathlib import Path

import click

from benchmarks.season import scenes
from benchmarks.season.replay import SEASONS, Camera, by_rule, every_detection, grow, scouted, summarise
from benchmarks.season.scenes import Pools
from paddyrules.evidence import RULES, Rule, Sensitivity

ROOT = Path(__file__).parents[2]
SEED = 1
RESAMPLES = 40
FALSE, CAUGHT = "false_outbreaks_per_season", "caught_within_5_days"

OTHER_CAMERAS = {
    "scenes last 5 to 10 days": Camera((5, 10), (5, 10)),
    "disease changes the scene daily": Camera(infected_days=(1, 1)),
    "no scene is recognised again": Camera(recognises_scenes=False),
}


@click.command(help=__doc__)
@click.option("--data", type=click.Path(path_type=Path), default=ROOT.parent / "shared" / "data")
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="By default the shipped one.")
@click.option("--split", type=click.Choice(["test", "val"]), default="test")
@click.option("--tune", is_flag=True)
def main(data: Path, model: Path | None, split: str, tune: bool) -> None:
    if not data.is_dir():
        raise click.ClickException(f"This needs the data sets in {data}.")
    pools = scenes.load(data, "val" if tune else split, ROOT / "build" / "season", model)
    if tune:
        _tune(pools)
    else:
        _measure(pools, split)


def _measure(pools: Pools, split: str) -> None:
    for source, labels in pools.items():
        click.echo(
            f"{source}/{split}: " + ", ".join(f"{len(found)} {label}" for label, found in labels.items())
        )
    seasons = grow(pools, Camera(), SEED)
    default = by_rule(RULES[Sensitivity.BALANCED])
    rows = {
        "alert on every detection": summarise(seasons, every_detection),
        "outbreak at the first detection": summarise(seasons, by_rule(None)),
        **{str(name): summarise(seasons, by_rule(rule)) for name, rule in RULES.items()},
    }
    for source in pools:
        rows[f"balanced, {source} only"] = summarise([s for s in seasons if s.source == source], default)
    for name, camera in OTHER_CAMERAS.items():
        rows[f"balanced, {name}"] = summarise(grow(pools, camera, SEED), default)
    rows["balanced, a weekly scout and no camera"] = summarise(scouted(pools, SEED), default)

    click.echo(f"\n{SEASONS} healthy and {SEASONS} infected seasons")
    headings = ("false", "in 5 days", "by harvest", "texts, well", "texts, ill")
    click.echo(" " * 42 + "".join(f"{heading:>13}" for heading in headings))
    for name, figures in rows.items():
        click.echo(f"{name:42}" + "".join(f"{value:13.2f}" for value in figures.values()))
    result = {"split": split, "intervals_90": _intervals(pools), "baseline": rows["alert on every detection"]}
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
    seasons = [season for seed in range(3) for season in grow(pools, Camera(), seed, whole=False)]
    tried = []
    for weakest, share, needed in itertools.product((0.1, 0.3, 0.5), (0.1, 0.25), range(5, 17)):
        rule = Rule(needed / 10, weakest, share)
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
