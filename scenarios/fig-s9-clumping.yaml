description: Figs S9 and S10. MR-APSS with and without its adjustment for clumping
design: mr-apss
genotypes: biobank
replicates: 50
parameters: {beta: 0, r_g: 0.1, r_e: 0.3}
methods:
  - {name: mr-apss-v1, label: mr-apss-v1 5e-5, instruments: {p_threshold: 5e-5}}
  - name: mr-apss-v1
    label: mr-apss-v1 5e-5 unadjusted
    instruments: {p_threshold: 5e-5}
    options: {clumping_adjustment: false}
  - {name: mr-apss, label: mr-apss 5e-5, instruments: {p_threshold: 5e-5}}
  - name: mr-apss
    label: mr-apss 5e-5 unadjusted
    instruments: {p_threshold: 5e-5}
    options: {clumping_adjustment: false}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-4, instruments: {p_threshold: 5e-4}}
  - name: mr-apss-v1
    label: mr-apss-v1 5e-4 unadjusted
    instruments: {p_threshold: 5e-4}
    options: {clumping_adjustment: false}
  - {name: mr-apss, label: mr-apss 5e-4, instruments: {p_threshold: 5e-4}}
  - name: mr-apss
    label: mr-apss 5e-4 unadjusted
    instruments: {p_threshold: 5e-4}
    options: {clumping_adjustment: false}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-3, instruments: {p_threshold: 5e-3}}
  - name: mr-apss-v1
    label: mr-apss-v1 5e-3 unadjusted
    instruments: {p_threshold: 5e-3}
    options: {clumping_adjustment: false}
  - {name: mr-apss, label: mr-apss 5e-3, instruments: {p_threshold: 5e-3}}
  - name: mr-apss
    label: mr-apss 5e-3 unadjusted
    instruments: {p_threshold: 5e-3}
    options: {clumping_adjustment: false}
