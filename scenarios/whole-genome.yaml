description: 1.2 million SNPs and a million people a study, drawn from LD without people
design: mr-apss
engine: summary
genotypes: genome
replicates: 20
parameters:
  causation: structural
  n_exposure: 1000000
  n_outcome: 1000000
  n_overlap: 500000
  h2: 0.25
  n_foreground: 2000
  foreground_ratio: 100
grid: {beta: [0, 0.1]}
methods:
  - {name: ivw, instruments: {p_threshold: 5e-8}}
  - {name: mr-apss, instruments: {p_threshold: 5e-5}}
