# One machine: all of its cores, and only as many jobs at once as fit in nine tenths of its memory.
__use_yte__: true
__definitions__:
  - import psutil
cores: all
resources:
  mem_mb: ?int(0.9 * psutil.virtual_memory().total / 2**20)
retries: 1  # a retry claims twice the memory, so fewer jobs run beside it
scheduler: greedy
