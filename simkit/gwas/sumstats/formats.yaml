# The formats of GWAS summary statistics. Letter case and a leading # make no difference.
#
# A header is of a format if it has all of the format's `marks` and none of its `unless`. `columns`
# says where each field is: of a list, the first that the header has.

GWAS-SSF:  # And the GWAS Catalog's older files, where they are not harmonised.
  marks: [chromosome, base_pair_location, effect_allele, other_allele]
  unless: [hm_effect_allele]
  columns:
    snp: [rsid, rs_id, variant_id]
    chromosome: chromosome
    position: base_pair_location
    effect_allele: effect_allele
    other_allele: other_allele
    beta: beta
    odds_ratio: [odds_ratio, hazard_ratio]
    se: standard_error
    p: p_value
    minus_log10_p: neg_log_10_p_value
    frequency: effect_allele_frequency
    n: n
    info: info

GWAS Catalog:  # The columns without hm_ describe the submitted alleles, which may be the others.
  marks: [hm_effect_allele, hm_other_allele]
  columns:
    snp: hm_rsid
    chromosome: hm_chrom
    position: hm_pos
    effect_allele: hm_effect_allele
    other_allele: hm_other_allele
    beta: hm_beta
    odds_ratio: hm_odds_ratio
    se: standard_error
    p: p_value
    frequency: hm_effect_allele_frequency
    n: n
    info: info

LDSC:
  marks: [SNP, A1, A2, Z, N]
  unless: &another_is_named [effect_allele, ea, tested_allele, coded_allele]
  columns: {snp: SNP, effect_allele: A1, other_allele: A2, z: Z, n: N, frequency: FRQ, info: INFO}

PLINK 2:
  marks: [ID, REF, ALT, A1, OBS_CT]
  columns:
    snp: ID
    chromosome: CHROM
    position: POS
    effect_allele: A1
    ref: REF
    alt: ALT
    beta: BETA
    odds_ratio: OR
    se: [SE, LOG(OR)_SE]
    p: P
    minus_log10_p: [NEG_LOG10_P, LOG10_P]
    frequency: A1_FREQ
    n: OBS_CT
    info: MACH_R2
    test: TEST

BOLT-LMM:
  marks: [SNP, BP, ALLELE1, ALLELE0, A1FREQ]
  columns:
    snp: SNP
    chromosome: CHR
    position: BP
    effect_allele: ALLELE1
    other_allele: ALLELE0
    beta: BETA
    se: SE
    p: [P_BOLT_LMM_INF, P_BOLT_LMM, P_LINREG]
    frequency: A1FREQ
    n: N
    info: INFO

REGENIE:
  marks: [ID, GENPOS, ALLELE0, ALLELE1, LOG10P]
  columns:
    snp: ID
    chromosome: CHROM
    position: GENPOS
    effect_allele: ALLELE1
    other_allele: ALLELE0
    beta: BETA
    se: SE
    minus_log10_p: LOG10P
    frequency: A1FREQ
    n: N
    info: INFO
    test: TEST

SAIGE:
  marks: [Allele1, Allele2, AF_Allele2, p.value]
  columns:
    snp: [rsid, MarkerID, SNPID]
    chromosome: CHR
    position: POS
    effect_allele: Allele2
    other_allele: Allele1
    beta: BETA
    se: SE
    p: p.value
    frequency: AF_Allele2
    n: N
    n_cases: [N_case, N.Cases]
    n_controls: [N_ctrl, N.Controls]
    info: imputationInfo

fastGWA:
  marks: [CHR, SNP, POS, A1, A2, N, AF1, BETA]
  unless: *another_is_named
  columns:
    snp: SNP
    chromosome: CHR
    position: POS
    effect_allele: A1
    other_allele: A2
    beta: BETA
    se: SE
    p: P
    frequency: AF1
    n: N
    info: INFO

METAL:
  marks: [MarkerName, Allele1, Allele2, Direction]
  unless: [effect_allele, ea, tested_allele, coded_allele, Min_single_cohort_pval]
  columns:
    snp: MarkerName
    chromosome: Chromosome
    position: Position
    effect_allele: Allele1
    other_allele: Allele2
    beta: Effect
    z: Zscore
    se: StdErr
    p: P-value
    frequency: Freq1
    n: [N, TotalSampleSize, Weight]

de Lange:  # The GWAS of inflammatory bowel disease: METAL's names, but effects of Allele2.
  marks: [MarkerName, Allele1, Allele2, Min_single_cohort_pval]
  unless: *another_is_named
  columns: {snp: MarkerName, effect_allele: Allele2, other_allele: Allele1, beta: Effect, se: StdErr, p: P.value}

FinnGen:
  marks: [chrom, pos, ref, alt, sebeta]
  columns:
    snp: rsids
    chromosome: chrom
    position: pos
    effect_allele: alt
    other_allele: ref
    beta: beta
    se: sebeta
    p: pval
    minus_log10_p: mlogp
    frequency: af_alt

Neale:
  marks: [variant, minor_allele, n_complete_samples]
  columns:
    snp: rsid
    variant: variant
    beta: beta
    se: se
    p: pval
    allele_count: AC
    n: n_complete_samples
    low_confidence: low_confidence_variant

GWAS-VCF:
  marks: [CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT]
  columns: {snp: ID, chromosome: CHROM, position: POS, effect_allele: ALT, other_allele: REF}
  # These are in the sample's column, in the order that each record's FORMAT gives.
  packed: {beta: ES, se: SE, minus_log10_p: LP, z: EZ, frequency: AF, n: SS, info: SI}

SSGAC:
  marks: [MarkerName, CHR, POS, A1, A2, EAF, Beta, Pval]
  unless: *another_is_named
  columns:
    snp: MarkerName
    chromosome: CHR
    position: POS
    effect_allele: A1
    other_allele: A2
    beta: Beta
    se: SE
    p: Pval
    frequency: EAF
    n: N

# Any other header is read by the names that can mean one thing only. A1, Allele1 and ALT are not
# among them: each is the effect allele in one program's output and the other allele in another's.
plain:
  marks: []
  columns:
    snp: [rsid, rs_id, rs_number, snp, snpid, snp_id, markername, marker, variant_id, id]
    chromosome: [chromosome, chrom, chr]
    position: [base_pair_location, position, pos, bp]
    effect_allele: [effect_allele, ea, tested_allele, coded_allele]
    other_allele: [other_allele, oa, nea, non_effect_allele, noneffect_allele, non_coded_allele]
    beta: [beta, b, effect, log_or, logor]
    odds_ratio: [odds_ratio, or]
    z: [z, zscore, z_score]
    se: [standard_error, se, stderr, sebeta]
    p: [p_value, p, pval, pvalue, p-value, p.value]
    minus_log10_p: [neg_log_10_p_value, mlogp]
    frequency: [effect_allele_frequency, eaf]
    maf: maf
    n: [n, samplesize, sample_size, n_total]
    n_cases: [n_cases, n_case, ncase]
    n_controls: [n_controls, n_control, ncontrol]
    info: info
