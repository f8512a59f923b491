description: Fig. S5. Power with a weak and a strong foreground
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {r_g: 0.1, r_e: 0.3}
grid:
  foreground_ratio: [10, 40]
  beta: [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35]
methods:
  - mr-apss-v1  # as the paper ran it
  - mr-apss
  - egger
  - weighted-mode
  - cause
