description: Binary traits in population and case-control studies, on the scale of liability
design: mr-apss
parameters: {causation: structural, r_g: 0, h2_outcome: 0.1, n_overlap: 0}
settings:
  continuous: {}
  binary exposure: {prevalence_exposure: 0.3}
  binary outcome: {prevalence_outcome: 0.1}
  case-control outcome: {prevalence_outcome: 0.1, case_share_outcome: 0.5, n_outcome: 4000}
grid: {beta: [0, 0.2]}
methods: [ivw-random, raps, weighted-median, mr-apss]
