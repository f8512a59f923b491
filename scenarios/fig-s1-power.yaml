description: Fig. S1C. Power under the MR-APSS model
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {r_g: 0.1, r_e: 0.3}
grid:
  beta: [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45]
methods:
  - mr-apss-v1  # as the paper ran it
  - mr-apss
  - egger
  - weighted-mode
  - cause
  - {name: genius, label: genius-published, options: {se: published}}  # its authors' SE
  - genius
  - genius-mawii
