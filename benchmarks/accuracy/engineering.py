"""Engineering laws in their everyday units. Every third was kept out of sight while the search was designed.

A range is `name:low:high`, sampled evenly; with `~` for `:`, evenly in the logarithm.
"""

LAWS = {
    # Electronics
    "diode": ("2.52e-9*(exp(V/0.04527) - 1)", "V:0.05:0.7"),
    "RC charge": ("4.87*(1 - exp(-t/(R*C)))", "t:0.001:0.05 R:1000:10000 C:1e-6:1e-5"),
    "NTC beta": ("10000*exp(3950*(1/(T + 273.15) - 1/298.15))", "T:-20:100"),
    "Steinhart-Hart": ("1/(1.129e-3 + 2.341e-4*log(R) + 8.775e-8*log(R)**3)", "R~500~200000"),
    "LC resonance": ("1/(6.283185307179586*sqrt(L*C))", "L~1e-6~1e-3 C~1e-11~1e-8"),
    "low-pass gain": ("1/sqrt(1 + (6.283185307179586*f*R*4.7e-8)**2)", "f:100:20000 R:200:5000"),
    "MOSFET saturation": ("0.0123*(Vgs - 1.37)**2*(1 + 0.021*Vds)", "Vgs:2:5 Vds:4:20"),
    "Steinmetz loss": ("0.0482*f**1.37*B**2.61", "f:20000:500000 B:0.02:0.3"),
    "junction capacitance": ("4.7e-11/(1 + V/0.73)**0.44", "V:0:20"),
    "platinum RTD": ("100*(1 + 3.9083e-3*T - 5.775e-7*T**2)", "T:0:650"),
    "series RLC": ("sqrt(R**2 + (w*0.0033 - 1/(w*2.2e-6))**2)", "R:5:60 w:3000:30000"),
    "loaded divider": ("V*R2/(R1 + R2 + R1*R2/47000)", "V:1:12 R1:1000:50000 R2:1000:50000"),
    # Thermodynamics
    "radiation": ("5.67e-8*e*(T**4 - Ta**4)", "e:0.1:0.95 T:350:1200 Ta:260:320"),
    "van der Waals": ("8.314*T/(v - 4.267e-5) - 0.364/v**2", "T:310:600 v:2e-4:2e-3"),
    "Antoine": ("10**(8.07131 - 1730.63/(233.426 + T))", "T:1:99"),
    "Dittus-Boelter": ("0.023*Re**0.8*Pr**0.4*k/D", "Re~1e4~1e6 Pr:0.7:100 k:0.02:0.7 D:0.01:0.2"),
    "Sutherland": ("1.458e-6*T**1.5/(T + 110.4)", "T:200:1200"),
    "barometric": ("101325*(1 - 2.25577e-5*h)**5.25588", "h:0:11000"),
    "Planck": ("1.191e-16/(w**5*(exp(0.014388/(w*T)) - 1))", "w:1e-6:1e-5 T:800:3000"),
    "cooling": ("Ta + (T0 - Ta)*exp(-t/412)", "Ta:5:30 T0:60:95 t:0:1800"),
    "compression": ("(T + 273.15)*(p2/p1)**0.2857 - 273.15", "T:-10:40 p1:90:110 p2:200:1200"),
    # Chemistry
    "Arrhenius": ("3.2e11*exp(-75300/(8.314*T))", "T:290:420"),
    "Nernst": ("0.771 - 8.617e-5*T*log(red/ox)", "T:275:350 red~1e-4~1 ox~1e-4~1"),
    "Debye-Hueckel": ("-0.509*z**2*sqrt(c)/(1 + 1.31*sqrt(c))", "z:1:3 c:0.001:0.1"),
    "competitive Langmuir": ("3.4*0.27*a/(1 + 0.27*a + 0.081*b)", "a:0.1:30 b:0.1:50"),
    "Butler-Volmer": ("2.3e-4*(exp(21.4*u) - exp(-17.5*u))", "u:-0.15:0.15"),
    "Lennard-Jones": ("6.6e-21*((3.4e-10/r)**12 - (3.4e-10/r)**6)", "r:3.3e-10:8e-10"),
    "Vogel viscosity": ("2.939e-5*exp(507.88/(T - 149.3))", "T:275:370"),
    "second-order decay": ("c/(1 + 0.0347*c*t)", "c:0.05:2 t:0:600"),
    "van Deemter": ("0.0112 + 0.37/u + 0.00146*u", "u:2:80"),
    # Biology
    "Hill": ("98.2*p**2.7/(26.8**2.7 + p**2.7)", "p:2:110"),
    "substrate inhibition": ("0.83*S/(12.6 + S + S**2/215)", "S:0.5:600"),
    "logistic growth": ("6650/(1 + 72*exp(-0.54*t))", "t:0:18"),
    "body surface": ("0.007184*m**0.425*h**0.725", "m:10:130 h:80:200"),
    "oral dose": ("0.0312*D*(exp(-0.173*t) - exp(-1.21*t))", "D:100:1000 t:0.1:24"),
    "Gompertz": ("1840*exp(-5.3*exp(-0.087*t))", "t:0:70"),
    "von Bertalanffy": ("14.2*(1 - exp(-0.21*(t + 0.63)))**3", "t:0.5:18"),
    # Mechanics
    "damped swing": ("0.052*exp(-0.83*t)*cos(7.31*t + 0.4)", "t:0:4"),
    "driving power": ("0.392*v**3 + 0.1177*m*v", "v:3:45 m:900:2500"),
    "cantilever": ("4*F*L**3/(2.1e11*b*h**3)", "F:10:5000 L:0.2:3 b:0.01:0.1 h:0.01:0.2"),
    "Ramberg-Osgood": ("s/71000 + 0.002*(s/345)**11.3", "s:20:420"),
    "Swamee-Jain": ("1.3255/log(e/3.7 + 5.74/Re**0.9)**2", "e~1e-5~1e-2 Re~5e3~1e7"),
    "falling with drag": ("sqrt(41.3*m)*tanh(t*sqrt(2.33/m))", "m:40:120 t:0.2:15"),
    "rocket": ("9.80665*s*log(1 + fuel/dry)", "s:220:450 fuel:2000:90000 dry:1000:12000"),
    "resonance": ("F/sqrt((18500 - 2.4*w**2)**2 + (61*w)**2)", "F:10:200 w:10:200"),
}

HELD_OUT = list(LAWS)[2::3]
