include: "workflow/rules/common.smk"
include: "workflow/rules/cohorts.smk"
include: "workflow/rules/connectivity.smk"
include: "workflow/rules/classification.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/nosology.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/report.html",


session.equip_rules(workflow)
