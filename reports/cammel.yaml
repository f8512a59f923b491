# Which scenarios make CaMMEL's Figs 3 and 4, and the claims to check.
group: simulation
paper: Park, Sarkar, Nguyen and Kellis, Causal mediation analysis leveraging multiple types of summary statistics data

choices:
  - >-
    The loci are synthetic LD blocks of 502 people, in place of the 1000 Genomes Europeans, and
    eQTLs fall anywhere in a block.
  - >-
    The paper calls its generator asymmetric, but passes only the genetic part of expression to the
    trait, which is the symmetric model. Both are drawn, and each claim is judged under each.
  - >-
    Each gene has 3 eQTLs, and the causal genes explain exactly 20% of the trait. Fig. 3 has 3
    causal genes of 150 (its text also says 2), and missing causal genes count as misses.
  - Fig. 4's confounder explains 0, 10% or 30% of expression, and 10% or 30% of the trait.
  - AUPRC is worked out in each replicate and then averaged, without pooling or interpolation.

figures:
  - id: cammel-3
    title: CaMMEL Fig. 3. Polygenic bias, with half the genes missing
    caption: >-
      (A) Signed AUPRC as the bias explains more of the trait (u_trait). (B) Precision and recall
      at the middle value.
    rows:
      - - kind: curve
          letter: A
          scenario: cammel-fig3
          metric: auprc
          x: u_trait
          per: [variance_model]
          title: "{variance_model}"
      - - kind: precision-recall
          letter: B
          scenario: cammel-fig3
          where: {u_trait: 0.3}
          per: [variance_model]
          title: "{variance_model}, u_trait = {u_trait}"
    claims:
      - &lead
        claim: Factorization and projection beat the four one-gene methods (symmetric model).
        section: IV.A
        check: mean
        of: auprc
        methods: [cammel-factorization, cammel-projection]
        minus: [stwas, ivw-ld, egger-ld, otwas]
        where: {variance_model: symmetric}
        per: [u_trait]
        above: 0
      - <<: *lead
        claim: Factorization and projection beat the four one-gene methods (asymmetric model).
        where: {variance_model: asymmetric}
      - &naive
        <<: *lead
        claim: Naive CaMMEL does worse than factorization and projection (symmetric model).
        minus: [cammel-naive]
      - <<: *naive
        claim: Naive CaMMEL does worse than factorization and projection (asymmetric model).
        where: {variance_model: asymmetric}
      - &egger
        <<: *lead
        claim: Egger is the worst of the one-gene methods (symmetric model).
        methods: [stwas, ivw-ld, otwas]
        minus: [egger-ld]
      - <<: *egger
        claim: Egger is the worst of the one-gene methods (asymmetric model).
        where: {variance_model: asymmetric}

  - id: cammel-4
    title: CaMMEL Fig. 4. A non-genetic confounder of expression and trait
    caption: >-
      Signed AUPRC with one causal gene in 100. The confounder's share of expression (u_expression)
      grows down the rows, and its share of the trait (u_trait) along them.
    columns: 4
    rows:
      - - &row
          kind: scores
          scenario: cammel-fig4
          metric: auprc
          where: {u_expression: 0}
          per: [variance_model, u_trait]
          title: "{variance_model}\nu_expression = {u_expression}\nu_trait = {u_trait}"
      - - {<<: *row, where: {u_expression: 0.1}}
      - - {<<: *row, where: {u_expression: 0.3}}
    claims:
      - &optimal
        claim: Without confounding, all methods but naive CaMMEL are nearly optimal (symmetric model).
        section: IV.B
        check: mean
        of: auprc
        methods: [cammel-factorization, cammel-projection, stwas, ivw-ld, egger-ld, otwas]
        where: {u_expression: 0, variance_model: symmetric}
        above: 0.9
      - <<: *optimal
        claim: Without confounding, all methods but naive CaMMEL are nearly optimal (asymmetric model).
        where: {u_expression: 0, variance_model: asymmetric}
      - &benefit
        claim: With confounding, factorization and projection beat the one-gene methods (symmetric model).
        section: IV.B
        check: mean
        of: auprc
        methods: [cammel-factorization, cammel-projection]
        minus: [stwas, ivw-ld, egger-ld, otwas]
        where: {u_expression: [0.1, 0.3], variance_model: symmetric}
        above: 0
      - <<: *benefit
        claim: With confounding, factorization and projection beat the one-gene methods (asymmetric model).
        where: {u_expression: [0.1, 0.3], variance_model: asymmetric}
      - &projection
        <<: *benefit
        claim: With confounding, projection is the best of the three CaMMEL methods (symmetric model).
        methods: [cammel-projection]
        minus: [cammel-factorization, cammel-naive]
      - <<: *projection
        claim: With confounding, projection is the best of the three CaMMEL methods (asymmetric model).
        where: {u_expression: [0.1, 0.3], variance_model: asymmetric}
