# The papers' scenarios give each method its own threshold, and make β act as MR-APSS assumes.
# Here β acts through the exposure itself, and every method has the same SNPs and the same people.
# That takes one sample, which biases two-sample methods a little; --set n_overlap=0
# --set n_exposure=5000 --set n_outcome=5000 gives two, and leaves individual-level methods out.
description: A level field for a new method, with valid and invalid instruments
design: mr-apss
genotypes: small
replicates: 100
parameters:
  causation: structural
  n_exposure: 10000
  n_outcome: 10000
  n_overlap: 10000
  h2: 0.2
  n_foreground: 100
  foreground_ratio: 300
  direct_ratio: 0
settings:
  valid: {h2_outcome: 0}
  balanced: {h2_outcome: 0, invalid_share: 0.3, directional: 0}
  directional: {h2_outcome: 0, invalid_share: 0.3, directional: 0.5}
  polygenic: {h2_outcome: 0.2, r_g: 0.3}
grid: {beta: [0, 0.05]}
instruments: {p_threshold: 5e-8, r2: 0.01, window_kb: 1000}
methods: [ivw-random, egger, weighted-median, raps, robust, mr-apss, tsls]
