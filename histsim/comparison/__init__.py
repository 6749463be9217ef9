"""Compare samples and histograms on nominal, ordinal and circular scales, exactly."""

from histsim.comparison.binning import default_bins, histogram
from histsim.comparison.histograms import best_rotation, compare, pairwise, pairwise_distances
from histsim.comparison.measures import MEASURES
from histsim.comparison.samples import assignment, distance, mpac
from histsim.comparison.scales import Circular, Nominal, Ordinal, Scale

__all__ = [
    "MEASURES",
    "Circular",
    "Nominal",
    "Ordinal",
    "Scale",
    "assignment",
    "best_rotation",
    "compare",
    "default_bins",
    "distance",
    "histogram",
    "mpac",
    "pairwise",
    "pairwise_distances",
]
