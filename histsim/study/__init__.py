"""The reproduction: data sets, the papers' own procedures, the ledger and the notebook runner."""
