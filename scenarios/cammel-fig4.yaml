description: "CaMMEL Fig. 4: a non-genetic confounder of every gene and the trait"
design: cammel
replicates: 100
parameters:
  n_genes: 100
  n_causal: 1
  confounder: nongenetic
grid:
  variance_model: [symmetric, asymmetric]
  u_expression: [0, 0.1, 0.3]
  u_trait: [0.1, 0.3]
methods: [cammel-naive, cammel-factorization, cammel-projection, stwas, ivw-ld, egger-ld, otwas]
