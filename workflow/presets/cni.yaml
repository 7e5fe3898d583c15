# The CNI 2019 challenge: downloaded, or read from --root cni=PATH.
# Cite Schirmer et al. 2021, Med Image Anal 70:101972.
cohorts:
  cni:
    layout: cni

studies:
  adhd_vs_hc:
    kind: classification
    cohort: cni
    groups: [ADHD, HC]
  spectrum:
    kind: nosology
    cohort: cni
    groups: [ADHD, ASD, HC]
