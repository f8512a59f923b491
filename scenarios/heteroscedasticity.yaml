description: GENIUS, GENIUS-MAWII and MiSTERI where they are identified, and every instrument is invalid
design: cause
parameters:
  causation: structural
  n_overlap: 20000
  h2: 0.3
  h2_outcome: 0.05
  n_exposure_snps: 20
  q: 0
  directional: 0.3
settings:
  homoscedastic: {}
  exposure: {heteroscedasticity_exposure: 0.5}
  outcome: {heteroscedasticity_outcome: 0.5}
grid: {beta: [0, 0.2]}
instruments: {p_threshold: 5e-8}
methods: [tsls, genius, genius-mawii, misteri]
