# Any scheduler, through snakemake-executor-plugin-cluster-generic. Copy this folder and adapt its three commands,
# which are SLURM's here. The submit command must print the job's id and nothing else.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p results/logs/cluster &&
  sbatch --parsable --job-name {rule} --output results/logs/cluster/{rule}-%j.log
  --cpus-per-task {threads} --mem {resources.mem_mb} --time {resources.runtime}
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
jobs: 100
cores: 8  # the most threads that one job asks for
local-cores: 2
retries: 2  # each retry asks for twice the memory and time
latency-wait: 60
scheduler: greedy
