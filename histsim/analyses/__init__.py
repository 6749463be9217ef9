"""From a user's typed table to an answer: groups compared, and rules learnt."""
