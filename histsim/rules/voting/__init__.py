"""``RuleClassifier``: a few short rules that vote."""
