# The GWAS of Table S2 in the supplement of Hu et al. (2022), for `simkit figures --data`.
#
# Sources and sample sizes are the table's. Column names are those that the authors' published
# analysis reports. Where the source is a page or an archive, save or unpack the GWAS as `file`.

negative_controls: ["Hair: blonde", "Hair: black", "Hair: dark brown", "Hair: light brown", Tanning]

# The real traits that take the place of each scenario's simulated ones.
scenarios:
  phenome: {}
  phenome-thresholds: {outcomes: []}
  phenome-strength: {exposures: [Height (GIANT), Height (UKBB)]}
  phenome-sensitivity: {exposures: [BMI], outcomes: [T2D]}
  phenome-variants: {exposures: [BMI], outcomes: [Insomnia]}

traits:
  Tanning:
    file: f.1727.0.0_res.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/f.1727.0.0_res.EUR.sumstats.MACfilt.txt.gz
    columns: &atlas
      {snp: SNPID_UKB, effect_allele: A1, other_allele: A2, n: NMISS, maf: MAF_UKB, info: INFO_UKB, test: TEST}
  "Hair: black":
    file: 1747_5_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/1747_5_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  "Hair: blonde":
    file: 1747_1_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/1747_1_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  "Hair: dark brown":
    file: 1747_4_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/1747_4_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  "Hair: light brown":
    file: 1747_3_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/1747_3_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  Height (GIANT):
    file: GIANT_HEIGHT_Wood_et_al_2014_publicrelease_HapMapCeuFreq.txt.gz
    source: http://www.broadinstitute.org/collaboration/giant/images/0/01/GIANT_HEIGHT_Wood_et_al_2014_publicrelease_HapMapCeuFreq.txt.gz
    columns: {effect_allele: Allele1, other_allele: Allele2, frequency: Freq.Allele1.HapMapCEU}
  BMI:
    file: f.21001.0.0_res.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/f.21001.0.0_res.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  Height (UKBB):
    file: f.50.0.0_res.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/f.50.0.0_res.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  CAD:
    file: cad.add.160614.website.txt
    source: http://www.cardiogramplusc4d.org/media/cardiogramplusc4d-consortium/data-downloads/cad.additive.Oct2015.pub.zip
    columns: {se: se_dgc, p: p_dgc, frequency: effect_allele_freq}
    n: 184305
  Angina:
    file: 20002_1074_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/20002_1074_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  HBP:
    file: 6150_4_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/6150_4_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  CD:
    file: cd_build37_40266_20161107.txt.gz
    source: ftp://ftp.sanger.ac.uk/pub/project/humgen/summary_statistics/human/2016-11-07/cd_build37_40266_20161107.txt.gz
    # Unlike METAL's, these effects are of Allele2. The authors' analysis takes Allele1.
    columns: &sanger {effect_allele: Allele2, other_allele: Allele1, p: P.value}
    n: 40266
  RA:
    file: RA_GWASmeta_European_v2.txt.gz
    source: https://grasp.nhlbi.nih.gov/downloads/ResultsOctober2016/Okada/RA_GWASmeta_European_v2.txt.gz
    columns: {effect_allele: A1, other_allele: A2, odds_ratio: OR(A1), p: P-val, position: Position(hg19)}
    n: 58284
  IBD:
    file: ibd_build37_59957_20161107.txt.gz
    source: ftp://ftp.sanger.ac.uk/pub/project/humgen/summary_statistics/human/2016-11-07/ibd_build37_59957_20161107.txt.gz
    columns: *sanger
    n: 59957
  Urate:
    file: GUGC_MetaAnalysis_Results_UA.csv
    source: https://grasp.nhlbi.nih.gov/downloads/ResultsFebruary2017/2012/2012_GUGC_urate_and_gout/GUGC_MetaAnalysis_Results_UA.csv.zip
    columns: {effect_allele: A1, other_allele: A2, p: p_gc}
  T2D:
    file: Mahajan.NatGenet2018b.T2D.European.txt
    source: http://diagram-consortium.org/downloads.html
    columns: {n: Neff}
  ASD:
    file: PGC_ASD_2017.tsv.gz
    source: https://www.med.unc.edu/pgc/results-and-downloads/downloads
    columns: {effect_allele: A1, other_allele: A2, beta: b}
  AD:
    file: IGAP_stage_1.txt
    source: http://web.pasteur-lille.fr/en/recherche/u744/igap/igap_download.php
    n: 54162
  Anorexia:
    file: pgcAN2.2019-07.vcf.tsv.gz
    source: https://www.med.unc.edu/pgc/results-and-downloads/downloads
    columns: {snp: ID, effect_allele: ALT, other_allele: REF, n_cases: NCAS, n_controls: NCON, info: IMPINFO}
  SCZ:
    file: clozuk_pgc2.meta.sumstats.txt.gz
    source: http://walters.psych.cf.ac.uk/clozuk_pgc2.meta.sumstats.txt.gz
    columns: {effect_allele: A1, other_allele: A2, frequency: Freq.A1}
    n: 105318
  Intelligence:
    file: f.20016.0.0_res.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/f.20016.0.0_res.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  MDD:
    file: 41204_F32_logistic.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/41204_F32_logistic.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  Smoking:
    file: SmokingInitiation.WithoutUKB.txt.gz
    source: https://conservancy.umn.edu/bitstream/handle/11299/201564/SmokingInitiation.WithoutUKB.txt.gz?sequence=42&isAllowed=y
    columns: {effect_allele: ALT, other_allele: REF, frequency: AF}
  Neuroticism:
    file: f.20127.0.0_res.EUR.sumstats.MACfilt.txt.gz
    source: https://atlas.ctglab.nl/ukb2_sumstats/f.20127.0.0_res.EUR.sumstats.MACfilt.txt.gz
    columns: *atlas
  Depression:
    file: sumstats_depression_ctg_format.txt.gz
    source: https://ctg.cncr.nl/documents/p1651/sumstats_depression_ctg_format.txt.gz
    columns: {snp: RSID, maf: MAF_UKB, info: INFO_UKB}
  Alcohol:
    file: DRINKS_PER_WEEK_GWAS.txt
    source: https://www.dropbox.com/s/7hjdhlxw482n/DRINKS_PER_WEEK_GWAS.txt?dl=0
    columns: {effect_allele: A1, other_allele: A2, frequency: EAF_A1}
    n: 414343
  Daytime sleepiness:
    file: Saxena.fullUKBB.DaytimeSleepiness.sumstats.txt
    source: https://personal.broadinstitute.org/mvon/Saxena.fullUKBB.DaytimeSleepiness.sumstats.zip
    columns: {p: P}
    n: 452071
  Insomnia:
    file: Saxena_fullUKBB_Insomnia_summary_stats.txt
    source: https://personal.broadinstitute.org/mvon/Saxena_fullUKBB_Insomnia_summary_stats.zip
    columns: {beta: BETA_INSOMNIA, se: SE_INSOMNIA, p: P_INSOMNIA}
    n: 453379
  Income:
    file: HillWD_31844048_household_Income.txt.gz
    source: http://ftp.ebi.ac.uk/pub/databases/gwas/summary_statistics/GCST009001-GCST010000/GCST009523/HillWD_31844048_household_Income.txt.gz
    columns: {se: Standard_Error_of_Beta, position: BPos}
    n: 286301
  NEB:
    file: NumberChildrenEverBorn_Pooled.txt.gz
    source: https://grasp.nhlbi.nih.gov/downloads/ResultsFebruary2017/2016/2016_Barban/NumberChildrenEverBorn_Pooled.txt.gz
    columns: {effect_allele: A1, other_allele: A2, frequency: Freq_HapMap}
    n: 343072
  SWB:
    file: SWB_Full.txt.gz
    source: https://grasp.nhlbi.nih.gov/downloads/ResultsFebruary2017/2016/2016_Okbay_b/SWB_Full.txt.gz
    n: 298420
