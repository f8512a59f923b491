description: Fig. S6A. Type I error under the CAUSE model
design: cause
genotypes: biobank
replicates: 50
parameters: {beta: 0, eta: 0.2}
# The caption and section 3.3 have r_e = 0.2 here, where Fig. S8 and section 3.1 have 0.3.
settings:
  mild: {q: 0.2, r_e: 0.2}
  more-pleiotropy: {q: 0.4, r_e: 0.2}
  strong-overlap: {q: 0.2, r_e: 0.6}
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
