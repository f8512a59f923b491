description: Fig. S11. MR-APSS with and without the uncertainty of its background
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {beta: 0.2, r_g: 0.1, r_e: 0.3}
methods:
  - {name: mr-apss-v1, label: mr-apss-v1 5e-4, instruments: {p_threshold: 5e-4}}
  - name: mr-apss-jackknife
    label: mr-apss-v1 5e-4 jackknife
    instruments: {p_threshold: 5e-4}
    options: {v1: true}
  - {name: mr-apss, label: mr-apss 5e-4, instruments: {p_threshold: 5e-4}}
  - name: mr-apss-jackknife
    label: mr-apss 5e-4 jackknife
    instruments: {p_threshold: 5e-4}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-6, instruments: {p_threshold: 5e-6}}
  - name: mr-apss-jackknife
    label: mr-apss-v1 5e-6 jackknife
    instruments: {p_threshold: 5e-6}
    options: {v1: true}
  - {name: mr-apss, label: mr-apss 5e-6, instruments: {p_threshold: 5e-6}}
  - name: mr-apss-jackknife
    label: mr-apss 5e-6 jackknife
    instruments: {p_threshold: 5e-6}
