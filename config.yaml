cohorts:
  demo:
    layout: simulated
studies: {}
