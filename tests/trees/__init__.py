"""Writers of simulated cohorts in the layouts of the public releases and of the tools that users bring."""
