"""Print pendulum.csv: the period of a pendulum, with the first correction for a wide swing.

period = 2 pi sqrt(length / 9.81) (1 + amplitude^2 / 16), plus normal noise of 2 ms
"""

import math
import random

generator = random.Random(1)
print("length_m,amplitude_rad,mass_kg,period_s")
for _ in range(200):
    length = round(generator.uniform(0.1, 2.5), 3)
    amplitude = round(generator.uniform(0.05, 1.2), 3)
    mass = round(generator.uniform(0.05, 2.0), 2)  # has no effect, which the search should find out
    period = 2 * math.pi * math.sqrt(length / 9.81) * (1 + amplitude**2 / 16) + generator.gauss(0, 0.002)
    print(f"{length},{amplitude},{mass},{period:.4f}")
