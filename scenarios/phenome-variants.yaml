description: Table S3. MR-APSS with and without its corrections, on a pair with no effect
design: phenome
genotypes: biobank
parameters: {exposures: [Trait 02], outcomes: [Control 1]}
methods:
  - mr-apss-v1
  - {name: mr-apss-omega0, v1: true}
  - {name: mr-apss-c-identity, v1: true}
  - {name: mr-apss-omega0-c-identity, v1: true}
  - {name: raps, label: raps 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-8, instruments: &strict {p_threshold: 5e-8}}
  - {name: mr-apss-omega0, label: mr-apss-omega0 5e-8, v1: true, instruments: *strict}
  - {name: mr-apss-c-identity, label: mr-apss-c-identity 5e-8, v1: true, instruments: *strict}
  - {name: mr-apss-omega0-c-identity, label: mr-apss-omega0-c-identity 5e-8, v1: true, instruments: *strict}
  - raps
