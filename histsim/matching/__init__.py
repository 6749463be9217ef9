"""General measures for matching vectors, categories, sets of features and labelled graphs."""

from histsim.matching.graphs import graph_edit_cost as graph_edit_cost
from histsim.matching.qualitative import binary_coefficients as binary_coefficients
from histsim.matching.qualitative import contingency as contingency
from histsim.matching.qualitative import nominal_coefficients as nominal_coefficients
from histsim.matching.qualitative import ordinal_coefficients as ordinal_coefficients
from histsim.matching.sets import tversky_contrast as tversky_contrast
from histsim.matching.sets import tversky_ratio as tversky_ratio
from histsim.matching.vectors import broken_axioms as broken_axioms
from histsim.matching.vectors import class_probabilities as class_probabilities
from histsim.matching.vectors import correlation as correlation
from histsim.matching.vectors import mahalanobis as mahalanobis
from histsim.matching.vectors import minkowski as minkowski
from histsim.matching.vectors import scale as scale
from histsim.matching.vectors import scatter as scatter
