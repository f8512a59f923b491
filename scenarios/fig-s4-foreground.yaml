description: Fig. S4. Type I error as the foreground grows stronger
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {beta: 0, r_g: 0.1, r_e: 0.3}
grid:
  foreground_ratio: [10, 20, 40]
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
