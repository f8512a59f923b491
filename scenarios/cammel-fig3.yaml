description: "CaMMEL Fig. 3: polygenic bias, with half of the genes' eQTLs missing"
design: cammel
replicates: 100
parameters:
  n_genes: 150
  n_causal: 3
  missing_fraction: 0.5
  confounder: polygenic
  u_expression: 0
grid:
  variance_model: [symmetric, asymmetric]
  u_trait: [0.2, 0.3, 0.4]
methods: [cammel-naive, cammel-factorization, cammel-projection, stwas, ivw-ld, egger-ld, otwas]
