# The MR-APSS model on a quarter of the paper's SNPs and people, with blatant confounding.
description: IVW is fooled by pleiotropy and sample overlap; methods that model them much less so
design: mr-apss
genotypes: small
replicates: 50
parameters:
  n_exposure: 5000
  n_outcome: 5000
  n_foreground: 125
  foreground_ratio: 40
settings:
  pleiotropy: {beta: 0, r_g: 0.5, n_overlap: 0}
  sample overlap: {beta: 0, r_g: 0, n_overlap: 5000, r_e: 0.9}
  causal effect: {beta: 0.3, r_g: 0.5, n_overlap: 5000}
# One threshold for all, so that they differ only in what they model.
instruments: {p_threshold: 5e-4}
methods: [ivw, raps, egger, mr-apss]
