description: Fig. S12. The power of MR-APSS with its background fixed at the truth
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {r_g: 0.1, r_e: 0.3}
grid:
  beta: [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35]
methods:
  - mr-apss-v1  # as the paper ran it
  - {name: mr-apss-true-background, label: mr-apss-v1-true-background, options: {v1: true}}
  - mr-apss
  - mr-apss-true-background
