description: Which of CaMMEL's steps give it its lead? Each is turned off in turn
design: cammel
replicates: 200
settings:
  polygenic bias:  # as in Fig. 3
    {n_genes: 150, n_causal: 3, missing_fraction: 0.5, confounder: polygenic, u_expression: 0, u_trait: 0.3}
  confounded:  # as in Fig. 4
    {u_expression: 0.3, u_trait: 0.3}
  unconfounded:
    {u_expression: 0, u_trait: 0.3}
methods:
  - {name: cammel-factorization, label: factorization}
  - {name: cammel-factorization, label: factorization without factors, options: {factors: false}}
  - {name: cammel-factorization, label: factorization uncentred, options: {centre: false}}
  - {name: cammel-factorization, label: factorization gene by gene, options: {joint: false}}
  - {name: cammel-projection, label: projection}
  - {name: cammel-projection, label: projection unrotated, options: {rotate: false}}
  - {name: cammel-projection, label: projection uncentred, options: {centre: false}}
  - {name: cammel-projection, label: projection gene by gene, options: {joint: false}}
  - {name: ivw-ld, label: IVW}
  - {name: ivw-ld, label: IVW centred, options: {centre: true}}
