# The shape of the MR-APSS paper's real-data study: 650 pairs of 26 traits, and 130 pairs with five
# negative controls. Each pair is a replicate; another seed gives another cohort and network.
description: Which methods find a simulated causal network, and which are fooled by confounding
design: phenome
genotypes: biobank
methods: [mr-apss, mr-apss-v1, ivw, divw, raps, egger, mrmix, cml-ma-dp, weighted-median, weighted-mode, cause, lcv]
