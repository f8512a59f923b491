# Which scenarios make Figs S13 to S33 and Tables S3 and S4. docs/many-traits.md explains the keys.
# The paper's claims here are about real traits, so simulated ones give them no verdict.
group: real-data
paper: Hu et al. (2022), PNAS 119:e2106858119, supplement, section 4

choices:
  - >-
    Unless `--data` names the paper's GWAS files, every trait is simulated by the `phenome` design.
    These figures then show the paper's analyses on a known truth, and say nothing of its traits.
  - >-
    Instruments have p < 5e-8, or 5e-5 for MR-APSS, at r² < 0.001 within 1 Mb. CAUSE takes its own
    p < 1e-3 at r² < 0.1. The methods are called as in Figs S1 to S12.
  - Fig. S13 steps r_f from 0 to 0.9 by 0.1, whatever value would explain the effect away.
  - >-
    Fig. S31's caption says only "several" summary methods. It has all but CAUSE, whose model is
    meant for the many weak instruments of p < 1e-3.

figures:
  - id: S13
    title: Fig. S13. Sensitivity of MR-APSS to pleiotropy in the foreground
    rows:
      - - {kind: sensitivity, scenario: phenome-sensitivity}

  - id: S14
    title: Fig. S14. Instrument strength in two GWAS of one exposure
    columns: 2
    rows:
      - - {kind: strength, letter: A, scenario: phenome-strength, column: n_instruments, y: Instruments}
        - {kind: strength, letter: B, scenario: phenome-strength, column: n_valid, y: Valid instruments}
      - - {kind: strength, letter: C, scenario: phenome-strength, column: iv_strength_average, y: Average strength}
        - {kind: strength, letter: D, scenario: phenome-strength, column: iv_strength_total, y: Total strength}

  - id: S15
    title: Fig. S15. MR-APSS's estimates from two GWAS of one exposure
    columns: 2
    rows:
      - - {kind: agreement, scenario: phenome-strength}

  - id: S16
    title: Fig. S16. Fourteen MR methods on the negative controls of one cohort
    caption: (A) Methods on people. (B to D) Methods on summary statistics.
    columns: 2
    rows:
      - - kind: controls-qq
          letter: A
          scenario: phenome-people
          methods: {tsls: tsls, tsht: tsht, genius-published: genius-published, genius-mawii: genius-mawii}
        - kind: controls-qq
          letter: B
          scenario: phenome-people
          methods: {ivw: ivw, divw: divw, raps: raps}
      - - kind: controls-qq
          letter: C
          scenario: phenome-people
          methods: {mrmix: mrmix, cml-ma-dp: cml-ma-dp, weighted-median: weighted-median}
        - kind: controls-qq
          letter: D
          scenario: phenome-people
          methods: {egger: egger, weighted-mode: weighted-mode, cause: cause, mr-apss-v1: mr-apss-v1}

  - id: S17
    title: Fig. S17. Estimates of the effects on the first negative control
    columns: 4
    rows:
      - - {kind: forest, scenario: phenome-people, control: 1}

  - id: S18
    title: Fig. S18. Estimates of the effects on the second negative control
    columns: 4
    rows:
      - - {kind: forest, scenario: phenome-people, control: 2}

  - id: S19
    title: Fig. S19. Estimates of the effects on the third negative control
    columns: 4
    rows:
      - - {kind: forest, scenario: phenome-people, control: 3}

  - id: S20
    title: Fig. S20. Estimates of the effects on the fourth negative control
    columns: 4
    rows:
      - - {kind: forest, scenario: phenome-people, control: 4}

  - id: S21
    title: Fig. S21. Estimates of the effects on the fifth negative control
    columns: 4
    rows:
      - - {kind: forest, scenario: phenome-people, control: 5}

  - id: S22
    title: Fig. S22. Causal relationships found by IVW
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {ivw: ivw}}

  - id: S23
    title: Fig. S23. Causal relationships found by dIVW
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {divw: divw}}

  - id: S24
    title: Fig. S24. Causal relationships found by RAPS
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {raps: raps}}

  - id: S25
    title: Fig. S25. Causal relationships found by Egger
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {egger: egger}}

  - id: S26
    title: Fig. S26. Causal relationships found by MRMix
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {mrmix: mrmix}}

  - id: S27
    title: Fig. S27. Causal relationships found by cML-MA
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {cml-ma-dp: cml-ma-dp}}

  - id: S28
    title: Fig. S28. Causal relationships found by the weighted median
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {weighted-median: weighted-median}}

  - id: S29
    title: Fig. S29. Causal relationships found by the weighted mode
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {weighted-mode: weighted-mode}}

  - id: S30
    title: Fig. S30. Causal relationships found by CAUSE
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {cause: cause}}

  - id: S31
    title: Fig. S31. The negative controls at four thresholds
    columns: 2
    rows:
      - - {kind: controls-qq, scenario: phenome-thresholds, p_threshold: 5e-5, title: p < 5e-5}
        - {kind: controls-qq, scenario: phenome-thresholds, p_threshold: 5e-6, title: p < 5e-6}
      - - {kind: controls-qq, scenario: phenome-thresholds, p_threshold: 5e-7, title: p < 5e-7}
        - {kind: controls-qq, scenario: phenome-thresholds, p_threshold: 5e-8, title: p < 5e-8}

  - id: S32
    title: Fig. S32. LCV on the negative controls
    rows:
      - - {kind: controls-qq, scenario: phenome, methods: {lcv: lcv}}

  - id: S33
    title: Fig. S33. Genetically causal relationships found by LCV
    columns: 2
    rows:
      - - {kind: causal-map, scenario: phenome, methods: {lcv: lcv}}

  - id: table-S3
    title: Table S3. MR-APSS, its variants and RAPS on one pair
    rows:
      - - {kind: fits-table, scenario: phenome-variants}

  - id: table-S4
    title: Table S4. The pairs found by MR-APSS, Egger, CAUSE or the weighted mode
    rows:
      - - kind: discoveries-table
          scenario: phenome
          by: [mr-apss-v1, egger, cause, weighted-mode]
          counted: [mr-apss-v1, ivw]
          methods: {mr-apss-v1: mr-apss-v1, ivw: ivw, raps: raps, weighted-mode: weighted-mode, egger: egger, cause: cause}
