"""What declaring columns circular does to RuleClassifier on real data, for the docs."""

import numpy as np
import pandas as pd
from jobs import DATA
from sklearn.model_selection import StratifiedShuffleSplit

import histsim as hs


def tasks():
    wind = hs.datasets.load("nyc_wind")
    dials = {"month": 12, "hour": 24}
    yield "wind under 6 mph", wind[["origin", *dials]], wind["wind_speed"] < 6, dials
    wind, dials = wind.query("wind_dir > 0"), dials | {"wind_dir": 360}
    for mph in 12, 18:
        yield f"wind over {mph} mph", wind[["origin", *dials]], wind["wind_speed"] > mph, dials
    yield "which airport", wind[["wind_speed", *dials]], wind["origin"], dials
    bikes = pd.read_csv(DATA / "circular/bike_sharing_hour.csv")
    dials = {"mnth": 12, "weekday": 7, "hr": 24}
    yield "over 100 casual rentals", bikes[[*dials]], bikes["casual"] > 100, dials
    X = bikes[["workingday", "temp", "hum", "weathersit", *dials]]
    yield "rentals above the median", X, bikes["cnt"] > bikes["cnt"].median(), dials
    yield "rentals by quartile", X, pd.qcut(bikes["cnt"], 4, labels=False), dials


def measure(model, X, y):
    """Mean accuracy and conditions over ten 50:50 splits."""
    results = []
    for train, test in StratifiedShuffleSplit(10, test_size=0.5, random_state=1000).split(X, y):
        model.fit(X.iloc[train], y.iloc[train])
        results.append((100 * model.score(X.iloc[test], y.iloc[test]), model.n_conditions_))
    return "{:.1f}% with {:.0f}".format(*np.mean(results, axis=0))


if __name__ == "__main__":
    for name, X, y, dials in tasks():
        for budget in 3, None:
            line, circle = (
                measure(hs.RuleClassifier(budget, circular=c), X, y) for c in ({}, dials)
            )
            print(f"{name}, max_conditions={budget}: {line} as lines, {circle} as circles")
