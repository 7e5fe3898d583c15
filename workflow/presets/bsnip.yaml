# Paper 1's protocol on its own cohort. Accept the terms of the Kaggle competition
# psychosis-classification-with-rsfmri, download it, and give the folder or archive as --root bsnip=PATH.
cohorts:
  bsnip:
    layout: bsnip

studies:
  sz_vs_bp:
    kind: classification
    cohort: bsnip
    groups: [SZ, BP]
    pipelines:
      - recommended
      - paper1
      - { name: pearson_10fold, network: pearson } # on dHOFC's folds, so that the two can be compared
    static_folds: loo
    claims: true
    submission: true
