"""Print valves.csv: made-up valves that cavitate when the drop is large for the inlet pressure."""

import numpy as np

generator = np.random.default_rng(0)
inlet_bar, drop_bar, water_c = generator.uniform([3, 0.2, 5], [10, 3, 40], (300, 3)).round(2).T
severity = drop_bar / inlet_bar * generator.normal(1, 0.04, 300)
states = np.array(["quiet", "noisy", "cavitating"])[np.digitize(severity, [0.2, 0.4])]
print("inlet_bar,drop_bar,water_c,state")
for row in zip(inlet_bar, drop_bar, water_c, states, strict=True):
    print(*row, sep=",")
