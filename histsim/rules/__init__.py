"""Reducts, rule induction and rule classifiers."""
