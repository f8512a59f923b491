description: A run as the first release wrote it
design: mr-apss
engine: individual
genotypes:
  name: small
  people: 1000
  maf: 0.05
  region: []
replicates: 3
seed: 1
alpha: 0.05
parameters:
  n_exposure: 800
  n_outcome: 800
  n_overlap: 600
  n_foreground: 20
grid:
  beta:
  - 0.0
  - 0.2
settings: {}
methods:
- name: ivw
- name: weighted-median
- name: egger
  options: {}
  instruments:
    p_threshold: 1e-30
timeout_s: 600.0
plugins: []
instruments:
  p_threshold: 0.001
