# For your own genotypes, add --genotypes PREFIX and set genome_share to the share of the genome
# that they cover. The other parameters describe the whole genome; only the panel's part of it
# gives instruments. genotypes.copies repeats one chromosome until it covers the whole.
description: The size of the exposure's GWAS at which each method reaches 80% power
design: mr-apss
engine: summary
genotypes: biobank         # two chromosomes of 245 Mb
replicates: 100
parameters:
  genome_share: 0.17
  causation: structural
  h2: 0.3
  r_g: 0
  n_foreground: 1000
  foreground_ratio: 100
  n_outcome: 200000
  n_overlap: 0
grid:
  beta: [0, 0.1]
  n_exposure: [25000, 50000, 100000, 200000, 400000]
methods:
  - {name: ivw-random, instruments: {p_threshold: 5e-8}}
  - {name: mr-apss, instruments: {p_threshold: 5e-5}}
