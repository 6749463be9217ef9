"""What a run of the circular fair test really did, read from its results."""

from collections.abc import Collection, Iterable, Mapping
from importlib.metadata import version
from inspect import getdoc, isfunction

import pandas as pd

from histsim.settings import count
from histsim.study.circular.resampling import Score
from histsim.study.circular.retrieval import Searches
from histsim.study.circular.trials import CHOICES, NO_DRAW, Results, Tasks

MEASURES = {
    "modulo MPAC": "One minus the earth mover's distance round the circle, in turns",
    "ordinal MPAC": "MPAC on the line that is left when the circle is cut open",
    "nominal MPAC": "Nominal MPAC: one minus half the sum of the shares' absolute differences",
    "Turunen": "Turunen's similarity: one minus the mean of the shares' absolute differences",
    "mean direction": "The angle between the two mean directions",
    "Kuiper": "Kuiper's statistic, without its factor for the samples' sizes",
    "Watson": "Watson's statistic, without its factor for the samples' sizes",
    "smoothed bin by bin": "Bin by bin, after a Gaussian blur round the circle",
    "smoothed Hellinger": "Hellinger's distance, after a Gaussian blur round the circle",
}
SEARCH = """A sample is the readings of one unit at one source. A search takes one sample, and
picks the most alike among the samples of another source that holds its unit. A unit's score is the
per cent of the searches for it that pick that unit."""
HISTOGRAMS = """A sample is counted in equal bins round the circle. The usual edges start at 0, and
moved ones half a bin later. The origin, where the circle is cut open, is tried at equally spaced
places, each moved back to an edge. A choice that gives the same histograms as another is a copy."""
DRAWS = """A smaller sample is drawn without replacement, by NumPy's default generator seeded with
[size, {seed}, number of the draw]. A sample that has no more readings is kept whole."""
TIES = """If k candidates tie for the top, each gets 1/k of the credit. Scores tie if they differ by
rounding alone: by less than about a ten-billionth of their usual spread."""
CHOOSING = """Where a setting is chosen, each unit gets the one that scores best on all the other
units."""
SMOOTHING = """A blur, which is the Gaussian's standard deviation, is always chosen. Against a
smoothed rival, both sides also have chosen bins. For the best smoothed rival, the smoothed measure
is chosen too."""
TESTS = """Each unit counts once. Its score is averaged over its searches, then over any origins and
draws, and then over the other choices. Intervals (95%) and paired two-sided tests are Student's
across the units. Holm's method corrects one measure's comparisons within one task. A typical gain
is the median over the choices; those that differ only in the draw or the origin share a vote."""


def describe(tasks: Tasks) -> pd.DataFrame:
    """A row for each task, with its size and the per cent that guessing finds."""
    rows = {}
    for task, starts in tasks.items():
        first = next(iter(starts.values()))
        searches, sizes = Searches(first.labels), [each.sizes for each in starts.values()]
        rows[task] = {
            "units": len(searches.units),
            "sources": first.labels.levshape[0],
            "searches": searches.count,
            "smallest sample": min(map(min, sizes)),
            "largest sample": max(map(max, sizes)),
            "guessing": searches.guessing,
        }
    return pd.DataFrame.from_dict(rows, "index")


def choices(results: Results, smoothed: Collection[str]) -> pd.DataFrame:
    """For each task, the values that each choice took. Choices that played no part are left out."""
    tried = results.tried.index.to_frame(index=False)
    distinct = results.once(results.tried).index.to_frame(index=False)
    columns = {}
    for task, ran in distinct.groupby("task", sort=False):
        n_all, n = (
            len(each[CHOICES].drop_duplicates()) for each in (tried[tried.task == task], ran)
        )
        draws, blurs = set(ran.draw) - {NO_DRAW}, ran.blur[ran.measure.isin(smoothed)]
        columns[task] = {
            "start of a week": ", ".join(start[:3] for start in ran.start.unique()),
            "readings in a sample": _listed(ran.readings),
            "draws of each smaller sample": str(len(draws) or ""),
            "bins": _listed(ran.bins),
            "edges of the bins": _listed(ran.edges),
            "distinct combinations of these": str(n),
            "copies left out": str(n_all - n or ""),
            "origins, at most": str(min(results.origins, ran.bins.max())) * bool(results.by_origin),
            "blur of a smoothed measure, in bins": _listed(blurs.map("{:g}".format)),
        }
    table = pd.DataFrame(columns)
    return table[(table != "").any(axis=1)].replace("", "none")


def definitions(
    field: Mapping[str, Score], labels: Mapping[str, str], mind_origin: Collection[str]
) -> dict[str, str]:
    """Each measure in a line, under the name that the tables give it."""
    lines: dict[str, list[str]] = {}
    for name, measure in field.items():
        own = getdoc(measure) if isfunction(measure) else None  # else it may be a library's
        words = MEASURES.get(name) or (own or "Supplied for this run").split("\n\n")[0]
        minds = " It depends on the origin." * (name in mind_origin)
        lines.setdefault(labels.get(name, name), []).append(f"{words.rstrip('.')}.{minds}")
    return {
        label: " ".join(each) + " They rank alike, and count as one." * (len(each) > 1)
        for label, each in lines.items()
    }


def protocol(
    results: Results,
    tasks: Tasks,
    jobs: Mapping[str, str],
    measures: Mapping[str, str],
    smoothed: Collection[str],
    seed: int,
    notes: Iterable[str],
) -> pd.DataFrame:
    """All that a methods section needs. ``measures`` is from ``definitions``."""
    made, lone = choices(results, smoothed), len(tasks) == 1
    rows = {"data": " ".join(notes), "searches": SEARCH, "histograms": HISTOGRAMS}
    for task, size in describe(tasks).to_dict("index").items():
        least, most = size["smallest sample"], size["largest sample"]
        readings = f"{least:,} to " * (least < most) + count(most, "reading")
        rows["task" if lone else f"task, {task}"] = (
            f"The test is {jobs[task]}: {count(size['units'], 'unit')} at {size['sources']:,} "
            f"sources, in {size['searches']:,} searches. A sample has {readings}. "
            f"Guessing finds {size['guessing']:.1f}%."
        )
        listed = (
            f"{kind.capitalize()}: {values}."
            for kind, values in made[task].items()
            if values != "none"
        )
        rows["choices" if lone else f"choices, {task}"] = (
            f"Every combination was run. {' '.join(listed)}"
        )
    rows |= {f"measure, {name}": words for name, words in measures.items()}
    if set(results.tried.index.unique("draw")) == {NO_DRAW}:
        rows["seeds"] = "None: nothing was drawn at random."
    else:
        rows["seeds"] = DRAWS.format(seed=seed)
    rows |= {"ties": TIES, "choosing": f"{CHOOSING} {SMOOTHING * bool(smoothed)}", "tests": TESTS}
    rows["software"] = f"histsim {version('histsim')}"
    said = {step: " ".join(words.split()) for step, words in rows.items() if words}
    return pd.Series(said).rename_axis("step").to_frame("description")


def _listed(values: pd.Series) -> str:
    return ", ".join(map(str, values.unique()))
