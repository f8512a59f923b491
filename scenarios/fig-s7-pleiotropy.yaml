description: Fig. S7. Type I error as correlated pleiotropy affects more SNPs
design: cause
genotypes: biobank
replicates: 50
parameters: {beta: 0, eta: 0.2, r_e: 0.3}
grid:
  q: [0.2, 0.4]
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
