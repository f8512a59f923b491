description: Mediation with a small eQTL study, a larger GWAS, cis windows and outside LD
design: cammel
genotypes: {name: blocks, people: 3000}
replicates: 100
parameters:
  n_expression: 500
  n_trait: 1500
  cis_window_kb: 500
  h2_mediated: 0.05
  u_expression: 0.3
  u_trait: 0.3
settings:
  GWAS's own LD: {}
  reference LD: {n_reference: 500}
grid:
  n_overlap: [0, 250, 500]
methods: [cammel-naive, cammel-factorization, cammel-projection, stwas, ivw-ld, egger-ld, otwas]
