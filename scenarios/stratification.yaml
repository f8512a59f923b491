description: Two populations that differ in allele frequencies and trait means, with and without a PC
design: mr-apss
parameters: {causation: structural, beta: 0, r_g: 0, n_overlap: 0, fst: 0.005}
grid:
  stratification: [0, 0.1, 0.2]
  n_pcs: [0, 1]
methods: [ivw, raps, egger, weighted-mode, mr-apss, mr-apss-c-identity]
