"""Recover a formula from arrays, and print it as C."""

import numpy as np

import gpc

X = np.random.default_rng(0).uniform(0.5, 3.0, size=(300, 2))
y = 2.5 * X[:, 0] ** 2 / X[:, 1]

regressor = gpc.SymbolicRegressor(tolerance=1e-6, max_evaluations=200_000, random_state=0).fit(X, y)
print(regressor.model_)
print(regressor.predict([[2.0, 1.0]]))
print(regressor.model_.to_c(name="law", dtype="float64").source)
