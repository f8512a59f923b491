description: Invalid instruments, directional pleiotropy, reverse causation and the winner's curse
design: mr-apss
genotypes: {name: biobank, people: 60000}
# With no polygenic effects on the outcome, an instrument is valid until a setting spoils it.
parameters: {causation: structural, h2_outcome: 0, n_overlap: 0}
settings:
  valid: {}
  balanced pleiotropy: {invalid_share: 0.3}
  directional pleiotropy: {invalid_share: 0.3, directional: 0.5}
  reverse causation: {beta_reverse: 0.5, h2_outcome: 0.5, r_g: 0, direct_ratio: 20}
  third sample: {n_selection: 20000}
grid: {beta: [0, 0.2]}
methods: [ivw, divw, egger, raps, weighted-median, weighted-mode, cml-ma-dp, mr-apss]
