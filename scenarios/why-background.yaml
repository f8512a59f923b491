description: What estimating its background costs MR-APSS in Fig. S12, at equal type I error
design: mr-apss
engine: summary
replicates: 300
parameters: {r_g: 0.1, r_e: 0.3}
settings:
  paper: {}
  larger: {n_exposure: 50000, n_outcome: 50000, n_overlap: 25000}
grid:
  beta: [0, 0.1, 0.2]
methods:
  - mr-apss-v1
  - mr-apss
  - mr-apss-true-background  # c₁ is truly 1, so version 1 would give the same
