description: Fig. S6C. Power under the CAUSE model
design: cause
genotypes: biobank
replicates: 50
parameters: {eta: 0.2, q: 0.2, r_e: 0.2}
grid:
  beta: [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4]
methods:
  - mr-apss-v1  # as the paper ran it
  - mr-apss
  - egger
  - weighted-mode
  - cause
  - {name: genius, label: genius-published, options: {se: published}}  # its authors' SE
  - genius
  - genius-mawii
