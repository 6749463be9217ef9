"""The cuts selection paper: Ognjenovic and others (2022), doi:10.3390/e24050675."""
