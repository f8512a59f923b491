# Which scenarios make Figs S1 to S12, and the claims to check. docs/figures.md explains the keys.
group: simulation
paper: Hu et al. (2022), PNAS 119:e2106858119, supplement

# Claims are judged on the methods as the paper ran them, and then again on simkit's defaults.
defaults: {mr-apss-v1: mr-apss, genius-published: genius}

choices:
  - >-
    The paper's genotypes (UK Biobank) are restricted. The `biobank` panel is synthetic, with the
    paper's 47,049 SNPs; `--genotypes` takes the real ones.
  - >-
    Each GWAS has 20,000 people, 10,000 of them shared: the size that c₁₂ = 0.075 at r_e = 0.3
    implies. Individual-level methods get the shared people, who have both traits.
  - >-
    Instruments have p < 5e-6, or 5e-4 for MR-APSS, at r² < 0.01 within 1 Mb. CAUSE takes its own
    p < 1e-3 at r² < 0.1.
  - >-
    The effect enters as the supplement writes it (`causation: paper`): β multiplies some SNP
    effects, and never the exposure itself. Under the MR-APSS model it skips the background, which
    favours MR-APSS; and GENIUS cannot see such an effect at all.
  - >-
    The ten summary methods are those of the paper's real-data analysis, called as there: IVW has
    fixed effects, and cML-MA perturbs the data (`cml-ma-dp`). MR-APSS is version 1 of its package
    (`mr-apss-v1`) and GENIUS has its package's SE (`genius-published`); simkit's defaults,
    `mr-apss` and `genius`, stand beside them.
  - >-
    Figs S1B, S1C and S5 have r_g = 0.1 and r_e = 0.3, as S11 and S12 do. The foreground ratio is 20
    unless it is varied, and β moves in steps of 0.05.
  - >-
    Fig. S6 has r_e = 0.2, as its caption and section 3.3 say; S7 has 0.3, as S8 does. η is 0.2 in
    S6 to S8, q is 0.2 unless it is varied, and S6B and S6C use the first setting of S6A.
  - The CAUSE model leaves 37,049 SNPs without an effect on the exposure; the text also says 36,049.
  - >-
    Fig. S11's jackknife leaves out 22 runs of neighbouring SNPs in turn, and keeps the instruments.
  - >-
    The supplement discusses Figs S2 to S5, S7 and S8 only in their captions, so they are held to
    what section 3.3 says of S1 and S6. A method left out of a power panel counts as claimed to be
    inflated, since those panels are said to hold the methods whose type I error was controlled.

figures:
  - id: S1
    title: Fig. S1. Fourteen MR methods under the MR-APSS model
    caption: >-
      (A) P-values with no effect; r_e = 0.3 and 0.6 are the paper's c₁₂ = 0.075 and 0.15.
      (B) Estimates. (C) Power of the methods that the paper found calibrated. B and C have
      r_g = 0.1 and r_e = 0.3.
    rows:
      - - {kind: qq, letter: A, scenario: fig-s1-null, per: [r_g, r_e]}
      - - {kind: estimates, letter: B, scenario: fig-s1-estimates, per: [beta]}
        - {kind: curve, letter: C, scenario: fig-s1-power, null_scenario: fig-s1-null}
    claims:
      - &apss-calibrated
        claim: MR-APSS is calibrated in every null setting.
        section: "3.3"
        check: calibrated
        methods: [mr-apss-v1]
      - &robust-calibrated
        claim: Egger, the weighted mode and GENIUS-MAWII are calibrated in every null setting.
        section: "3.3"
        check: calibrated
        methods: [egger, weighted-mode, genius-mawii]
      - &cause-calibrated
        claim: CAUSE controls its type I error.
        section: "2.4, and the power panels"
        check: calibrated
        methods: [cause]
      - &two-stage-inflated
        claim: TSLS and TSHT are inflated in every null setting.
        section: "3.3"
        check: inflated
        methods: [tsls, tsht]
      - &others-inflated
        claim: IVW, dIVW, RAPS, MRMix, cML-MA and the weighted median are each inflated somewhere.
        section: "2.6, and the power panels"
        check: inflated
        settings: any
        methods: [ivw, divw, raps, mrmix, cml-ma-dp, weighted-median]
      - &genius-calibrated
        claim: GENIUS is calibrated when sample structure is mild.
        section: "3.3"
        check: calibrated
        methods: [genius-published]
        where: {r_e: [0.2, 0.3]}
      - &genius-inflated
        claim: GENIUS is inflated when sample structure is strong.
        section: "3.3"
        check: inflated
        methods: [genius-published]
        where: {r_e: 0.6}
      - &genius-slightly
        claim: That inflation of GENIUS is only slight.
        section: "3.3"
        check: mean
        of: type1_error
        methods: [genius-published]
        where: {r_e: 0.6}
        below: 0.2
      - &most-powerful
        claim: MR-APSS has more power than Egger, the weighted mode, GENIUS and GENIUS-MAWII.
        section: "3.3"
        check: mean
        scenario: fig-s1-power
        of: power
        methods: [mr-apss-v1]
        minus: [egger, weighted-mode, genius-published, genius-mawii]
        above: 0
      - &beats-cause
        claim: MR-APSS has more power than CAUSE.
        section: "2.4"
        check: mean
        scenario: fig-s1-power
        of: power
        methods: [mr-apss-v1]
        minus: [cause]
        above: 0
      - &cause-biased
        claim: CAUSE's estimate is biased toward the null.
        section: "2.4"
        check: mean
        scenario: fig-s1-estimates
        of: bias
        methods: [cause]
        below: 0

  - id: S2
    title: Fig. S2. Type I error and genetic correlation, under the MR-APSS model
    caption: P-values with no effect, at r_e = 0.3 (the paper's c₁₂ = 0.075).
    rows:
      - - {kind: qq, scenario: fig-s2-pleiotropy, per: [r_g]}
    claims: &null-claims [*apss-calibrated, *robust-calibrated, *two-stage-inflated, *others-inflated]

  - id: S3
    title: Fig. S3. Type I error and sample structure, under the MR-APSS model
    caption: >-
      P-values with no effect and no genetic correlation; r_e = 0.3 and 0.6 are the paper's
      c₁₂ = 0.075 and 0.15.
    rows:
      - - {kind: qq, scenario: fig-s3-overlap, per: [r_e]}
    claims: *null-claims

  - id: S4
    title: Fig. S4. Type I error and the strength of the foreground
    caption: P-values with no effect, at r_g = 0.1 and r_e = 0.3.
    rows:
      - - {kind: qq, scenario: fig-s4-foreground, per: [foreground_ratio]}
    claims: *null-claims

  - id: S5
    title: Fig. S5. Power and the strength of the foreground
    caption: Power at r_g = 0.1 and r_e = 0.3. Calibration is judged in the nulls of Fig. S4.
    rows:
      - - kind: curve
          scenario: fig-s5-power
          null_scenario: fig-s4-foreground
          per: [foreground_ratio]
    claims:
      - claim: MR-APSS has more power than Egger, the weighted mode and CAUSE at either ratio.
        section: "2.4 and 3.3"
        check: mean
        of: power
        methods: [mr-apss-v1]
        minus: [egger, weighted-mode, cause]
        per: [foreground_ratio]
        above: 0

  - id: S6
    title: Fig. S6. Fourteen MR methods under the CAUSE model
    caption: >-
      (A) P-values with no effect. (B) Estimates. (C) Power of the methods that the paper found
      calibrated. B and C have q = 0.2 and r_e = 0.2; η is 0.2 throughout.
    rows:
      - - {kind: qq, letter: A, scenario: fig-s6-null, per: [q, r_e]}
      - - {kind: estimates, letter: B, scenario: fig-s6-estimates, per: [beta]}
        - {kind: curve, letter: C, scenario: fig-s6-power, null_scenario: fig-s6-null}
    claims:
      - *apss-calibrated
      - *robust-calibrated
      - *cause-calibrated
      - *two-stage-inflated
      - *others-inflated
      - *genius-calibrated
      - *genius-inflated
      - *genius-slightly
      - {<<: *most-powerful, scenario: fig-s6-power}
      - {<<: *beats-cause, scenario: fig-s6-power}
      - {<<: *cause-biased, scenario: fig-s6-estimates}

  - id: S7
    title: Fig. S7. Type I error and correlated pleiotropy, under the CAUSE model
    caption: P-values with no effect, at η = 0.2 and r_e = 0.3.
    rows:
      - - {kind: qq, scenario: fig-s7-pleiotropy, per: [q]}
    claims: *null-claims

  - id: S8
    title: Fig. S8. Type I error and sample structure, under the CAUSE model
    caption: >-
      P-values with no effect, at η = 0.2 and q = 0.2; r_e = 0.3 and 0.6 are the paper's
      c₁₂ = 0.075 and 0.15.
    rows:
      - - {kind: qq, scenario: fig-s8-overlap, per: [r_e]}
    claims: *null-claims

  - id: S9
    title: Fig. S9. MR-APSS with and without its adjustment for clumping
    caption: P-values with no effect, at r_g = 0.1 and r_e = 0.3, for three instrument thresholds.
    rows:
      - - kind: qq
          scenario: fig-s9-clumping
          title: Instruments at p < 5e-5
          methods:
            mr-apss-v1 5e-5: mr-apss-v1
            mr-apss-v1 5e-5 unadjusted: mr-apss-v1, unadjusted
            mr-apss 5e-5: mr-apss
            mr-apss 5e-5 unadjusted: mr-apss, unadjusted
        - kind: qq
          scenario: fig-s9-clumping
          title: Instruments at p < 5e-4
          methods:
            mr-apss-v1 5e-4: mr-apss-v1
            mr-apss-v1 5e-4 unadjusted: mr-apss-v1, unadjusted
            mr-apss 5e-4: mr-apss
            mr-apss 5e-4 unadjusted: mr-apss, unadjusted
        - kind: qq
          scenario: fig-s9-clumping
          title: Instruments at p < 5e-3
          methods:
            mr-apss-v1 5e-3: mr-apss-v1
            mr-apss-v1 5e-3 unadjusted: mr-apss-v1, unadjusted
            mr-apss 5e-3: mr-apss
            mr-apss 5e-3 unadjusted: mr-apss, unadjusted
    claims:
      - claim: With the adjustment, MR-APSS is calibrated at all three thresholds.
        section: "1.6"
        check: calibrated
        methods: &adjusted [mr-apss-v1 5e-5, mr-apss-v1 5e-4, mr-apss-v1 5e-3]
      - claim: Without it, MR-APSS is inflated at the loosest threshold.
        section: "1.6"
        check: inflated
        methods: [mr-apss-v1 5e-3 unadjusted]
      - claim: Without it, MR-APSS is inflated at the two stricter thresholds too.
        section: "1.6"
        check: inflated
        methods: [mr-apss-v1 5e-5 unadjusted, mr-apss-v1 5e-4 unadjusted]

  - id: S10
    title: Fig. S10. What clumping does to the instruments of MR-APSS
    caption: >-
      No effect, r_g = 0.1 and r_e = 0.3. (A) The median p-value of the SNPs that pass each
      threshold, before and after clumping. (B) The number of instruments, and the number that
      MR-APSS estimates to be valid, with and without the adjustment.
    rows:
      - - kind: boxes
          letter: A
          scenario: fig-s9-clumping
          x: Instrument threshold
          y: Median p-value
          log: true
          groups: ["5e-5", "5e-4", "5e-3"]
          series:
            before clumping: {method: "mr-apss-v1 {}", column: median_p_before}
            after clumping: {method: "mr-apss-v1 {}", column: median_p_after}
        - kind: boxes
          letter: B
          scenario: fig-s9-clumping
          x: Instrument threshold
          y: Instruments
          groups: ["5e-5", "5e-4", "5e-3"]
          series:
            selected: {method: "mr-apss-v1 {}", column: n_instruments}
            "valid: mr-apss-v1":
              {method: "mr-apss-v1 {}", column: n_valid, like: "mr-apss-v1"}
            "valid: mr-apss-v1, unadjusted":
              {method: "mr-apss-v1 {} unadjusted", column: n_valid, like: "mr-apss-v1, unadjusted"}
            "valid: mr-apss":
              {method: "mr-apss {}", column: n_valid, like: "mr-apss"}
            "valid: mr-apss, unadjusted":
              {method: "mr-apss {} unadjusted", column: n_valid, like: "mr-apss, unadjusted"}
    claims:
      - claim: Clumping lowers the instruments' median p-value at every threshold.
        section: "1.6"
        check: mean
        of: median_p_after / median_p_before
        methods: *adjusted
        below: 1
      - claim: With the adjustment, a looser threshold still finds more valid instruments.
        section: "1.6"
        check: mean
        of: n_valid
        methods: [mr-apss-v1 5e-3]
        minus: [mr-apss-v1 5e-5]
        above: 0
      # The design has 500 foreground SNPs, so 50 more is a tenth of all that there are to find.
      - claim: Without it, the number of valid instruments is far higher at the loosest threshold.
        section: "1.6"
        check: mean
        of: n_valid
        methods: [mr-apss-v1 5e-3 unadjusted]
        minus: [mr-apss-v1 5e-3]
        above: 50

  - id: S11
    title: Fig. S11. MR-APSS with and without the uncertainty of its background
    caption: >-
      P-values at β = 0.2, r_g = 0.1 and r_e = 0.3. The jackknife adds the uncertainty of Ω and C
      to the SE.
    rows:
      - - kind: qq
          truth: causal
          scenario: fig-s11-jackknife
          title: Instruments at p < 5e-4
          methods:
            mr-apss-v1 5e-4: mr-apss-v1
            mr-apss-v1 5e-4 jackknife: mr-apss-v1, jackknife
            mr-apss 5e-4: mr-apss
            mr-apss 5e-4 jackknife: mr-apss, jackknife
        - kind: qq
          truth: causal
          scenario: fig-s11-jackknife
          title: Instruments at p < 5e-6
          methods:
            mr-apss-v1 5e-6: mr-apss-v1
            mr-apss-v1 5e-6 jackknife: mr-apss-v1, jackknife
            mr-apss 5e-6: mr-apss
            mr-apss 5e-6 jackknife: mr-apss, jackknife
    claims:
      # A ratio of 0.9 turns p = 0.05 into 0.078.
      - claim: The background's uncertainty is ignorable; z keeps over 90% of its size.
        section: "1.4.1"
        check: mean
        of: se_model / se
        methods: [mr-apss-v1 5e-4 jackknife, mr-apss-v1 5e-6 jackknife]
        above: 0.9

  - id: S12
    title: Fig. S12. MR-APSS with its background fixed at the truth
    caption: Power at r_g = 0.1 and r_e = 0.3, with Ω and C estimated and with their true values.
    rows:
      - - {kind: curve, scenario: fig-s12-true-background, null_scenario: fig-s12-null}
    claims:
      - &truth-helps
        claim: Estimating the background costs MR-APSS power.
        section: "1.4.1"
        check: mean
        scenario: fig-s12-true-background
        of: power
        methods: [mr-apss-v1-true-background]
        minus: [mr-apss-v1]
        above: 0
      - <<: *truth-helps
        claim: That loss of power is minor.
        above: null
        below: 0.1
