"""The pipeline of the ROSETTA program as the cuts paper ran it, slips included.

It exists to repeat the paper. It learns its cuts from the test rows too, so its accuracies are
no estimate of anything; ``histsim.RoughSetClassifier`` is the same idea done right.
"""

from histsim.study.rosetta.program import Run, find_cuts, run
from histsim.study.rosetta.split import training_rows
from histsim.study.rosetta.storage import StoredTable

__all__ = ["Run", "StoredTable", "find_cuts", "run", "training_rows"]
