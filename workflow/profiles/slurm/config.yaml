# SLURM, through snakemake-executor-plugin-slurm. Start it on the login node, where downloads also run.
executor: slurm
jobs: 100
cores: 8  # the most threads that one job asks for
local-cores: 2
retries: 2  # each retry asks for twice the memory and time
latency-wait: 60
scheduler: greedy
slurm-init-seconds-before-status-checks: 10
# default-resources:
#   slurm_account: my_lab
#   slurm_partition: short
