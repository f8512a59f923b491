description: Fig. S31. The negative controls at four thresholds
design: phenome
genotypes: biobank
parameters: {outcomes: []}
# A bare name has the method's own threshold: 5e-5 for MR-APSS, and 5e-8 for the others.
methods:
  - mr-apss-v1
  - {name: ivw, label: ivw 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: divw, label: divw 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: raps, label: raps 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: egger, label: egger 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: mrmix, label: mrmix 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: cml-ma-dp, label: cml-ma-dp 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: weighted-median, label: weighted-median 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: weighted-mode, label: weighted-mode 5e-5, instruments: {p_threshold: 5e-5}}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: ivw, label: ivw 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: divw, label: divw 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: raps, label: raps 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: egger, label: egger 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: mrmix, label: mrmix 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: cml-ma-dp, label: cml-ma-dp 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: weighted-median, label: weighted-median 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: weighted-mode, label: weighted-mode 5e-6, instruments: {p_threshold: 5e-6}}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: ivw, label: ivw 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: divw, label: divw 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: raps, label: raps 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: egger, label: egger 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: mrmix, label: mrmix 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: cml-ma-dp, label: cml-ma-dp 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: weighted-median, label: weighted-median 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: weighted-mode, label: weighted-mode 5e-7, instruments: {p_threshold: 5e-7}}
  - {name: mr-apss-v1, label: mr-apss-v1 5e-8, instruments: {p_threshold: 5e-8}}
  - ivw
  - divw
  - raps
  - egger
  - mrmix
  - cml-ma-dp
  - weighted-median
  - weighted-mode
