description: Why the weighted mode and Egger are slightly inflated in Figs S2 and S4
design: mr-apss
engine: summary
replicates: 500
parameters: {beta: 0, r_g: 0.1, r_e: 0.3}
settings:
  correlated: {r_g: 0.2}
  correlated and larger: {r_g: 0.2, n_exposure: 50000, n_outcome: 50000, n_overlap: 25000}
  weak: {foreground_ratio: 10}
  weak and unconfounded: {foreground_ratio: 10, r_g: 0, r_e: 0}
  weak without pleiotropy: {foreground_ratio: 10, r_g: 0, r_e: 0, h2_outcome: 0}
methods:
  - {name: weighted-mode, label: weighted-mode 5e-6}
  - {name: weighted-mode, label: weighted-mode 5e-8, instruments: {p_threshold: 5e-8}}
  - {name: egger, label: egger 5e-6}
  - {name: egger, label: egger 5e-8, instruments: {p_threshold: 5e-8}}
