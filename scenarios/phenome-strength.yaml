description: Figs S14 and S15. Two GWAS of one exposure, at four thresholds
design: phenome
genotypes: biobank
parameters:
  exposures: [Trait 01 (small), Trait 01]
methods:
  - mr-apss-v1
  - {name: mr-apss-v1, label: mr-apss-v1 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-8, instruments: {p_threshold: 5e-8}}
