description: Figs S16 to S21. Fourteen methods on eight exposures and the negative controls
design: phenome
genotypes: biobank
parameters:
  exposures: [Trait 01, Trait 02, Trait 03, Trait 04, Trait 05, Trait 06, Trait 07, Trait 08]
  outcomes: []
methods:
  - tsls
  - tsht
  - {name: genius, label: genius-published, se: published}
  - genius-mawii
  - ivw
  - divw
  - raps
  - egger
  - mrmix
  - cml-ma-dp
  - weighted-median
  - weighted-mode
  - cause
  - mr-apss-v1
