"""Print thermistor.csv: every code from -40 to 125 °C of a 10k NTC under a 10k pull-up, on a 12-bit ADC."""

import math

A, B, C = 1.129148e-3, 2.34125e-4, 8.76741e-8  # Steinhart and Hart's coefficients

print("code,celsius")
for code in range(1, 4096):
    log_ohms = math.log(10_000 * code / (4096 - code))
    celsius = 1 / (A + B * log_ohms + C * log_ohms**3) - 273.15
    if -40 <= celsius <= 125:
        print(f"{code},{celsius:.4f}")
