description: Why MR-APSS is inflated at q = 0.4 in Fig. S7. The threshold, the sample size and the background
design: cause
engine: summary
replicates: 500
parameters: {beta: 0, eta: 0.2, q: 0.4, r_e: 0.3}
settings:
  paper: {}
  larger: {n_exposure: 50000, n_outcome: 50000, n_overlap: 25000}
methods:
  - {name: mr-apss-v1, label: mr-apss-v1 5e-4}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: mr-apss, label: mr-apss 5e-4}
