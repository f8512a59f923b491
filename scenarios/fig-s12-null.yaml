description: Fig. S12. The type I error of MR-APSS with its background fixed at the truth
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {beta: 0, r_g: 0.1, r_e: 0.3}
methods:
  - mr-apss-v1  # as the paper ran it
  - {name: mr-apss-true-background, label: mr-apss-v1-true-background, options: {v1: true}}
  - mr-apss
  - mr-apss-true-background
