"""Rough sets: reducts, tables of rules, and the classifier made of them."""
