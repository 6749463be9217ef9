"""The circular histograms paper: Luukka and Collan (2017), doi:10.2991/ijcis.2017.10.1.1."""
