# For your own genotypes, add --genotypes PREFIX. The parameters describe the whole genome, and only
# the panel's part of it gives instruments. genotypes.copies repeats a chromosome to cover the whole.
description: The size of the exposure's GWAS at which each method reaches 80% power
design: mr-apss
engine: summary
genotypes: biobank         # two chromosomes of 245 Mb
replicates: 100
parameters:
  genome_share: null       # by the panel's length
  causation: structural
  h2: 0.3
  r_g: 0
  n_foreground: 1000
  h2_foreground: 0.1
  n_outcome: 200000
  n_overlap: 0
grid:
  beta: [0, 0.1]
  n_exposure: [25000, 50000, 100000, 200000, 400000]
methods:
  - {name: ivw-random, instruments: {p_threshold: 5e-8}}
  - {name: mr-apss, instruments: {p_threshold: 5e-5}}
