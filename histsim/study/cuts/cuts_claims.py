"""The cuts paper's conclusions, each with the criterion that decides it."""

from collections.abc import Iterator

import pandas as pd
from scipy.stats import spearmanr

from histsim.study.claims import Claim
from histsim.study.cuts.by_eye import printed_table
from histsim.study.cuts.evidence import VALLEY_RULES

SLIPPED, REAL, SELECTED = "ROSETTA's entropy", "real entropy", "Cuts Selection"


def on_cut_locations(columns: pd.DataFrame) -> Iterator[Claim]:
    """From the rows of ``evidence.cut_locations``, for all the sets."""
    by_paper = columns[columns["valleys by"] == "equation 1"]
    even = by_paper.groupby("algorithm").evenness.mean()
    slipped = by_paper[by_paper.algorithm == SLIPPED]
    humped, plain = (slipped[(slipped.valleys > 0) == has].evenness.mean() for has in (True, False))
    yield Claim(
        "Section 5.1",
        "Entropy cuts divide the rows very unevenly, above all where a histogram has valleys.",
        [even[SLIPPED] < 2 / 3 * even.MD, even[REAL] < 2 / 3 * even.MD, humped < plain],
        f"We ask for an evenness under two thirds of MD's, which is {even.MD:.2f}. ROSETTA's "
        f"entropy has {even[SLIPPED]:.2f}, and real entropy {even[REAL]:.2f}. ROSETTA's is "
        f"{humped:.2f} where there are valleys, and {plain:.2f} elsewhere.",
    )
    totals = columns.groupby(["algorithm", "valleys by"]).sum()
    paper, ours = (totals.loc["MD", rule] for rule in VALLEY_RULES)
    placed = "or after a peak"
    yield Claim(
        "Section 5.1",
        "MD cuts lie after the peaks, or at the valleys.",
        [md[placed] > max(md.cuts / 2, md["by chance"]) for md in (paper, ours)],
        f"This must be true of most cuts, and of more than chance would give. It is true of "
        f"{paper[placed]:.0f} of the {paper.cuts:.0f} MD cuts with equation 1's valleys, and of "
        f"{ours[placed]:.0f} with our rule's. Chance would give {paper['by chance']:.0f} and "
        f"{ours['by chance']:.0f}.",
    )
    hit, rival = (totals["valleys with a cut"][name] for name in ("MD", SLIPPED))
    count = totals.valleys["MD"]
    yield Claim(
        "Section 5.4",
        "MD has a cut at most valleys, and entropy does not.",
        [*((hit > count / 2) & (rival <= count / 2))],
        " ".join(
            f"Of the {count[rule]} valleys that {rule} finds, MD has a cut at {hit[rule]} and "
            f"ROSETTA's entropy at {rival[rule]}."
            for rule in VALLEY_RULES
        ),
    )


def on_published_tables() -> Iterator[Claim]:
    """These rest on the histograms' types, so they are judged on the authors' own."""
    types, reducts, rules = (printed_table(f"Table {number}") for number in (1, 2, 3))
    first, second = (
        reducts.filter(like=f"reduct, {kind}").sum().sum() for kind in ("first", "second")
    )
    rates = first / 2 / reducts["first type"].sum(), second / 2 / reducts["second type"].sum()
    yield Claim(
        "Section 5.2",
        "Reducts consist mostly of second-type attributes.",
        [second > first, rates[1] > rates[0]],
        f"In Table 2, {second:.0f} of the {first + second:.0f} attributes in reducts are of the "
        f"second type. Such an attribute gets in {rates[1]:.0%} of the time, and one of the first "
        f"type {rates[0]:.0%}.",
    )
    md_size, entropy_size = (reducts.filter(like=m).sum(axis=1) for m in ("MD", "entropy"))
    larger, smaller = entropy_size > md_size, entropy_size < md_size
    yield Claim(
        "Section 5.2",
        "Entropy gives larger reducts than MD.",
        [larger.sum() > smaller.sum(), entropy_size.sum() > md_size.sum()],
        f"In Table 2, entropy's reduct is the larger on {larger.sum()} sets and the smaller on "
        f"{smaller.sum()}. Its reducts hold {entropy_size.sum():.0f} attributes in all, and MD's "
        f"{md_size.sum():.0f}.",
    )
    humped = rules[types["second type"] > types["first type"]]
    more_rules = humped["MD rules"] > humped["entropy rules"]
    md_worse = humped["MD accuracy"] < humped["entropy accuracy"]
    vaguer = humped["entropy imprecise %"] > humped["MD imprecise %"]
    yield Claim(
        "Section 5.3",
        "On second-type data, MD gives a larger reduct, more rules and a worse accuracy.",
        [part.mean() > 0.5 for part in (smaller[humped.index], more_rules, md_worse)],
        f"Table 1 makes {len(humped)} sets mostly second type, and each part must be true on most. "
        f"Beside entropy, MD has the larger reduct on {smaller[humped.index].sum()} of them, more "
        f"rules on {more_rules.sum()}, and the worse accuracy on {md_worse.sum()}.",
    )
    yield Claim(
        "Section 5.3",
        "On second-type data, entropy gives more imprecise rules, and so a better accuracy.",
        [vaguer.mean() > 0.5, md_worse.mean() > 0.5],
        f"Of the same {len(humped)} sets, entropy has the larger share of imprecise rules on "
        f"{vaguer.sum()}, and the better accuracy on {md_worse.sum()}.",
    )
    share, imprecise = types["second type"] / types.attributes, rules.filter(like="imprecise")
    links = [spearmanr(share, x) for x in (md_size / types.attributes, imprecise.mean(axis=1))]
    yield Claim(
        "Section 8",
        "Histogram type, reduct and the rules' consistency depend on each other.",
        [link.pvalue < 0.05 for link in links],
        "In Tables 1 to 3, a set's share of second-type attributes has a rank correlation of "
        "{:.2f} (p = {:.2f}) with its share of attributes in MD's reduct, and of {:.2f} (p = "
        "{:.2f}) with its share of imprecise rules. Ten sets could show only a strong link, so "
        "this is no proof of the opposite.".format(*links[0], *links[1]),
    )


def on_the_method(by_set: pd.DataFrame, main: pd.DataFrame, flaws: pd.DataFrame) -> Iterator[Claim]:
    """From the fair test: its scores by set and method, its main test, and its last table."""
    fair = by_set.unstack()
    mean, accuracy = fair.mean(), fair.accuracy
    gain, tuned = main.iloc[0], main.iloc[1]
    yield Claim(
        "Section 8",
        "Cuts Selection classifies significantly better than MD (the main claim).",
        [gain.gain > gain["±"], gain.gain > 0 and gain.p < 0.05],
        f"As the authors ran it, it gains {gain.gain:.1f} ± {gain['±']:.1f} points, and wins on "
        f"{gain['sets won']:.0f} of the {len(fair)} sets (p = {gain.p:.3f}, not corrected). Tuned "
        f"on training rows, it gains {tuned.gain:.1f} points.",
    )
    smaller = fair.conditions[SELECTED] < fair.conditions.MD
    useful = accuracy.sub(accuracy["majority class"], axis=0).gt(1).sum()
    yield Claim(
        "Section 5.4",
        "Selecting cuts gives a smaller model with an acceptable accuracy.",
        [smaller.mean() > 0.5, useful[SELECTED] > len(fair) / 2],
        f"Each part must be true on most of the {len(fair)} sets. Its rules have fewer conditions "
        f"than MD's on {smaller.sum()} of them. On {useful[SELECTED]} it is over a point more "
        f"accurate than always naming the commonest class, and when tuned on "
        f"{useful[f'{SELECTED}, tuned']}.",
    )
    vague, right = mean["imprecise %"], mean["training accuracy"]
    yield Claim(
        "Sections 5.4 and 8",
        "The selected rules are only slightly less consistent than MD's.",
        [vague[SELECTED] < vague.MD + 10, right[SELECTED] > right.MD - 10],
        "We take slightly to mean within ten points. "
        f"By the paper's definition, {vague[SELECTED]:.0f}% of the selected rules are "
        f"imprecise, against {vague.MD:.0f}% of MD's. By the measure that fits the printed figure, "
        f"they get {right[SELECTED]:.0f}% of the training rows right, against {right.MD:.0f}%.",
    )
    gap = accuracy.sub(accuracy["Naive Bayes"], axis=0).abs().mean()
    yield Claim(
        "Section 8",
        "Cuts Selection moves the results towards those of Naive Bayes.",
        [gap[SELECTED] < gap.MD],
        f"The mean gap to Naive Bayes shrinks from {gap.MD:.0f} points to {gap[SELECTED]:.0f}.",
    )
    mended = flaws.iloc[-1]
    yield Claim(
        "Section 8",
        "Entropy cuts suit rough-set rules less well than MD cuts.",
        [mean.accuracy.entropy < mean.accuracy.MD, mended.entropy < mended.MD],
        f"The authors could not have known of their program's slips. Real entropy cuts get "
        f"{mean.accuracy.entropy:.0f}% right, and MD cuts {mean.accuracy.MD:.0f}%. If similar "
        f"rules answer the unmatched rows, they get {mended.entropy:.0f}% and {mended.MD:.0f}%.",
    )
