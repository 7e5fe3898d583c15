#!/bin/sh
# status.sh JOB_ID: prints running, success or failed. Without it, a job that the scheduler kills would never end.
id=${1%%;*}
state=$(squeue --noheader --states all --format %T --jobs "$id" 2>/dev/null)
[ -n "$state" ] || state=$(sacct --noheader --allocations --parsable2 --format State --jobs "$id" 2>/dev/null)
case $state in
    COMPLETED) echo success ;;
    BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    *) echo running ;;
esac
