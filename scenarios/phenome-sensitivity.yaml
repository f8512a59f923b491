description: Fig. S13. MR-APSS on a causal pair, if InSIDE fails in the foreground
design: phenome
genotypes: biobank
parameters: {exposures: [Trait 02], outcomes: [Trait 03]}
methods:
  - {name: mr-apss-v1, label: mr-apss-v1, r_f: 0}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.1, r_f: 0.1}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.2, r_f: 0.2}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.3, r_f: 0.3}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.4, r_f: 0.4}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.5, r_f: 0.5}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.6, r_f: 0.6}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.7, r_f: 0.7}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.8, r_f: 0.8}
  - {name: mr-apss-v1, label: mr-apss-v1 r_f 0.9, r_f: 0.9}
