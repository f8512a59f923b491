# Each kind of violation, added to a baseline of valid instruments.
description: Every MR method across stratification, overlap, pleiotropy and weak instruments
design: mr-apss
replicates: 100
# 5,000 shared people let the individual-level methods run; with r_e 0 they confound nothing.
parameters: {causation: structural, h2_outcome: 0, r_g: 0, r_e: 0, n_overlap: 5000}
settings:
  baseline: {}
  # LD score intercepts of 1.2, as in large real GWAS, and of 1.8.
  mild stratification: {fst: 0.001, stratification: 0.1}
  strong stratification: {fst: 0.001, stratification: 0.2}
  half overlap: {n_overlap: 10000, r_e: 0.5}
  full overlap: {n_overlap: 20000, r_e: 0.5}
  balanced pleiotropy: {h2_outcome: 0.5}
  directional pleiotropy: {invalid_share: 0.3, directional: 0.5}
  mild correlated pleiotropy: {h2_outcome: 0.5, r_g: 0.1}
  strong correlated pleiotropy: {h2_outcome: 0.5, r_g: 0.3}
  weak instruments: {h2: 0.25}
  weak instruments and full overlap: {h2: 0.25, n_overlap: 20000, r_e: 0.5}
grid: {beta: [0, 0.2]}
methods:
  [ivw, ivw-random, divw, raps, egger, weighted-median, weighted-mode, mrmix, cml-ma, cml-ma-dp,
   presso, lasso, robust, conmix, mr-apss, cause, lcv, tsls, liml, mbtsls, sisvive, adaptive-lasso,
   tsht, genius, genius-mawii, misteri]
