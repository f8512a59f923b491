description: Why MR-APSS is inflated under strong stratification
design: mr-apss
replicates: 50
plugins: [backgrounds.py]
parameters:
  {causation: structural, h2_outcome: 0, r_g: 0, r_e: 0, n_overlap: 5000, fst: 0.005, stratification: 0.2}
methods:
  - mr-apss
  - uncut
  - known
  - {name: known, label: known unclumped, instruments: {window_kb: 0.001}}
  - {name: mr-apss, label: mr-apss 5e-12, instruments: {p_threshold: 5e-12}}
