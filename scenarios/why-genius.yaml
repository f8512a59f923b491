description: Why GENIUS is inflated in Figs S1 and S6. Confounding, and the number of instruments
design: mr-apss
replicates: 200
parameters: {beta: 0, r_g: 0}
grid:
  r_e: [0, 0.3, 0.6]
methods:
  - {name: genius, label: genius-published 5e-6, options: {se: published}}
  - name: genius
    label: genius-published 5e-8
    options: {se: published}
    instruments: {p_threshold: 5e-8}
  - name: genius
    label: genius-published 5e-12
    options: {se: published}
    instruments: {p_threshold: 5e-12}
  - {name: genius-mawii, label: genius-mawii 5e-6}
  - {name: genius-mawii, label: genius-mawii 5e-8, instruments: {p_threshold: 5e-8}}
  - {name: genius-mawii, label: genius-mawii 5e-12, instruments: {p_threshold: 5e-12}}
