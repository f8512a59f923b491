description: Fig. S2. Type I error as the genetic correlation grows
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {beta: 0, r_e: 0.3}
grid:
  r_g: [0.1, 0.2]
methods:
  - mr-apss-v1  # as the paper ran it
  - mr-apss
  - ivw
  - divw
  - raps
  - egger
  - mrmix
  - cml-ma-dp  # the paper's "cML-MA"
  - weighted-median
  - weighted-mode
  - cause
  - tsls
  - tsht
  - {name: genius, label: genius-published, options: {se: published}}  # its authors' SE
  - genius
  - genius-mawii
